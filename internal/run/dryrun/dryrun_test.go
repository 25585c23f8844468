package dryrun_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/run/dryrun"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

func parse(t testing.TB, text string) *scenario.Scenario {
	t.Helper()
	file, err := load.Parse("scenario.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenario
}

func plan(t testing.TB, s *scenario.Scenario) *dryrun.Timetable {
	t.Helper()
	timetable, err := dryrun.Plan(s, func(local.Message) {})
	if err != nil {
		t.Fatal(err)
	}
	return timetable
}

// twoRooms returns two rooms that a near door and a far one join. Each door may be listed as closed.
func twoRooms(near, far bool) string {
	return fmt.Sprintf(`
site:
  bounds: [0, 0, 8, 8]
  walls: [[0, 0, 8, 0], [8, 0, 8, 8], [8, 8, 0, 8], [0, 8, 0, 0],
    [4, 0, 4, 1.4], [4, 2.6, 4, 5.4], [4, 6.6, 4, 8]]
  places: {West: {at: [1.5, 2]}, East: {at: [6.5, 2]}}
  doors:
    near: {from: [4, 1.4], to: [4, 2.6], closed: %t}
    far: {from: [4, 5.4], to: [4, 6.6], closed: %t}
give_up_after: 2m
`, near, far)
}

const (
	alone   = "robots: [{model: turtlebot4, start: [1.5, 2, 0]}]\n"
	goEast  = "missions: [{task: {goto: East}}]\n"
	forGood = "the site lists door far as closed, and nothing opens it"
)

func TestThePlanAgreesWithTheSimulatorAboutDoorsThatAreListedAsClosed(t *testing.T) {
	shut := twoRooms(true, true)
	opens := func(door, at string) string { return "world: {events: [{at: " + at + ", open: " + door + "}]}" }

	for _, c := range []struct {
		name, scenario string
		reason         string // of the first mission, if it does not fit
	}{
		{"no way", shut + alone + goEast, forGood},
		{"a way round", twoRooms(true, false) + alone + goEast, ""},
		{"the door opens that the robot tried first", shut + alone + goEast + opens("near", "50s"), ""},
		{"the other door opens", shut + alone + goEast + opens("far", "50s"), ""},
		{"a door opens too late", shut + alone + goEast + opens("far", "20m"), "the world opens it at 0:20:00"},
		{"a door opens late, but before the release",
			shut + alone + "missions: [{release: 4m, task: {goto: East}}]\n" + opens("near", "3m"), ""},
		{"a deadline passes at the door",
			shut + alone + "missions: [{deadline: 90s, task: {goto: East}}]", forGood},
		{"the robot starts at the door",
			shut + "robots: [{model: turtlebot4, start: [3.75, 2, 0]}]\n" + goEast, forGood},
		{"a team has a robot on each side", shut +
			"robots: [{name: w, model: turtlebot4, start: [1.5, 2, 0]}," +
			" {name: e, model: p3dx, start: [7, 7, 0]}]\n" +
			"missions: [{robot: e, task: {goto: West}}, {task: {goto: East}}]", forGood},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := parse(t, c.scenario)
			planned := plan(t, s).Missions
			if m := planned[0]; m.Fits != (c.reason == "") || !strings.Contains(m.Reason, c.reason) {
				t.Errorf("%+v", m)
			}

			result, err := run.Run(s, run.Options{Seed: 1})
			if err != nil {
				t.Fatal(err)
			}
			for i, m := range result.Missions {
				if planned[i].Fits != (m.Status == msgs.MissionAchieved) {
					t.Errorf("planned %+v, and simulated %+v", planned[i], m)
				}
			}
		})
	}
}

func TestOnlyADoorThatTheSiteListsAsClosedLengthensThePlan(t *testing.T) {
	open := plan(t, parse(t, twoRooms(false, false)+alone+goEast)).Time
	if round := plan(t, parse(t, twoRooms(true, false)+alone+goEast)).Time; round < 1.5*open {
		t.Errorf("the way round takes %g s, and the direct way %g s", round, open)
	}

	const mishap = "world: {events: [{at: 0s, close: near}]}\nassume: {may_close_briefly: near}"
	if got := plan(t, parse(t, twoRooms(false, false)+alone+goEast+mishap)).Time; got != open {
		t.Errorf("a door that the world shuts changes the plan from %g s to %g s", open, got)
	}
}

func TestAPlanOfManyPlacesRepeatsAndLeavesOutOnlyThePlaceBehindClosedDoors(t *testing.T) {
	const count = 40 // more than a site has if its roads search only from a leg's start

	var places, missions strings.Builder
	for i := range count {
		fmt.Fprintf(&places, "p%d: {at: [%g, %g]}, ", i, 0.6+0.8*float64(i%4), 0.6+0.7*float64(i/4))
		fmt.Fprintf(&missions, "{task: {goto: p%d}}, ", i)
	}
	s := parse(t, strings.Replace(twoRooms(true, true), "places: {", "places: {"+places.String(), 1)+alone+
		"missions: ["+missions.String()+"{task: {goto: East}}]")

	timetable := plan(t, s)
	east := timetable.Missions[count]
	if timetable.Fitting() != count || !strings.Contains(east.Reason, forGood) {
		t.Errorf("%d missions fit, and the last is %+v", timetable.Fitting(), east)
	}
	if !reflect.DeepEqual(plan(t, s), timetable) {
		t.Error("a second plan differs from the first")
	}
}
