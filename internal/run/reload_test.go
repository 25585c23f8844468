package run_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/run/reload"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

const wardSite = `
bounds: [0, 0, 6, 4]
walls: [[0, 0, 6, 0], [6, 0, 6, 4], [6, 4, 1, 4], [1, 4, 0, 3], [0, 3, 0, 0]]
places:
  ward: {at: [2.5, 1]}
  lab: {at: [5, 1]}
  store: {at: [4, 3]}
skills:
  scan: {takes: 3s}
jobs:
  visit: {methods: [{name: only, task: {goto: ward}}]}
`

// edited is a run whose files are edited while it goes.
type edited struct {
	*testing.T
	path     string // of the scenario
	options  run.Options
	patience time.Duration

	// longSteps is set if a reload may have to wait long for the robot, as for a lift.
	longSteps bool

	asks     []func(struct{}, func(msgs.TriggerResponse)) // by robot
	waiting  int
	answers  []msgs.TriggerResponse
	reloaded []*scenario.Scenario
	at       geom.Point     // where a robot last truly was
	calls    map[string]int // by mission and skill
}

func newEdited(t *testing.T, text string) *edited {
	e := &edited{T: t, path: filepath.Join(t.TempDir(), "s.yaml")}
	e.write("site.yaml", wardSite)
	e.write("s.yaml", "site: site.yaml\n"+text)
	return e
}

func (e *edited) write(name, text string) {
	if err := os.WriteFile(filepath.Join(filepath.Dir(e.path), name), []byte(text), 0o666); err != nil {
		e.Fatal(err)
	}
}

// ask calls the service of every robot.
func (e *edited) ask() {
	for _, ask := range e.asks {
		e.waiting++
		ask(struct{}{}, func(r msgs.TriggerResponse) { e.waiting, e.answers = e.waiting-1, append(e.answers, r) })
	}
}

// play runs the scenario. Whenever no reload is under way, edit is shown the message on the bus, and reports
// whether it has edited a file. The clock is slowed until that is answered.
func (e *edited) play(edit func(local.Message) bool) *run.Result {
	e.Helper()
	file, err := load.Read(e.path)
	if err != nil {
		e.Fatal(err)
	}

	var askedAt time.Duration
	o, due := e.options, false
	o.Seed, e.calls = 1, map[string]int{}
	o.Reload = &run.Reload{Files: reload.FilesAt(file.Sources), Patience: e.patience}
	o.Reload.Read = func() (*site.Site, []string, error) {
		again, err := load.Read(e.path)
		if err != nil {
			return nil, nil, err
		}
		return again.Scenario.Site, again.Sources, nil
	}
	o.Reloaded = func(s *scenario.Scenario) { e.reloaded = append(e.reloaded, s) }
	o.Wrap = func(port bus.Port) bus.Port {
		e.asks = append(e.asks, msgs.ReloadService.Client(port))
		port.Every(msgs.Cycle, func() {
			if due {
				due, askedAt = false, port.Now()
				e.ask()
			}
			switch waited := port.Now() - askedAt; {
			case e.waiting == 0:
			case waited < 20*time.Second || e.longSteps:
				time.Sleep(200 * time.Microsecond)
			default: // the computer is busy, and the reload must not be overtaken
				time.Sleep(50 * time.Millisecond)
			}
		})
		return port
	}
	o.Observers = append(o.Observers, func(m local.Message) {
		if goal, is := m.Body.(msgs.SkillGoal); is {
			e.calls[goal.Mission+" "+goal.Skill]++
		}
		if truth, is := m.Body.(sim.Truth); is {
			e.at = geom.NewPose(truth.Pose.Planar()).Point
		}
		due = due || e.waiting == 0 && edit(m)
	})

	result, err := run.Run(file.Scenario, o)
	if err != nil {
		e.Fatal(err)
	}
	return result
}

// once returns an edit that changes the site's text, at the first message that is wanted.
func (e *edited) once(wanted func(local.Message) bool, changes ...string) func(local.Message) bool {
	done := false
	return func(m local.Message) bool {
		if done || !wanted(m) {
			return false
		}
		done = true
		e.write("site.yaml", strings.NewReplacer(changes...).Replace(wardSite))
		return true
	}
}

func after(at time.Duration) func(local.Message) bool {
	return func(m local.Message) bool { return m.Time >= at }
}

func atCall(m local.Message) bool { return m.Endpoint.Name == msgs.SkillAction.Name }

const shutLab = "zones: {wet: {polygon: [[4, 0], [6, 0], [6, 2], [4, 2]], traversability: 0}}\n"

const oneRobot = "robots: [{model: nomad200, start: [1, 1, 0]}]\n"

func TestALoadIsDeliveredToWhereItsPlaceHasBeenMoved(t *testing.T) {
	t.Parallel()
	for _, state := range []string{"", t.TempDir()} {
		e := newEdited(t, oneRobot+`missions:
  - {name: m, deadline: 2m, task: {sequence: [{goto: ward, loads: true}, {do: scan}, {wait: 40s},
      {goto: lab, unloads: true}]}}`)
		e.options.State = state
		r := e.play(e.once(atCall, "[5, 1]", "[2, 3]"))

		if !r.Succeeded() || len(r.Loads) > 0 || e.calls["m scan"] != 1 || len(e.reloaded) != 1 {
			t.Fatalf("%+v after %v, with %v", r.Missions, e.answers, e.calls)
		}
		if lab, _ := e.reloaded[0].Site.Place("lab"); lab.At.Y != 3 || e.at.Distance(lab.At) > lab.Radius {
			t.Errorf("the robot ends at %v, and the console is told of the lab at %v", e.at, lab.At)
		}
	}
}

func TestASiteThatWouldStrandWorkIsRefusedAndNothingChanges(t *testing.T) {
	t.Parallel()
	// The scenario's own missions are dropped from the file, so that it still parses.
	const missions = `missions:
  - {name: now, task: {sequence: [{wait: 40s}, {do: scan}, {goto: lab}]}}
  - {name: tour, after: now, job: visit}
  - {name: later, release: 50s, task: {goto: store}}`

	const gate = "doors: {d: {from: [3, 3], to: [3, 4], automatic: true}}\n"

	for want, changes := range map[string][]string{
		"mission now could not go on: lab lies in zone wet": {"skills:", shutLab + "skills:"},
		"mission later could not go on: the map has no way to store": {
			"walls: [", "walls: [[3, 4, 3, 2], [3, 2, 6, 2], ",
		},
		`mission now could not go on: unknown place "lab"`:     {"lab:", "pharmacy:"},
		`mission now could not go on: unknown skill "scan"`:    {"scan:", "weigh:"},
		`mission tour could not go on: unknown job "visit"`:    {"visit:", "call:"},
		`mission later could not go on: unknown place "store"`: {"store:", "cellar:"},
		"site.yaml:5:":               {"[2.5, 1]", "[2.5, far]"},
		"outside the new bounds":     {"bounds: [0, 0,", "bounds: [1.5, 0,"},
		"a simulated world keeps it": {"skills:", gate + "skills:"},
	} {
		e := newEdited(t, oneRobot+missions)
		edit := e.once(after(time.Second), changes...)
		r := e.play(func(m local.Message) bool {
			if !edit(m) {
				return false
			}
			e.write("s.yaml", "site: site.yaml\nrobots: [{model: nomad200, start: [2, 2, 0]}]")
			return true
		})
		if len(e.answers) != 1 || e.answers[0].Success || !strings.Contains(e.answers[0].Message, want) ||
			len(e.reloaded) > 0 || !r.Succeeded() {
			t.Errorf("for %q it answers %v, and the missions are %+v", want, e.answers, r.Missions)
		}
	}
}

func TestTheWayByALiftMustStay(t *testing.T) {
	t.Parallel()
	const building = `
floors:
  low:
    bounds: [0, 0, 8, 4]
    places: {ward: {at: [2, 1]}}
  high:
    bounds: [0, 0, 8, 4]
    places: {lab: {at: [1, 1]}}
    walls: [[%s]]
lifts:
  main:
    stops:
      low: {cabin: [7, 2], door: {from: [6, 1.4], to: [6, 2.6]}}
      high: {cabin: [7, 2], door: {from: [6, 1.4], to: [6, 2.6]}}`
	for wall, accepted := range map[string]bool{"3, 0, 3, 1": true, "3, -1, 3, 5": false} {
		e := newEdited(t, "robots: [{model: nomad200, start: [1, 1, 0], floor: low}]\n"+
			"missions: [{name: m, task: {sequence: [{wait: 40s}, {goto: lab}]}}]")
		e.write("site.yaml", fmt.Sprintf(building, "0, 4, 1, 4"))
		edit := e.once(after(time.Second))
		e.play(func(m local.Message) bool {
			if !edit(m) {
				return false
			}
			e.write("site.yaml", fmt.Sprintf(building, wall))
			return true
		})
		if len(e.answers) != 1 || e.answers[0].Success != accepted ||
			!accepted && !strings.Contains(e.answers[0].Message, "no way to lab") {
			t.Errorf("with a wall at %s: %v", wall, e.answers)
		}
	}
}

func TestOnlyAWayThatIsStillNeededMustStay(t *testing.T) {
	t.Parallel()
	const shutWard = "zones: {wet: {polygon: [[1.8, 0], [3.2, 0], [3.2, 1.8], [1.8, 1.8]]," +
		" traversability: 0}}\nskills:"

	for rounds, accepted := range map[string]bool{"": true, "every: 2m, times: 2,": false} {
		e := newEdited(t, oneRobot+"missions: [{name: m, "+rounds+
			" task: {sequence: [{goto: ward}, {goto: store}, {do: scan}, {wait: 40s}, {goto: lab}]}}]")
		r := e.play(e.once(atCall, "skills:", shutWard))
		if len(e.answers) != 1 || e.answers[0].Success != accepted || !r.Succeeded() {
			t.Errorf("with %q: %+v after %v", rounds, r.Missions, e.answers)
		}
	}
}

func TestTheWayToTheDockMustStay(t *testing.T) {
	t.Parallel()
	const battery = "maintain: {battery: {reserve: 20%, driving: 90m, standing: 4h, charging: 2h, dock: lab}}\n"

	e := newEdited(t, oneRobot+"missions: [{name: m, task: {wait: 40s}}]")
	e.write("site.yaml", wardSite+battery)
	e.play(e.once(after(time.Second), "skills:", battery+"skills:", "walls: [", "walls: [[4, 0, 4, 4], "))
	if len(e.answers) != 1 || !strings.Contains(e.answers[0].Message, "could not charge: the map has no way") {
		t.Error(e.answers)
	}
}

func TestTheTimeZoneStaysWhileAMissionGoesByIt(t *testing.T) {
	t.Parallel()
	for timing, accepted := range map[string]bool{
		"deadline: 5m": true, `calendar: "1 0 * * *", times: 1`: false, `release: "00:01"`: false,
	} {
		e := newEdited(t, oneRobot+"missions: [{name: m, "+timing+", task: {wait: 40s}}]")
		e.play(e.once(after(time.Second), "skills:", "timezone: Asia/Tokyo\nskills:"))
		if len(e.answers) != 1 || e.answers[0].Success != accepted ||
			!accepted && !strings.Contains(e.answers[0].Message, "would become Asia/Tokyo") {
			t.Errorf("with %s: %v", timing, e.answers)
		}
	}
}

func TestAReloadPutsNoClockInDoubt(t *testing.T) {
	t.Parallel()
	e := newEdited(t, oneRobot+"missions: [{name: m, deadline: 5m, task: {wait: 40s}}]")
	doubted := false
	e.options.Observers = append(e.options.Observers, func(m local.Message) {
		if m.From == "deliberator" {
			doubted = doubted || strings.Contains(fmt.Sprint(m.Body), "waits for its clock")
		}
	})
	r := e.play(e.once(after(time.Second), "[5, 1]", "[2, 3]"))
	if doubted || len(e.reloaded) != 1 || !r.Succeeded() {
		t.Errorf("doubted is %v: %+v after %v", doubted, r.Missions, e.answers)
	}
}

func TestAPlaceThatAStrandedLoadIsBoundForMustStay(t *testing.T) {
	e := newEdited(t, oneRobot+`missions:
  - {name: m, task: {sequence: [{goto: ward, loads: true}, {do: scan}, {goto: lab, unloads: true}]}}
  - {name: idle, after: m, task: {wait: 1m}}
world: {skills: {scan: {fails: always}}}`)
	edit := e.once(after(20*time.Second), "lab:", "pharmacy:")
	e.play(func(m local.Message) bool {
		if !edit(m) {
			return false
		}
		e.write("s.yaml", "site: site.yaml\n"+oneRobot)
		return true
	})
	if len(e.answers) != 1 || !strings.Contains(e.answers[0].Message, "of mission m is bound for lab") {
		t.Error(e.answers)
	}
}

func TestACallThatDoesNotEndHasTheReloadRefused(t *testing.T) {
	e := newEdited(t, oneRobot+"missions: [{name: m, task: {do: scan, takes: 30s}}]")
	e.patience = time.Nanosecond
	r := e.play(e.once(atCall, "[5, 1]", "[2, 3]"))
	if len(e.answers) != 1 || !strings.Contains(e.answers[0].Message, "is at do scan for mission m") ||
		!r.Succeeded() || e.calls["m scan"] != 1 {
		t.Errorf("%+v after %v", r.Missions, e.answers)
	}
}

var (
	reloadedIn = flag.String("reloaded-in", "floors/linen.yaml team/handover.yaml", "the examples to reload")
	reloadGap  = flag.Duration("reload-gap", 43*time.Second, "the simulated time between their reloads")
)

func TestReloadsAllThroughARunChangeNoOutcomeAndRepeatNoCall(t *testing.T) {
	for _, example := range strings.Fields(*reloadedIn) {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			if err := os.CopyFS(folder, os.DirFS("../../examples")); err != nil {
				t.Fatal(err)
			}
			plain := &edited{T: t, path: filepath.Join(folder, example)}
			undisturbed := plain.play(func(local.Message) bool { return false })
			text, _ := os.ReadFile(plain.path)

			e, next := &edited{T: t, path: plain.path, longSteps: true}, time.Second
			r := e.play(func(m local.Message) bool {
				if m.Time < next {
					return false
				}
				next = m.Time + *reloadGap
				e.write(filepath.Base(example), fmt.Sprintf("%s\n# %s\n", text, m.Time))
				return true
			})

			if r.Achieved() != undisturbed.Achieved() || r.Collisions > 0 || !maps.Equal(e.calls, plain.calls) ||
				len(e.reloaded) == 0 {
				t.Errorf("after %d reloads: %+v, with %v for %v", len(e.reloaded), r.Missions, e.calls, plain.calls)
			}
			refused := func(r msgs.TriggerResponse) bool { return !r.Success }
			if slices.ContainsFunc(e.answers, refused) || len(e.reloaded) > len(e.answers)/len(e.asks)+1 {
				t.Errorf("%d reloads are answered with %v", len(e.reloaded), e.answers)
			}
			t.Logf("%d reloads; %.0f s for %.0f s", len(e.reloaded), r.Time, undisturbed.Time)
		})
	}
}
