// Package standing_test checks where robots stand when they are not at work: docks, parking, modes and
// closures.
package standing_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/proof/conformance"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/narrate"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// hall is two rooms. The door between them is near, and the passage is a long way round. More keys of the
// site may follow it.
const hall = `
site:
  walls: [[0, 0, 14, 0], [14, 0, 14, 8], [14, 8, 0, 8], [0, 8, 0, 0], [7, 0, 7, 1], [7, 2.4, 7, 6.4]]
  places:
    D1: {at: [1, 1]}
    D2: {at: [1, 7]}
    P1: {at: [3, 4]}
    P2: {at: [5, 4]}
    west: {at: [5, 1.6]}
    east: {at: [10, 1.6]}
    far: {at: [13, 7]}
  doors:
    door: {from: [7, 1], to: [7, 2.4]}
  zones:
    passage: {polygon: [[6.5, 6.4], [7.5, 6.4], [7.5, 8], [6.5, 8]]}
    exit: {polygon: [[12, 6], [14, 6], [14, 8], [12, 8]], no_stopping: true}
  skills:
    hatch: {takes: 40s}
    dock: {takes: 3s}
    undock: {takes: 3s}
`

const (
	parking = "  parking: [P1, P2]\n"
	alone   = "robots: [{model: p3dx, start: [4, 2, 0]}]\n"
	pair    = "robots: [{name: a, model: p3dx, start: [4, 2, 0]}, {name: b, model: p3dx, start: [4, 6, 0]}]\n"
	four    = `robots:
  - {name: a, model: p3dx, start: [4, 2, 0]}
  - {name: b, model: p3dx, start: [4, 6, 0]}
  - {name: c, model: p3dx, start: [10, 3, 0]}
  - {name: d, model: p3dx, start: [10, 5, 0]}
`
)

// robot is what was last seen of one robot.
type robot struct {
	at         geom.Point
	floor      string
	agenda     msgs.Agenda
	level      float32
	shelterAt  time.Duration // when it first reported a refuge
	chargedFor time.Duration
}

// day is a scenario, and what came of it.
type day struct {
	*testing.T
	*run.Result
	scenario *scenario.Scenario
	robots   map[string]*robot // by namespace
	story    string
}

func read(t *testing.T, text string) *scenario.Scenario {
	t.Helper()
	file, err := load.Parse("hall.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenario
}

// coarse runs a scenario on the hall in the coarse world, until at least some time.
func coarse(t *testing.T, text string, until time.Duration, changes ...func(*run.Options)) *day {
	t.Helper()
	s := read(t, hall+text)
	options := run.Coarse(s.Site, s.Robot.Model)
	options.Until = until
	for _, change := range changes {
		change(&options)
	}
	return play(t, s, options)
}

// play runs a scenario, and checks that nothing collides and that every maintenance goal holds.
func play(t *testing.T, s *scenario.Scenario, options run.Options) *day {
	t.Helper()
	var story strings.Builder
	d := &day{T: t, scenario: s, robots: map[string]*robot{}}
	teller, checker := narrate.New(func(lines string) { story.WriteString(lines) }), conformance.New(s)
	options.Seed, options.Ended = 1, teller.Ended
	options.Observers = append(options.Observers, teller.See, checker.See, d.see)

	var err error
	if d.Result, err = run.Run(s, options); err != nil {
		t.Fatal(err)
	}
	teller.Close(d.Result)
	d.story = strings.Join(strings.Fields(story.String()), " ")
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("\n" + story.String())
		}
	})

	if report, _ := checker.Report(); report != nil && report.Fault != nil && options.State == "" {
		t.Errorf("the run does not conform to the architecture: %+v", report.Fault)
	}
	if d.Collisions > 0 || len(d.Breaches) > 0 {
		t.Errorf("%d collisions, and breaches %q", d.Collisions, d.Breaches)
	}
	return d
}

func (d *day) robot(space string) *robot {
	if d.robots[space] == nil {
		d.robots[space] = &robot{}
	}
	return d.robots[space]
}

func (d *day) see(m local.Message) {
	switch body := m.Body.(type) {
	case sim.Truth:
		r := d.robot(m.Space)
		r.at, r.floor = geom.NewPose(body.Pose.Planar()).Point, body.Floor(d.scenario.Site)
	case msgs.BatteryState:
		r := d.robot(m.Space)
		r.level = body.Percentage
		if body.PowerSupplyStatus == msgs.BatteryCharging {
			r.chargedFor += time.Second
		}
	case msgs.Agenda:
		r := d.robot(m.Space)
		r.agenda = body
		if body.Refuge != "" && r.shelterAt == 0 {
			r.shelterAt = m.Time
		}
	}
}

// achieves checks that a mission is achieved between two times, in seconds from the start.
func (d *day) achieves(name string, from, to float64) run.Mission {
	d.Helper()
	m := d.Missions[slices.IndexFunc(d.Missions, func(m run.Mission) bool { return m.Name == name })]
	if m.Status != msgs.MissionAchieved || m.Finished < from || m.Finished > to {
		d.Errorf("%s is %s at %v s (%s), and should be achieved from %v to %v s", name, m.Status, m.Finished,
			m.Reason, from, to)
	}
	return m
}

// distance returns the metres from a robot to a place.
func (d *day) distance(space, name string) float64 {
	place, _ := d.scenario.Site.Place(name)
	return d.robot(space).at.Distance(place.At)
}

// endsAt checks where a robot is at the end.
func (d *day) endsAt(space, place string) {
	d.Helper()
	if off := d.distance(space, place); off > 0.45 {
		d.Errorf("robot %q ends %.1f m from %s, at %v", space, off, place, d.robot(space).at)
	}
}

// visits checks the places that the robots set off for, in order.
func (d *day) visits(want string) {
	d.Helper()
	var goals []string
	for _, i := range d.Intentions {
		goals = append(goals, i.Goal)
	}
	if got := strings.Join(goals, " "); got != want {
		d.Errorf("it drives to %q, and should drive to %q", got, want)
	}
}

func (d *day) says(phrase string) {
	d.Helper()
	if !strings.Contains(d.story, phrase) {
		d.Errorf("the story lacks %q", phrase)
	}
}
