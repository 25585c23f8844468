// Package deliveries_test plays a clinic's days in the coarse world: jobs, prompts, loads, the calendar and
// halts.
package deliveries_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/proof/conformance"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/narrate"
	"github.com/milou-robot/milou/msgs"
)

// clinic is a corridor with a lab behind two doors, of which the back one is a long way round.
const clinic = `
site:
  walls: [[0, 0, 20, 0], [20, 0, 20, 12], [20, 12, 0, 12], [0, 12, 0, 0],
    [14, 0, 14, 1.4], [14, 2.6, 14, 10], [14, 11.2, 14, 12]]
  places:
    ward: {at: [2, 2]}
    store: {at: [2, 7]}
    desk: {at: [8, 1]}
    dock: {at: [8, 7]}
    lab: {at: [18, 2]}
  doors:
    front: {from: [14, 1.4], to: [14, 2.6]}
    back: {from: [14, 10], to: [14, 11.2]}
  skills:
    hatch: {takes: 30s, timeout: 2m}
    lift: {takes: 10s, timeout: 10m}
`

const (
	alone = "robots: [{model: p3dx, start: [8, 4, 0]}]\n"
	pair  = "robots: [{name: a, model: p3dx, start: [4, 3, 0]}, {name: b, model: p3dx, start: [12, 8, 0]}]\n"

	// carry is a delivery by the hatch, which needs nobody.
	carry = "{sequence: [goto: ward, {do: hatch, loads: true}, goto: lab, {do: hatch, unloads: true}]}"
)

// day is a scenario on the clinic, and what came of it.
type day struct {
	*testing.T
	*run.Result
	scenario *scenario.Scenario
	story    string // as milou sim prints it, on one line
}

// read returns a scenario on the clinic. Each pair of changes replaces a text of the site.
func read(t *testing.T, text string, changes ...string) *scenario.Scenario {
	t.Helper()
	file, err := load.Parse("clinic.yaml", []byte(strings.NewReplacer(changes...).Replace(clinic)+text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenario
}

// roads holds the routes of the clinic, which no change to a site here alters.
var roads = sync.OnceValue(func() run.Options {
	file, _ := load.Parse("clinic.yaml", []byte(clinic+alone))
	return run.Coarse(file.Scenario.Site, file.Scenario.Robot.Model)
})

func play(t *testing.T, text string, changes ...string) day {
	t.Helper()
	return playKept(t, "", text, changes...)
}

// playKept is like play, with a state folder.
func playKept(t *testing.T, state, text string, changes ...string) day {
	t.Helper()
	options := roads()
	options.State = state
	return playWith(t, read(t, text, changes...), options)
}

func playWith(t *testing.T, s *scenario.Scenario, options run.Options) day {
	t.Helper()
	var story strings.Builder
	teller, checker := narrate.New(func(lines string) { story.WriteString(lines) }), conformance.New(s)
	options.Observers, options.Ended = append(options.Observers, teller.See, checker.See), teller.Ended
	result, err := run.Run(s, options)
	if err != nil {
		t.Fatal(err)
	}
	teller.Close(result)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("\n" + story.String())
		}
	})
	if report, _ := checker.Report(); report != nil && report.Fault != nil && options.State == "" {
		t.Errorf("the run does not conform to the architecture: %+v", report.Fault)
	}
	return day{t, result, s, strings.Join(strings.Fields(story.String()), " ")}
}

func (d day) mission(name string) run.Mission {
	d.Helper()
	at := slices.IndexFunc(d.Missions, func(m run.Mission) bool { return m.Name == name })
	if at < 0 {
		d.Fatalf("no mission %s among %+v", name, d.Missions)
	}
	return d.Missions[at]
}

// ends checks a mission's status, and that its reason has some phrases.
func (d day) ends(name, status string, phrases ...string) run.Mission {
	d.Helper()
	m := d.mission(name)
	lacks := func(phrase string) bool { return !strings.Contains(m.Reason, phrase) }
	if m.Status != status || slices.ContainsFunc(phrases, lacks) {
		d.Errorf("%s is %s (%s), and should be %s %q", name, m.Status, m.Reason, status, phrases)
	}
	return m
}

// achieves checks that a mission is achieved between two times from the start.
func (d day) achieves(name string, from, to time.Duration) run.Mission {
	d.Helper()
	m := d.ends(name, msgs.MissionAchieved)
	if m.Finished < from.Seconds() || m.Finished > to.Seconds() {
		d.Errorf("%s ends at %v s, and not between %s and %s", name, m.Finished, from, to)
	}
	return m
}

func (d day) says(phrases ...string) {
	d.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(d.story, phrase) {
			d.Errorf("the story lacks %q", phrase)
		}
	}
}

// visits checks the places that the robots set off for, in order.
func (d day) visits(want string) {
	d.Helper()
	var goals []string
	for _, i := range d.Intentions {
		goals = append(goals, i.Goal)
	}
	if got := strings.Join(goals, " "); got != want {
		d.Errorf("it drives to %q, and should drive to %q", got, want)
	}
}

// carries checks whose loads are on the books at the end.
func (d day) carries(want string) {
	d.Helper()
	var loads []string
	for _, l := range d.Loads {
		loads = append(loads, l.Robot+":"+l.Mission)
	}
	if got := strings.Join(loads, " "); got != want {
		d.Errorf("the books have %q, and should have %q", got, want)
	}
}

const minute, hour = time.Minute, time.Hour
