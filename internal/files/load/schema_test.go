package load_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
)

func validate(t *testing.T, kind string, text []byte) error {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(load.Schema(kind)))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("schema.json", document) != nil {
		t.Fatal(err)
	}
	top := new(yamlfile.Report).Read("f", bytes.NewReader(text))
	return compiler.MustCompile("schema.json").Validate(top.Data(1000))
}

func TestEveryExampleFitsItsSchema(t *testing.T) {
	paths, _ := filepath.Glob("../../../examples/*/*.yaml")
	models, _ := filepath.Glob("models/*.yaml")
	counts := map[string]int{}

	for _, path := range append(append(paths, models...), "../../../examples/factory.yaml") {
		file, _ := load.Read(path)
		text, _ := os.ReadFile(path)
		kind := ""
		switch {
		case file.Scenario != nil:
			kind = "scenario"
		case file.Site != nil:
			kind = "site"
		case file.Robot != nil:
			kind = "robot"
		}
		counts[kind]++
		if kind != "" {
			if err := validate(t, kind, text); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	if counts["scenario"] < 10 || counts["site"] < 3 || counts["robot"] < 5 {
		t.Error(counts)
	}
}

func TestMistakesDoNotFitTheSchema(t *testing.T) {
	for text, good := range map[string]bool{
		"missions: [{deadline: 5m, task: {goto: A}}]": true, "missions: [{dedline: 5m, task: {goto: A}}]": false,
		"missions: [{task: {goto: A, wait: 5s}}]":         false,
		"missions: [{importance: high, task: {goto: A}}]": false,
		"missions: [{task: {all: [{goto: {at: [1]}}]}}]":  false,
	} {
		if err := validate(t, "missions", []byte(text)); (err == nil) != good {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestEveryKeyThatIsReadIsInTheSchema(t *testing.T) {
	sources, _ := filepath.Glob("*.go")
	schema, keys := string(load.Schema("scenario")), 0

	for _, path := range sources {
		source, _ := os.ReadFile(path)
		lists := regexp.MustCompile(`(?s)(Only\("|(scenario|site|robot|task)Keys += ).*?(\)|}\n)`)
		for _, list := range lists.FindAll(source, -1) {
			for _, key := range regexp.MustCompile(`"[a-z_]+"`).FindAll(list, -1) {
				keys++
				if !strings.Contains(schema, string(key)+":") {
					t.Errorf("%s reads %s", path, key)
				}
			}
		}
	}
	if keys < 100 {
		t.Errorf("only %d keys were found", keys)
	}
}
