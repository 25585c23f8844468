package run_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

var cuts = flag.Int("cuts", 1, "how often to cut each robot's power, for each thing that then happens to it")

const specimen = `
site:
  bounds: [0, 0, 12, 6]
  walls: [[0, 0, 12, 0], [12, 0, 12, 6], [12, 6, 0, 6], [0, 6, 0, 0], [4, 6, 4, 4.5], [9, 0, 9, 1]]
  places: {ward: {at: [3, 2]}, lab: {at: [11, 4]}}
robots: [{model: MODEL, start: [1, 2, 0]}]
missions:
  - {name: specimen, task: {sequence: [{goto: ward, service: 2s, loads: true}, {goto: lab, unloads: true}]}}
`

// powerCut is a state folder that a run has left when it was cut short.
type powerCut struct {
	*testing.T
	folder   string
	scenario scenario.Scenario
}

// cutPower plays a scenario up to a time.
func cutPower(t *testing.T, s *scenario.Scenario, at time.Duration) powerCut {
	t.Helper()
	c, short := powerCut{t, t.TempDir(), *s}, *s
	short.Limit = at
	if _, err := run.Run(&short, run.Options{Seed: 1, State: c.folder, StaysPut: true}); err != nil {
		t.Fatal(err)
	}
	return c
}

// restart plays the scenario again, with the robot truly at a pose.
func (c powerCut) restart(floor string, at geom.Pose) (r played) {
	c.Helper()
	s := c.scenario
	s.World.Carries = []scenario.Carry{{To: at, Floor: floor}}
	keep := trace.Sampler(func(sample trace.Sample) { r.samples = append(r.samples, sample) })
	observers := []func(local.Message){keep}

	var err error
	r.Result, err = run.Run(&s, run.Options{Seed: 2, State: c.folder, StaysPut: true, Observers: observers})
	if err != nil {
		c.Fatal(err)
	}
	return r
}

func (p played) poseAt(at time.Duration) geom.Pose {
	return p.samples[min(int(at/msgs.Cycle), len(p.samples)-1)].Pose
}

// strays reports whether the robot ever drives while it is sure of a pose that is wrong.
func (p played) strays() bool {
	return p.ever(func(s trace.Sample) bool {
		return s.Status.State == msgs.StateDriving && s.Error() > 0.5+3*s.Status.Uncertainty
	})
}

func TestAfterAPowerCutTheRobotDeliversFromWhereItTrulyIs(t *testing.T) {
	eachModel(t, specimen+"limit: 4m", func(t *testing.T, s *scenario.Scenario) {
		whole, random := play(t, s, 1), rand.New(rand.NewPCG(1, 1))
		for range *cuts {
			at := time.Duration((0.3 + 0.6*random.Float64()) * whole.Time * float64(time.Second))
			runOn := time.Duration(random.IntN(3000)) * time.Millisecond
			if whole.poseAt(at).Distance(whole.poseAt(at-msgs.Cycle).Point) < 0.01 {
				runOn = 0
			}
			for fate, pose := range map[string]geom.Pose{
				"runs on":             whole.poseAt(at + runOn),
				"is put at its start": geom.NewPose(0.8+0.4*random.Float64(), 2.1, 0.2),
				"is pushed aside":     geom.NewPose(1+2*random.Float64(), 5, 6*random.Float64()),
			} {
				r := cutPower(t, s, at).restart("", pose)
				// The hall is nearly symmetric, so a robot that may be anywhere may have to ask.
				asks := fate == "is pushed aside" && r.samples[len(r.samples)-1].Status.Cause == msgs.CauseLost
				if !asks && (!r.Succeeded() || len(r.Loads) > 0) || r.strays() || r.Collisions > 0 {
					t.Errorf("it is cut at %s and %s, at %.2f: %s; strays: %v", at, fate, pose, r.Missions[0].Status,
						r.strays())
				}
			}
		}
	})
}

func TestARobotThatIsNowhereOnItsMapStandsAndAsksForHelp(t *testing.T) {
	const cupboard = "world: {walls: [[5, 2, 6, 1.8], [6, 1.8, 6.6, 2.6], [6.6, 2.6, 5.7, 3.4]," +
		" [5.7, 3.4, 4.8, 2.9], [4.8, 2.9, 5, 2]]}\nlimit: 12s"
	c := cutPower(t, parse(t, strings.Replace(specimen, "MODEL", "turtlebot4", 1)), 15*time.Second)
	c.scenario = *parse(t, strings.Replace(specimen, "MODEL", "turtlebot4", 1)+cupboard)
	before, _ := os.ReadFile(filepath.Join(c.folder, "pose.json"))

	r := c.restart("", geom.NewPose(5.6, 2.45, 1))
	last := r.samples[len(r.samples)-1].Status
	if r.poseAt(time.Minute) != r.poseAt(time.Second) || last.Cause != msgs.CauseLost ||
		!strings.Contains(last.Remedy, "put it at its start") || r.Missions[0].Status != run.Unfinished {
		t.Errorf("it says %+v of %+v", last, r.Missions)
	}
	if after, _ := os.ReadFile(filepath.Join(c.folder, "pose.json")); string(after) != string(before) {
		t.Errorf("the stored pose has become %s", after)
	}
}

func TestWithNoWallsARobotThatHasLeftItsStartAsksBeforeItResumes(t *testing.T) {
	s := parse(t, `
site: {bounds: [0, 0, 4, 2]}
robots: [{model: nomad200, start: [1, 1, 0]}]
missions: [{task: {goto: {at: [3, 1]}}}]
limit: 15s`)
	r := cutPower(t, s, 2*time.Second).restart("", s.Robot.Start)
	if last := r.samples[len(r.samples)-1].Status; r.Distance > 0 || !strings.Contains(last.Reason, "no map") {
		t.Errorf("after %g m it says %q", r.Distance, last.Reason)
	}

	// With nothing to resume, it is taken to be at its start.
	if r := cutPower(t, s, time.Minute).restart("", s.Robot.Start); !r.Succeeded() {
		t.Errorf("%+v", r.Missions)
	}
}

func TestAPowerCutInABuildingLeavesTheRobotOnItsTrueFloor(t *testing.T) {
	t.Parallel()
	s := readExample(t, "floors/linen.yaml")
	whole := play(t, s, 1)
	upstairs := slices.IndexFunc(whole.samples, func(at trace.Sample) bool {
		return at.Status.Floor != s.Robot.Floor && at.Status.Lift == ""
	})
	at := whole.samples[upstairs+20]

	for floor, pose := range map[string]geom.Pose{at.Status.Floor: at.Pose, s.Robot.Floor: s.Robot.Start} {
		if r := cutPower(t, s, at.Time).restart(floor, pose); !r.Succeeded() || r.strays() {
			t.Errorf("from floor %s: %+v", floor, r.Missions)
		}
	}
}

func TestAStopStaysLatchedUntilItIsReleased(t *testing.T) {
	text := strings.Replace(specimen, "MODEL", "jackal", 1)
	c := cutPower(t, parse(t, text+"world: {events: [{at: 0, stop: true}]}"), time.Second)

	c.scenario = *parse(t, text+"limit: 4s")
	if r := c.restart("", c.scenario.Robot.Start); r.Distance > 0 {
		t.Errorf("it drives %g m", r.Distance)
	}
	c.scenario = *parse(t, text+"limit: 0.5s\nworld: {events: [{at: 0.2s, stop: false}]}")
	c.restart("", c.scenario.Robot.Start)
	c.scenario = *parse(t, text+"limit: 4s")
	if r := c.restart("", c.scenario.Robot.Start); r.Distance == 0 {
		t.Error("it stands after the release")
	}
}

func TestReleasesAndChangesCountFromTheFirstStart(t *testing.T) {
	folder := t.TempDir()
	playFrom := func(clock, limit string) (sent []string) {
		s := parse(t, `
site: {bounds: [0, 0, 4, 2]}
robots: [{model: nomad200, start: [1, 1, 0]}]
starts: 2027-03-26 `+clock+`
limit: `+limit+`
missions:
  - {name: long, task: {wait: 1h}, changes: [{at: 10s, importance: 1}, {at: 50s, deadline: 1h}]}
  - {name: missed, release: 40s, task: {wait: 1s}}
  - {name: later, release: 90s, task: {wait: 1s}}`)
		see := func(m local.Message) {
			switch body := m.Body.(type) {
			case msgs.MissionGoal:
				sent = append(sent, fmt.Sprint(body.Name, " at ", m.Time, " aged ", body.Age))
			case msgs.AmendRequest:
				sent = append(sent, fmt.Sprint("change at ", m.Time, " due in ", body.Deadline))
			}
		}
		options := run.Options{State: folder, Roads: roadsOf(s), Observers: []func(local.Message){see}}
		if _, err := run.Run(s, options); err != nil {
			t.Fatal(err)
		}
		return sent
	}

	playFrom("08:00", "20s")
	want := []string{
		"long at 0s aged 1m0s", "missed at 0s aged 20s", "change at 0s due in 59m50s", "later at 30s aged 0s",
	}
	if got := playFrom("08:01", "35s"); !slices.Equal(got, want) {
		t.Errorf("it sends %q", got)
	}
}
