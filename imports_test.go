package milou_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/milou-robot/milou/"

// graph returns, for each package of the nodes, a list that go list knows of it.
func graph(t *testing.T, list string) map[string][]string {
	t.Helper()
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+list+` " "}}`, "./nodes/...").
		Output()
	if err != nil {
		t.Fatal(err)
	}

	packages := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		fields := strings.Fields(line)
		packages[fields[0]] = fields[1:]
	}
	if len(packages) < 3 {
		t.Fatalf("found only %v", packages)
	}
	return packages
}

func TestNodesKnowNeitherEachOtherNorTheTruth(t *testing.T) {
	truth := regexp.MustCompile(`^(sim|examples|bus/local|internal/(scenario|input|stack))(/|$)`)
	node := regexp.MustCompile(`^nodes/[^/]+`)

	for name, dependencies := range graph(t, "Deps") {
		for _, dependency := range dependencies {
			other := node.FindString(dependency)
			if truth.MatchString(dependency) || other != "" && other != node.FindString(name) {
				t.Errorf("%s depends on %s", name, dependency)
			}
		}
	}
}

func TestNodesDoNoIOAndDrawNoRandomNumbers(t *testing.T) {
	impure := regexp.MustCompile(`^(os|io|net|syscall|sync|log|math/rand|crypto/rand)(/|$)`)

	for name, imports := range graph(t, "Imports") {
		for _, imported := range imports {
			if impure.MatchString(imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}

func TestNodesReadNoWallClockAndStartNoGoroutine(t *testing.T) {
	impure := regexp.MustCompile(`(?m)\btime\.(Now|Since|Until|Sleep|After\w*|Tick|New\w+)\(|^\s*go \w`)

	for name, files := range graph(t, "GoFiles") {
		for _, file := range files {
			source, err := os.ReadFile(filepath.Join(name, file))
			if found := impure.Find(source); err != nil || found != nil {
				t.Errorf("%s/%s: %s %v", name, file, found, err)
			}
		}
	}
}
