package siteedit_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/console/siteedit"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

const flat = "../../../examples/flat/map.yaml"

const rooms = `# Second floor.
bounds: [0, 0, 9, 4]
walls: [[3, 0, 3, 1.5], [3, 2.5, 3, 4], [6, 0, 6, 1.7], [6, 2.25, 6, 4]]
places:
  # by the lift
  A: {at: [1.23456, 2], yaw: 90deg}   # faces the hatch
  B: {at: [4.5, 2]}
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open writes files, which are given as alternating names and texts. It returns an editor of the first
// file, and a draft.
func open(t *testing.T, files ...string) (*siteedit.Editor, *siteedit.Draft) {
	t.Helper()
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(files, 2) {
		if err := os.WriteFile(file[0], []byte(file[1]), 0o640); err != nil {
			t.Fatal(err)
		}
	}
	editor := must(siteedit.Open(files[0], ""))
	return editor, must(editor.Load()).Draft()
}

func place(name string, x, y telemetry.Number) siteedit.Mark {
	return siteedit.Mark{Kind: "places", Name: name, Points: []telemetry.Point{{x, y}}, Amount: 0.3}
}

func TestSavingKeepsCommentsLineEndsPermissionsAndAllThatWasNotChanged(t *testing.T) {
	editor, d := open(t, "site.yaml", strings.ReplaceAll(rooms, "\n", "\r\n"))
	d.Marks[0].Name, d.Marks[1].Name = "B", "A"
	d.Marks[1].Points[0][1] = 3
	d.Dock = "x: {y}"
	d.Marks = append(d.Marks, place("x: {y}", 2, 1),
		siteedit.Mark{Kind: "doors", Name: "d", Points: []telemetry.Point{{3, 1.5}, {3, 2.5}}})
	if err := editor.Save(d); err != nil {
		t.Fatal(err)
	}

	swapped := strings.NewReplacer("A:", "B:", "B: {at: [4.5, 2]}", "A: {at: [4.5, 3]}").Replace(rooms)
	want := swapped + `  "x: {y}": {at: [2, 1]}
doors:
  d: {from: [3, 1.5], to: [3, 2.5]}
maintain:
  battery:
    dock: "x: {y}"
    driving: 120m
    charging: 60m
`
	if got := string(must(os.ReadFile("site.yaml"))); got != strings.ReplaceAll(want, "\n", "\r\n") {
		t.Error(got)
	}
	mode, files := must(os.Stat("site.yaml")).Mode(), must(os.ReadDir("."))
	if mode != 0o640 || len(files) != 1 {
		t.Error(mode, files)
	}
	if err := editor.Save(d); !errors.Is(err, siteedit.ErrChanged) {
		t.Errorf("a draft of the file as it was: %v", err)
	}
}

func TestLinesThatEndInAReturnAloneAreEditedToo(t *testing.T) {
	editor, d := open(t, "site.yaml", strings.ReplaceAll(rooms, "\n", "\r"))
	d.Marks[1].Name = "C"
	if err := editor.Save(d); err != nil || must(editor.Load()).Site.Places[1].Name != "C" {
		t.Error(err)
	}
}

func TestWhatWouldSpoilTheFilesIsRefused(t *testing.T) {
	const scenario = "site: site.yaml\nrobots: [{model: p3dx, start: [1, 1, 0]}]\n" +
		"missions: [{task: {goto: B}}]\n"
	const site = rooms + "  C: &c {at: [8, 2]}\n  D: *c\n"

	for want, change := range map[string]func(*siteedit.Draft){
		`unknown place "B"`:        func(d *siteedit.Draft) { d.Marks[1].Name = "Lab" },
		`two places are named "A"`: func(d *siteedit.Draft) { d.Marks[2].Name = " A" },
		"out of bounds":            func(d *siteedit.Draft) { d.Marks[0].Points[0][0] = 50 },
		"on one line":              func(d *siteedit.Draft) { d.Marks[0].Name = "A\nmap: x" },
		"read-only": func(d *siteedit.Draft) {
			d.Marks[0].Name = "Z"
			_ = os.Chmod("site.yaml", 0o444)
		},
		"an anchor": func(d *siteedit.Draft) { d.Marks[2].Points[0][0] = 7 },
	} {
		editor, d := open(t, "s.yaml", scenario, "site.yaml", site)
		change(d)
		if err := editor.Save(d); err == nil || !strings.Contains(err.Error(), want) ||
			string(must(os.ReadFile("site.yaml"))) != site {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestADockIsChangedInTheScenarioIfItStandsThere(t *testing.T) {
	const scenario = "site: site.yaml\nrobots: [{model: p3dx, start: [1, 1, 0]}]\n" +
		"maintain: {battery: {dock: A, driving: 2h, charging: 1h}}\n"

	editor, d := open(t, "s.yaml", scenario, "site.yaml", rooms)
	d.Marks = append(d.Marks, place("C", 2, 1))
	d.Dock = "C"
	if err := editor.Save(d); err != nil ||
		string(must(os.ReadFile("s.yaml"))) != strings.Replace(scenario, "k: A", "k: C", 1) {
		t.Error(err, string(must(os.ReadFile("s.yaml"))))
	}

	d = must(editor.Load()).Draft()
	d.Dock = ""
	found := must(editor.Check(d, must(load.Model("p3dx"))))
	if !strings.Contains(fmt.Sprint(found), "removes all") {
		t.Error(found)
	}
}

func TestAPlaceIsFlaggedForTheRobotThatCannotReachIt(t *testing.T) {
	editor, d := open(t, "site.yaml", rooms)
	d.Marks = append(d.Marks, place("C", 8, 2))
	for model, want := range map[string]int{"turtlebot4": 0, "nomad200": 1} {
		found := must(editor.Check(d, must(load.Model(model))))
		if len(found.Unreachable) != want || want > 0 && found.Unreachable["C"] == "" {
			t.Errorf("%s: %+v", model, found)
		}
	}
}

func TestTheFlatsThreeDoorwaysAreSuggestedAndNoGapBetweenItsFurniture(t *testing.T) {
	saved := must(must(siteedit.Open(flat, filepath.Join(t.TempDir(), "site.yaml"))).Load())
	var middles []string
	for _, posts := range siteedit.Doorways(saved.Site) {
		x, y := (posts[0][0]+posts[1][0])/2, (posts[0][1]+posts[1][1])/2
		middles = append(middles, fmt.Sprintf("%.1f %.1f", x, y))
	}
	slices.Sort(middles)
	if strings.Join(middles, ", ") != "4.0 1.6, 4.0 5.8, 6.8 5.0" {
		t.Error(middles)
	}
}

func TestTheScenarioForAMapWorksAndNoneIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "first.yaml")
	must(siteedit.Init(flat, "../../../examples/flat/robot.yaml", path))
	file := must(load.Read(path))
	result := must(run.Run(file.Scenario, run.Options{Seed: 1}))
	if !result.Succeeded() || result.Distance < 10 {
		t.Errorf("%+v", result)
	}

	if _, err := siteedit.Init(flat, "p3dx", path); err == nil ||
		!strings.Contains(err.Error(), "that name is taken") {
		t.Error(err)
	}
	if again := must(siteedit.Init(flat, "p3dx", path+".2")); again.Marked {
		t.Error("the site was marked again")
	}
}
