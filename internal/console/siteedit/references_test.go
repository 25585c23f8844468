package siteedit_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/console/siteedit"
)

const ruled = `bounds: [0, 0, 9, 4]
timezone: Europe/Paris
places:
  A: {at: [1, 2], hours: "08:00-17:00"}
  B: {at: [4.5, 2]}
doors:
  d: {from: [3, 1.5], to: [3, 2.5], automatic: true}
zones:
  z: {polygon: [[6, 0], [8, 0], [8, 4]], one_way: 90deg, speed: 0.3, no_stopping: true}
parking: [A, B]   # by the wall
evacuate_to: B
return_to: A
jobs:
  visit: {task: {goto: B}}
`

func TestRulesOfTrafficStayAndParkingFollowsARenamedPlace(t *testing.T) {
	editor, d := open(t, "site.yaml", ruled)
	d.Marks[0].Name, d.Marks[2].Name, d.Marks[3].Name = "a, b", "gate", "lane"
	d.Marks[2].Points[1][1], d.Marks[3].Points[0][0] = 2.6, 5
	if err := editor.Save(d); err != nil {
		t.Fatal(err)
	}

	want := strings.NewReplacer("A:", `"a, b":`, "[A,", `["a, b",`, "to: A", `to: "a, b"`, "  d:", "  gate:",
		"  z:", "  lane:", "2.5]", "2.6]", "[[6,", "[[5,").Replace(ruled)
	if got := string(must(os.ReadFile("site.yaml"))); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestAPlaceThatIsStillNamedIsNotLost(t *testing.T) {
	for want, change := range map[string]func(*siteedit.Draft){
		`place A is named under "parking"`: func(d *siteedit.Draft) { d.Marks = slices.Delete(d.Marks, 0, 1) },
		`unknown place "B"`:                func(d *siteedit.Draft) { d.Marks[1].Name = "C" }, // in the job
	} {
		editor, d := open(t, "site.yaml", ruled)
		change(d)
		err := editor.Save(d)
		if err == nil || !strings.Contains(err.Error(), want) || string(must(os.ReadFile("site.yaml"))) != ruled {
			t.Errorf("want %s, and no change; got %v", want, err)
		}
	}
}

func TestRenamingDocksKeepsTheWholeList(t *testing.T) {
	const shared = `bounds: [0, 0, 8, 4]
places:
  A: {at: [1, 1]}
  B: {at: [1, 3]}
maintain:
  battery: {dock: [A, B], driving: 90m, charging: 60m}
`
	editor, d := open(t, "site.yaml", shared)
	d.Marks[0].Name, d.Marks[1].Name, d.Dock = "south", "north", "south"
	if err := editor.Save(d); err != nil {
		t.Fatal(err)
	}
	want := strings.NewReplacer("A", "south", "B", "north").Replace(shared)
	if got := string(must(os.ReadFile("site.yaml"))); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
