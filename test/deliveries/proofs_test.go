package deliveries_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/proof/verify"
)

func TestTheVerifierSeesPromptsConditionsAndCapacity(t *testing.T) {
	const errand = `jobs:
  fetch: {methods: [{when: not shut(front), task: {goto: lab}}, {when: %s, task: {goto: store}}]}
missions: [{name: m, job: fetch}]
assume: {may_close: [front]}`
	for _, c := range []struct{ text, run string }{
		{alone + parcel, ""},
		{alone + parcel + "assume: {may_refuse: [desk]}", ""},
		{alone + parcel + "assume: {may_refuse: [lab]}", "is declined or gets no answer"},
		{holding(1) + "missions: [{name: m, job: deliver, with: {from: ward, to: lab, size: 2}}]", "has no room"},
		{strings.Replace(pair, "name: a,", "name: a, capacity: 0.5,", 1) + parcel, ""},
		{alone + fmt.Sprintf(errand, "shut(front)"), ""},
		{alone + fmt.Sprintf(errand, "shut(back)"), "no method of its job applies"},
	} {
		file, err := load.Parse("clinic.yaml", []byte(clinic+c.text))
		if err != nil {
			t.Fatal(err)
		}
		report, err := verify.Check(file.Scenario, verify.Options{Limit: verify.DefaultLimit})
		if err != nil {
			t.Fatal(err)
		}
		found := report.Properties[0]
		if (found.Verdict == verify.Holds) != (c.run == "") ||
			!strings.Contains(strings.Join(found.Run, " "), c.run) {
			t.Errorf("%s\n%s: %q", c.text, found.Verdict, found.Run)
		}
		if err := report.Stage(file.Top, "counterexample.yaml"); err != nil ||
			c.run != "" && !strings.Contains(c.text, "fetch") && !report.Counterexample.Fails {
			t.Errorf("%s\nthe simulator does not agree: %v, %+v", c.text, err, report.Counterexample)
		}
	}
}
