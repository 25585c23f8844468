package siteedit_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/console/siteedit"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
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

// page stands for the editor's page: it holds the marks as they were loaded, and changes to them.
type page struct {
	*testing.T
	editor  *siteedit.Editor
	marks   []*siteedit.Mark
	changes []siteedit.Change
}

// open writes files, which are given as alternating names and texts, and opens the first.
func open(t *testing.T, files ...string) *page {
	t.Helper()
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(files, 2) {
		write(file[0], file[1])
	}
	return reopen(t, files[0])
}

func reopen(t *testing.T, path string) *page {
	editor := must(siteedit.Open(path, ""))
	return &page{T: t, editor: editor, marks: must(editor.Load()).Marks}
}

func write(path, text string) {
	must(0, os.MkdirAll(filepath.Dir(path), 0o750))
	must(0, os.WriteFile(path, []byte(text), 0o640))
}

func read(path string) string { return string(must(os.ReadFile(path))) }

// find returns a mark by its description, such as "place A".
func (p *page) find(mark string) *siteedit.Mark {
	return p.marks[slices.IndexFunc(p.marks, func(m *siteedit.Mark) bool { return m.String() == mark })]
}

// edit returns a mark for the caller to change.
func (p *page) edit(mark string) *siteedit.Mark {
	after := *p.find(mark)
	after.Points, after.Values = slices.Clone(after.Points), maps.Clone(after.Values)
	p.changes = append(p.changes, siteedit.Change{Before: p.find(mark), After: &after})
	return &after
}

func (p *page) delete(marks ...string) {
	for _, mark := range marks {
		p.changes = append(p.changes, siteedit.Change{Before: p.find(mark)})
	}
}

// add adds a mark on the floor "ground", and returns it. Its coordinates have spaces between them.
func (p *page) add(kind, name, coordinates string) *siteedit.Mark {
	m := &siteedit.Mark{Kind: kind, Name: name, Values: map[string]string{}}
	for xy := range slices.Chunk(strings.Fields(coordinates), 2) {
		m.Floor, m.Points = "ground", append(m.Points, [2]string(xy))
	}
	p.changes = append(p.changes, siteedit.Change{After: m})
	return m
}

// save saves the changes, and loads the marks again.
func (p *page) save() {
	p.Helper()
	if _, err := p.editor.Save(p.changes); err != nil {
		p.Fatal(err)
	}
	p.marks, p.changes = must(p.editor.Load()).Marks, nil
}

// refuses checks that the changes are not saved, for a reason. It drops them.
func (p *page) refuses(reason string) {
	p.Helper()
	before := p.editor.Revision()
	_, err := p.editor.Save(p.changes)
	if err == nil || !strings.Contains(err.Error(), reason) || p.editor.Revision() != before {
		p.Errorf("want %s, and no change; got %v", reason, err)
	}
	p.changes = nil
}

func (p *page) check(model string) *siteedit.Findings {
	return must(p.editor.Check(p.changes, must(load.Model(model))))
}

func (p *page) wrote(path, want string) {
	p.Helper()
	if got := read(path); got != want {
		p.Errorf("%s has:\n%s\nwant:\n%s", path, got, want)
	}
}

func replaced(text string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(text)
}

func TestSavingKeepsCommentsLineEndsPermissionsAndAllThatWasNotChanged(t *testing.T) {
	p := open(t, "site.yaml", replaced(rooms, "\n", "\r\n"))
	p.edit("place A").Name = "B"
	b := p.edit("place B")
	b.Name, b.Points[0][1] = "A", "3"
	p.add("places", "x: {y}", "2 1").Values["dock"] = "true"
	p.add("battery", "", "").Values = map[string]string{"driving": "2h", "charging": "1h"}
	p.add("doors", "d", "3 1.5 3 2.5")
	p.save()

	want := replaced(rooms, "A:", "B:", "B: {at: [4.5, 2]}", "A: {at: [4.5, 3]}") + `  "x: {y}": {at: [2, 1]}
doors:
  d: {from: [3, 1.5], to: [3, 2.5]}
maintain:
  battery:
    dock: "x: {y}"
    driving: 2h
    charging: 1h
`
	p.wrote("site.yaml", replaced(want, "\n", "\r\n"))
	mode, files := must(os.Stat("site.yaml")).Mode(), must(os.ReadDir("."))
	if mode != 0o640 || len(files) != 1 {
		t.Error(mode, files)
	}
}

func TestLinesThatEndInAReturnAloneAreEditedToo(t *testing.T) {
	p := open(t, "site.yaml", replaced(rooms, "\n", "\r"))
	p.edit("place B").Name = "C"
	p.save()
	if must(p.editor.Load()).Site.Places[1].Name != "C" {
		t.Error(read("site.yaml"))
	}
}

func TestWhatWouldSpoilTheFilesIsRefused(t *testing.T) {
	p := open(t, "site.yaml", rooms+"  C: &c {at: [8, 2]}\n  D: *c\n",
		"s.yaml", "site: site.yaml\nrobots: [{model: p3dx, start: [1, 1, 0]}]\n")
	for want, change := range map[string]func(){
		`two places are named "A"`:           func() { p.edit("place B").Name = " A" },
		"place A: (50, 2) is out of bounds":  func() { p.edit("place A").Points[0][0] = "50" },
		"on one line":                        func() { p.edit("place A").Name = "A\nmap: x" },
		"an anchor":                          func() { p.edit("place C").Points[0][0] = "7" },
		"zone z: the polygon crosses itself": func() { p.add("zones", "z", "0 0 1 1 1 0 0 1") },
		"s.yaml:2:31: the robot starts in the forbidden zone z": func() {
			p.add("zones", "z", "0 0 3 0 0 3").Values["traversability"] = "0"
		},
	} {
		change()
		p.refuses(want)
	}

	must(0, os.Chmod("site.yaml", 0o444))
	p.edit("place A").Name = "Z"
	p.refuses("read-only")
}

const stairs = rooms + "zones:\n  stairs: {polygon: [[7, 0], [8, 0], [8, 1]], traversability: 0}\n"

func TestABadValueIsMarkedAndBlocksSaving(t *testing.T) {
	p := open(t, "site.yaml", stairs+"maintain: {battery: {dock: A, driving: 2h, charging: 1h}}\n")
	for _, c := range [][4]string{
		{"zone stairs", "traversability", "10", "10 is not from 0 to 1"},
		{"zone stairs", "speed", "fast", `"fast" is not a number`},
		{"zone stairs", "one_way", "NaN", "is not a number"},
		{"place A", "radius", "1,500", "thousands or decimals"},
		{"place A", "yaw", "400", "400 is not from -360 to 360"},
		{"place A", "hours", "mon-fri 08:00-12:00; lunch", "lunch"},
		{"the battery", "driving", "120", "has no unit"},
	} {
		p.edit(c[0]).Values[c[1]] = c[2]
		if faults := p.check("p3dx").Faults; len(faults) != 1 || faults[0].Field != c[1] {
			t.Errorf("%s: %+v", c, faults)
		}
		p.refuses(c[3])
	}

	p.edit("place B").Points[0][1] = ""
	p.refuses(`place B, y: "" is not a number`)
	p.edit("place A").Name = ""
	p.refuses("the name of a place should be")
}

func TestWhatIsSavedIsWhatWasTyped(t *testing.T) {
	p := open(t, "site.yaml", stairs)
	b := p.edit("place B")
	b.Points[0][0] = " 4,5678"
	b.Values = map[string]string{
		"radius": "0,5", "yaw": "-45°", "hours": "mon,wed 08:00-12:00;sat 09:00-12:00",
	}
	p.edit("place A").Values["yaw"] = ""
	p.edit("zone stairs").Values = map[string]string{"one_way": "0", "speed": ".3", "no_stopping": "true"}
	p.edit("the site").Values["timezone"] = "Europe/Paris"
	p.save()

	p.wrote("site.yaml", replaced(stairs, ", yaw: 90deg", "",
		"[4.5, 2]", `[4.5678, 2], radius: 0.5, yaw: -45deg, hours: ["mon,wed 08:00-12:00", "sat 09:00-12:00"]`,
		"traversability: 0", "one_way: 0deg, speed: 0.3, no_stopping: true")+"timezone: Europe/Paris\n")
}

func TestTheBatteryGoesOnlyWhenItIsDeletedAndComesBackWhole(t *testing.T) {
	const scenario = "site: site.yaml\nrobots: [{model: p3dx, start: [1, 1, 0]}]\n"
	const maintain = "maintain:\n  battery:\n    dock: A\n    driving: 2h\n    charging: 1h\n    reserve: 30%\n"

	p := open(t, "s.yaml", scenario+maintain, "site.yaml", rooms)
	p.delete("place A")
	p.refuses("the battery has no dock")

	p.edit("place B").Values["dock"] = "true"
	p.save()
	p.wrote("s.yaml", scenario+replaced(maintain, "k: A", "k: [A, B]"))

	deleted := p.find("the battery")
	p.edit("place A").Values["dock"], p.edit("place B").Values["dock"] = "", ""
	p.delete("the battery")
	p.save()
	p.wrote("s.yaml", scenario)

	p.add("battery", "", "").Values = deleted.Values
	p.edit("place A").Values["dock"] = "true"
	p.save()
	p.wrote("site.yaml", rooms+maintain)
}

func TestChangesOnDiskMergeUnlessTheyConflict(t *testing.T) {
	p := open(t, "site.yaml", rooms)
	theirs := replaced(rooms, "Second", "Third", "[4.5, 2]}", "[4.5, 2], radius: 0.4}\n  C: {at: [8, 2]}",
		"  A: {at: [1.23456, 2], yaw: 90deg}", " ")
	write("site.yaml", theirs)

	for want, change := range map[string]func(){
		"place B, radius: the file now has 0.4": func() { p.edit("place B").Values["radius"] = "0.5" },
		"place B, which is deleted here":        func() { p.delete("place B") },
		"place A has been deleted or renamed":   func() { p.edit("place A").Values["radius"] = "1" },
	} {
		change()
		if faults := p.check("p3dx").Faults; len(faults) != 1 || !faults[0].Conflict {
			t.Errorf("%s: %+v", want, faults)
		}
		p.refuses(want)
	}
	p.add("places", "C", "1 1")
	p.refuses(`two places are named "C"`)

	b := p.edit("place B")
	b.Name, b.Points[0][0] = "Lab", "5"
	p.delete("place A")
	p.save()
	p.wrote("site.yaml", replaced(theirs, "B: {at: [4.5", "Lab: {at: [5"))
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
