package siteedit_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
)

// addUpperFloor adds a floor with a place, and a lift to it.
func (p *page) addUpperFloor() {
	p.add("floors", "upper", "").Values["bounds"] = "[0, 0, 9, 4]"
	p.add("places", "ward", "1 1").Floor = "upper"
	p.add("lifts", "main", "").Values["takes"] = "5s"
	p.add("stops", "main", "3 1.5 3 2.5 4 2")
	p.add("stops", "main", "7 1.5 7 2.5 8 2").Floor = "upper"
}

func TestASiteGetsFloorsAndItsScenarioStaysOnTheFirst(t *testing.T) {
	const scenario = `site: site.yaml
robots:
  - model: p3dx
    start: [1, 1, 0]
missions: [{task: {goto: {at: [2, 3]}}}]
world:
  walls: []
  obstacles:
    - circle: [8, 3, 0.2]
`
	p := open(t, "site.yaml", replaced(rooms, "places:", "parking: A\n# Rooms\nplaces:"), "s.yaml", scenario)
	p.addUpperFloor()
	p.changes = p.changes[:len(p.changes)-1]
	p.refuses("lift main stops on one floor only")

	p.addUpperFloor()
	if found := p.check("turtlebot4"); len(found.Faults)+len(found.Unreachable) > 0 {
		t.Errorf("%+v", found)
	}
	p.save()
	p.wrote("site.yaml", `# Second floor.
floors:
  ground:
    bounds: [0, 0, 9, 4]
    walls: [[3, 0, 3, 1.5], [3, 2.5, 3, 4], [6, 0, 6, 1.7], [6, 2.25, 6, 4]]
    # Rooms
    places:
      # by the lift
      A: {at: [1.23456, 2], yaw: 90deg}   # faces the hatch
      B: {at: [4.5, 2]}
  upper:
    bounds: [0, 0, 9, 4]
    places:
      ward: {at: [1, 1]}
parking: A
lifts:
  main:
    takes: 5s
    stops:
      ground: {cabin: [4, 2], door: {from: [3, 1.5], to: [3, 2.5]}}
      upper: {cabin: [8, 2], door: {from: [7, 1.5], to: [7, 2.5]}}
`)
	p.wrote("s.yaml", replaced(scenario, "- model", "- floor: ground\n    model",
		"  walls:", "  floors:\n    ground:\n      walls:",
		"{at:", "{floor: ground, at:", "- circle", "- floor: ground\n      circle"))
}

func TestASiteInBracesOrInAScenarioGetsFloorsToo(t *testing.T) {
	const robots = "robots: [{model: p3dx, start: [1, 1, 0]}]\n"
	for _, text := range []string{
		`{"bounds": [0, 0, 9, 4], "places": {"A": {"at": [1, 2]}}, "parking": "A"}`,
		"site: {bounds: [0, 0, 9, 4], places: {A: {at: [1, 2]}}}\n" + robots,
		robots + "site:\n    places:\n        A: {at: [1, 2]}\n    bounds:\n    - 0\n    - 0\n    - 9\n    - 4",
	} {
		p := open(t, "s.yaml", text)
		p.addUpperFloor()
		p.save()
		s := must(p.editor.Load()).Site
		if fmt.Sprint(s.FloorNames(), s.PlaceNames()) != "[ground upper] [A ward]" {
			t.Error(read("s.yaml"))
		}
	}
}

func TestAPositionWithNoFloorIsAUserOfTheLowest(t *testing.T) {
	p := open(t, "s.yaml", "site:\n  floors: {a: {bounds: [0, 0, 4, 4]}, b: {bounds: [0, 0, 4, 4]}}\n"+
		"robots: [{model: p3dx, start: [1, 1, 0]}]\n")
	p.delete("floor a")
	p.refuses("floor a is used by s.yaml:3 (position)")
}

func TestFloorsAreRenamedDeletedAndPutBackInTheirOrder(t *testing.T) {
	examples := os.DirFS(must(os.Getwd()) + "/../../../examples/floors")
	t.Chdir(t.TempDir())
	must(0, os.CopyFS(".", examples))
	p := reopen(t, "linen.yaml")
	floors := func() []string { return must(load.Read("linen.yaml")).Scenario.Site.FloorNames() }

	p.edit("floor ground").Name, p.edit("floor upper").Name = "upper", "ground"
	p.edit("lift main").Name = "east"
	p.edit("lift main on upper").Points[2][0] = "10.9"
	p.add("floors", "cellar", "").Values["bounds"] = "[0, 0, 12, 6]"
	p.changes[len(p.changes)-1].Below = "upper"
	p.add("stops", "east", "10 2.4 10 3.6 11 3").Floor = "cellar"
	p.save()
	s := must(load.Read("linen.yaml")).Scenario
	if !slices.Equal(floors(), []string{"cellar", "upper", "ground"}) || s.Robot.Floor != "upper" ||
		s.Site.Lift("east").Stop("ground").Cabin.X != 10.9 {
		t.Error(read("site.yaml"), read("linen.yaml"))
	}

	p.delete("floor cellar")
	p.refuses("lift east on cellar has lost its floor")
	p.delete("floor cellar", "lift east on cellar")
	p.save()
	if !slices.Equal(floors(), []string{"upper", "ground"}) {
		t.Error(read("site.yaml"))
	}
}
