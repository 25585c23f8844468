//go:build proofs

package conformance_test

import (
	"path/filepath"
	"testing"
)

func TestRecordedRunsOfEveryExampleConform(t *testing.T) {
	nested, _ := filepath.Glob("../../../examples/*/*.yaml")
	top, _ := filepath.Glob("../../../examples/*.yaml")

	count := 0
	for _, path := range append(top, nested...) {
		name, _ := filepath.Rel("../../../examples", path)
		if filepath.Dir(name) == "planner" { // it loads only in its own program, which has the planner
			continue
		}
		if s := example(t, name); s != nil {
			count++
			if r := recorded(t, s); !r.Conforms {
				t.Errorf("%s: %+v", name, r.Fault)
			}
		}
	}
	t.Log(count, "scenarios")
	if count < 15 {
		t.Error("most were not found")
	}
}
