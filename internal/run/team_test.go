package run_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/msgs"
)

// hall has Ann in the west and Bob in the east, with a side room behind a door.
const hall = `
site:
  bounds: [0, 0, 30, 10]
  walls: [[0, 6, 14, 6], [15.2, 6, 30, 6]]
  doors: {gate: {from: [14, 6], to: [15.2, 6]}}
  places: {W: {at: [3, 2]}, M: {at: [14, 2]}, N: {at: [16, 2]}, E: {at: [27, 2]}, Room: {at: [14.6, 8]}}
  skills: {load: {takes: 10s}, scan: {takes: 10s}}
robots:
  - {name: ann, model: nomad200, start: [1, 2, 0]}
  - {name: bob, model: nomad200, start: [29, 2, 0]}
`

const handOver = `
  - name: parcel
    robot: ann
    importance: 3
    deadline: 150s
    task:
      all:
        - {robot: bob, goto: N, enables: loading}
        - sequence: [{goto: M}, {do: load, label: loading}]
`

// teamRun is a coarse run, with what the robots called and chose.
type teamRun struct {
	*run.Result
	calls   []local.Message
	choices []string
}

func playTeam(t *testing.T, text string) (r teamRun) {
	t.Helper()
	s := parse(t, text)
	options := run.Coarse(s.Site, s.Robot.Model)
	options.Seed = 1
	options.Observers = []func(local.Message){func(m local.Message) {
		switch body := m.Body.(type) {
		case msgs.SkillGoal:
			r.calls = append(r.calls, m)
		case msgs.Control:
			r.choices = append(r.choices, body.Question+" "+body.Action)
		}
	}}

	var err error
	if r.Result, err = run.Run(s, options); err != nil {
		t.Fatal(err)
	}
	return r
}

// expect checks each mission's status, robot and part of its reason, as in "failed by ann: silent".
func (r teamRun) expect(t *testing.T, wants ...string) {
	t.Helper()
	for i, want := range wants {
		m := r.Missions[i]
		head, reason, _ := strings.Cut(want, ": ")
		if !strings.HasPrefix(m.Status+" by "+m.Robot, head) || !strings.Contains(m.Reason, reason) {
			t.Errorf("got %+v, want %s", m, want)
		}
	}
}

func (r teamRun) decided(outcome, trigger string) bool {
	return slices.ContainsFunc(r.Decisions, func(d run.Decision) bool {
		return d.Outcome == outcome && strings.Contains(d.Trigger, trigger)
	})
}

func TestAMissionGoesToTheRobotThatAddsMost(t *testing.T) {
	t.Parallel()
	playTeam(t, hall+`missions: [{task: {goto: E}}, {task: {goto: W}}]`).
		expect(t, "achieved by bob", "achieved by ann")

	// Bob is nearer, but would have to give up what is worth more.
	playTeam(t, hall+`missions:
  - {robot: bob, importance: 5, deadline: 110s, task: {goto: E, service: 90s}}
  - {release: 2s, deadline: 80s, task: {goto: {at: [24, 2]}}}`).
		expect(t, "achieved by bob", "achieved by ann")
}

func TestTheHelperIsThereFromBeforeAHandOverUntilAfterIt(t *testing.T) {
	t.Parallel()
	r := playTeam(t, hall+"missions:"+handOver+"  - {robot: bob, release: 20s, task: {goto: E}}")
	r.expect(t, "achieved by ann", "achieved by bob")

	began := r.calls[0].Time.Seconds()
	eastwards := func(i run.Intention) bool { return i.Goal == "E" }
	left := r.Intentions[slices.IndexFunc(r.Intentions, eastwards)].Time
	if !r.decided(msgs.DecisionAgree, "bob has committed") || began < 13/0.5 || left < began+10 {
		t.Errorf("the loading began at %g s, and Bob left at %g s", began, left)
	}
}

func TestAHelperWhoseWayIsShutWithdrawsAndIsAskedAgain(t *testing.T) {
	t.Parallel()
	mission := "missions:" + strings.Replace(handOver, "goto: N", "goto: Room", 1)
	r := playTeam(t, hall+mission+"world: {events: [{at: 5s, close: gate}]}")
	r.expect(t, "expired: for want of help from bob")
	if len(r.calls) > 0 ||
		!r.decided(msgs.DecisionRetry, "bob has withdrawn") {
		t.Errorf("%+v\n%+v", r.Missions, r.Decisions)
	}

	playTeam(t, hall+mission+"world: {events: [{at: 5s, close: gate}, {at: 60s, open: gate}]}").
		expect(t, "achieved by ann")
}

func TestAMultiStepProtocolGetsHelpFromARobotThatIsBusyWithLess(t *testing.T) {
	t.Parallel()
	text := hall + `missions:
  - {robot: bob, deadline: 140s, task: {sequence: [goto: E, wait: 120s]}}` +
		strings.Replace(handOver, "robot: ann", "robot: ann\n    release: 3s", 1)
	r := playTeam(t, text)
	r.expect(t, "expired", "achieved by ann")
	if !slices.Contains(r.choices, "negotiate multi-step") {
		t.Error(r.choices)
	}
}

func TestHelpThatMustWaitItsTurnDoesNotHoldUpWhatComesBeforeIt(t *testing.T) {
	t.Parallel()
	r := playTeam(t, hall+`missions:
  - robot: ann
    task: {sequence: [{robot: bob, do: scan}, goto: M, {robot: bob, do: load, takes: 1s}, goto: W]}
  - {robot: ann, importance: 9, task: {goto: W, service: 60s}}
  - {robot: bob, release: 20s, task: {goto: E, service: 20s}}`)
	r.expect(t, "achieved", "achieved", "achieved")
	if r.Missions[2].Finished > 70 || r.Time > 150 {
		t.Errorf("%+v", r.Missions)
	}
}

func TestADeadRobotsMissionsPassOnAndThosePinnedToItSayWhy(t *testing.T) {
	t.Parallel()
	r := playTeam(t, hall+`missions:
  - {task: {sequence: [goto: E, do: scan, goto: N]}}
  - {robot: bob, deadline: 2m, task: {goto: W}}
  - {robot: bob, task: {goto: M}}
world: {events: [{at: 10s, kill: bob}]}`)
	r.expect(t, "achieved by ann", "expired: bob has been silent", "failed: bob has been silent for 5 min")
	if !strings.Contains(r.Missions[0].Duplicate, "bob did") {
		t.Errorf("the first steps were done twice, and it says %q", r.Missions[0].Duplicate)
	}
}

func TestAShortPartitionCostsNothingAndALongOneIsOwnedUpTo(t *testing.T) {
	t.Parallel()
	text := hall + `missions: [{task: {sequence: [goto: N, do: scan, goto: M, wait: 60s]}}]
world: {events: [{at: 3s, partition: bob}, {at: HEAL, heal: true}]}`

	for heal, calls := range map[string]int{"13s": 1, "80s": 2} {
		r := playTeam(t, strings.Replace(text, "HEAL", heal, 1))
		r.expect(t, "achieved")
		if len(r.calls) != calls || (r.Missions[0].Duplicate != "") != (calls > 1) {
			t.Errorf("healed at %s, there were %d calls, and it says %+v", heal, len(r.calls), r.Missions[0])
		}
	}
}

func TestAMissionIsAcknowledgedOnlyOnceTwoRobotsHoldIt(t *testing.T) {
	t.Parallel()
	s := parse(t, hall+`missions: [{release: 5s, task: {goto: M, service: 1m}}]
world: {events: [{at: 2s, partition: bob}, {at: 12s, heal: true}]}`)

	first := 0.0
	options := run.Coarse(s.Site, s.Robot.Model)
	options.Observers = []func(local.Message){func(m local.Message) {
		if _, is := m.Body.(msgs.MissionFeedback); is && first == 0 {
			first = m.Time.Seconds()
		}
	}}
	if result, err := run.Run(s, options); err != nil || !result.Succeeded() || first < 12 || first > 15 {
		t.Errorf("it was acknowledged at %g s: %+v, %v", first, result.Missions, err)
	}
}

func TestAJointTaskOutlastsAPartition(t *testing.T) {
	t.Parallel()
	playTeam(t, hall+"missions:"+handOver+"world: {events: [{at: 5s, partition: bob}, {at: 80s, heal: true}]}").
		expect(t, "achieved by ann")
}

func TestAHelperThatIsShutOutIsGivenUpOnInTime(t *testing.T) {
	t.Parallel()
	r := playTeam(t, hall+`missions: [{robot: ann, task: {sequence: [{robot: bob, goto: Room}, goto: W]}}]
world: {events: [{at: 0s, close: gate}]}
give_up_after: 1m`)
	r.expect(t, "failed: bob")
	if r.Time > 110 {
		t.Errorf("it took %g s", r.Time)
	}
}
