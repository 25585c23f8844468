package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/proof/verify"
)

const (
	onTheWestSide = "robots: [{model: turtlebot4, start: [2, 1.6, 0]}]\ngive_up_after: 20s\n"
	toEast        = "missions: [{name: m, task: {goto: East}}]\n"

	// vestibule has a short way east through a small room with two doors, and a long way round it.
	vestibule = onTheWestSide + `site:
  bounds: [0, 0, 12, 9]
  walls: [[4, 0, 4, 1], [4, 2.2, 4, 7], [8, 0, 8, 1], [8, 2.2, 8, 7], [4, 7, 8, 7], [4, 0, 8, 0]]
  places: {Hall: {at: [2, 1.6]}, East: {at: [10, 1.6]}}
  doors: {in: {from: [4, 1], to: [4, 2.2]}, out: {from: [8, 1], to: [8, 2.2]}}
  skills: {grip: {takes: 2s}, shove: {takes: 2s, drives: true}}
`

	// bypass has a straight way east through door main, a detour through a room with two doors, and a long way
	// round both.
	bypass = onTheWestSide + `site:
  bounds: [0, 0, 12, 12]
  walls: [[6, 0, 6, 1], [6, 2.2, 6, 3], [4, 3, 8, 3], [4, 3, 4, 3.5], [4, 4.7, 4, 10], [8, 3, 8, 3.5],
    [8, 4.7, 8, 10], [4, 10, 8, 10]]
  places: {East: {at: [10, 1.6]}}
  doors:
    main: {from: [6, 1], to: [6, 2.2]}
    in: {from: [4, 3.5], to: [4, 4.7]}
    out: {from: [8, 3.5], to: [8, 4.7]}
`

	// bay has a hall, and a room behind a wide door in its south wall. The %s is for more of the site.
	bay = onTheWestSide + `site:
  bounds: [0, -4, 12, 9]
  places: {East: {at: [10, 1.6]}}
  doors: {shutter: {from: [2, 0], to: [10, 0]}}
  walls: [[0, -4, 12, -4], [12, -4, 12, 9], [12, 9, 0, 9], [0, 9, 0, -4], [0, 0, 2, 0], [10, 0, 12, 0]%s
assume: {may_close: shutter}
`
)

func TestARouteThatLeavesAnAreaAndComesBackCanTrapTheRobot(t *testing.T) {
	const (
		doors = "assume: {may_close: [in, out]}"
		mud   = "]\n  zones: {z: {polygon: [[5, -0.6], [7, -0.6], [7, 9], [5, 9]], traversability: 0.05}}"
		lane  = "]\n  zones: {z: {polygon: [[4, -1.5], [8, -1.5], [8, 7], [4, 7]], one_way: 180deg}}"
	)

	for _, c := range []struct{ name, scenario, shut string }{
		{"a shortcut", vestibule + toEast + doors, "door in is shut"},
		{
			"a detour round a shut door",
			strings.Replace(bypass, "2.2]}", "2.2], closed: true}", 1) + toEast + doors, "door in is shut",
		},
		{"a swerve round poor floor", fmt.Sprintf(bay, mud) + toEast, "door shutter is shut"},
		{"a swerve round a one-way zone", fmt.Sprintf(bay, lane) + toEast, "door shutter is shut"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			file := read(t, c.scenario, "")
			r := check(t, file.Scenario)
			if r.Verdict != verify.Fails {
				t.Fatal(r.Verdict)
			}
			if reason := replay(t, r, file).Missions[0].Reason; !strings.Contains(reason, c.shut) {
				t.Errorf("the mission ends because %s", reason)
			}
		})
	}
}

func TestAShortcutOnAnotherFloorCanTrapTheRobot(t *testing.T) {
	const room = "    walls: [[0, 0, 8, 0], [0, 0, 0, 6], [0, 6, 8, 6], [8, 0, 8, 0.9], [8, 2.1, 8, 6],\n" +
		"      [8, 0.5, 10, 0.5], [10, 0.5, 10, 2.5], [10, 2.5, 8, 2.5],\n" +
		"      [3, 0, 3, 1], [3, 2.2, 3, 4.5], [6, 0, 6, 1], [6, 2.2, 6, 4.5], [3, 4.5, 6, 4.5]]\n" +
		"    doors: {in: {from: [6, 1], to: [6, 2.2]}, out: {from: [3, 1], to: [3, 2.2]}}\n"
	const doors = "assume: {may_close: [in, out]}\ngive_up_after: 20s"
	changes := []string{"  middle:\n    walls: *shell\n", "  middle:\n" + room}

	file := inTower(t, "missions: [{task: {goto: lab}}]\n"+doors, changes...)
	r := check(t, file.Scenario)
	if r.Verdict != verify.Fails {
		t.Fatal(r.Verdict)
	}
	replay(t, r, file)

	below := inTower(t, "missions: [{task: {goto: P1}}]\n"+doors, changes...)
	if r := check(t, below.Scenario); r.Verdict != verify.Holds {
		t.Errorf("a journey on the ground floor: %q", r.Properties[0].Run)
	}
}

func TestVerdictsWhereARouteMayComeBack(t *testing.T) {
	const (
		doors = "assume: {may_close: [in, out]}\n"
		ruled = "rules: r.rules\nmissions: [{goal: g}]\nproperties: [{after_every: g or not there}]\n"
		mud   = "]\n  zones: {z: {polygon: [[5, 0], [7, 0], [7, 9], [5, 9]], traversability: 0.05}}"
		visit = "action go = goto East post there\nrule g <- true | go; do %s; do grip; believe g"
	)
	doubleDoor := strings.NewReplacer("{shutter: {from: [2, 0], to: [10, 0]}}",
		"{l: {from: [5, 0], to: [6, 0]}, r: {from: [6, 0], to: [7, 0]}}", "shutter", "[l, r]")

	for _, c := range []struct {
		name, scenario, rules string
		want                  verify.Verdict
	}{
		{"one door cannot trap", vestibule + toEast + "assume: {may_close: in}", "", verify.Holds},
		{"a room behind a wide door is passed by", fmt.Sprintf(bay, "]") + toEast, "", verify.Holds},
		{
			"unless a partition stands before the door", fmt.Sprintf(bay, ", [6, 0.2, 6, 7]]") + toEast, "",
			verify.Fails,
		},
		{
			"or poor floor ends on the door's line", fmt.Sprintf(bay, mud) + toEast, "", verify.Fails,
		},
		{
			"a room behind a double door is passed by",
			doubleDoor.Replace(fmt.Sprintf(bay, ", [2, 0, 5, 0], [7, 0, 10, 0]]")) + toEast, "", verify.Holds,
		},
		{
			"a door that shuts briefly may force a detour",
			bypass + toEast + "assume: {may_close: [in, out], may_close_briefly: main}", "", verify.Fails,
		},
		{
			"the way to the dock may strand",
			vestibule + battery + toEast + doors + "properties: [maintenance]", "", verify.Fails,
		},
		{
			"the way to the dock may be held up",
			vestibule + battery + toEast + "assume: {may_close_briefly: [in, out]}", "", verify.Unknown,
		},
		{"a robot that stays is safe", vestibule + ruled + doors, fmt.Sprintf(visit, "grip"), verify.Holds},
		{"one that must go back is not", vestibule + ruled + doors, fmt.Sprintf(visit, "shove"), verify.Fails},
		{
			"the order of missions matters",
			vestibule + doors + "missions: [{name: m, task: {goto: East}}, {name: n, task: {goto: Hall}}]\n" +
				"properties: [{after_every: achieved(m) or failed(n)}]", "", verify.Fails,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if r := check(t, read(t, c.scenario, c.rules).Scenario); r.Verdict != c.want {
				t.Errorf("%s: %q", r.Verdict, r.Properties[0].Run)
			}
		})
	}
}
