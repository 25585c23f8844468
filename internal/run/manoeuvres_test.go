package run_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/behaviour"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

func TestAGoalWithAHeadingIsReachedFacingThatWay(t *testing.T) {
	text := strings.Replace(twoRooms, "[6.5, 1]}", "[6.5, 1], yaw: 150deg, yaw_tolerance: 5deg}", 1)

	eachModel(t, text, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectSuccess(t)
		if yaw := r.samples[len(r.samples)-1].Pose.Yaw * 180 / math.Pi; math.Abs(yaw-150) > 5 {
			t.Errorf("it ends at %.0f°", yaw)
		}
	})
}

// deadEnd is a passage too narrow for an oblong robot to turn in, with the robot facing its end.
const deadEnd = `
site:
  bounds: [0, 0, 6, 4]
  walls: [[0, 0, 3, 0], [3, 0, 3, 1.68], [3, 1.68, 6, 1.68], [6, 1.68, 6, 2.32], [6, 2.32, 3, 2.32],
    [3, 2.32, 3, 4], [3, 4, 0, 4], [0, 4, 0, 0]]
robots: [{model: MODEL, start: [5, 2, 0]}]
missions: [{task: {goto: {at: [1, 1]}}}]
give_up_after: 20s
limit: 3m
`

func TestARobotThatStartsInADeadEndBacksOutOnlyIfItSeesBehind(t *testing.T) {
	t.Parallel()
	p3dx := play(t, parse(t, strings.Replace(deadEnd, "MODEL", "p3dx", 1)), 1)
	p3dx.expectSuccess(t)
	if !p3dx.uses("back out") {
		t.Error("it got out some other way")
	}

	s := parse(t, strings.Replace(deadEnd, "MODEL", "jackal", 1))
	if r := play(t, s, 1); r.Succeeded() || r.ever(func(s trace.Sample) bool { return s.Pose.X < 4.9 }) {
		t.Errorf("it backs blind: %+v", r.Missions)
	}

	s.Robot.Model.Lidar.Span = 2 * math.Pi
	succeeds(t, s)
}

func TestNoBehaviourOfAUsersCanDriveIntoAnythingAndOneThatFailsStopsTheRobot(t *testing.T) {
	t.Parallel()
	s := parse(t, strings.NewReplacer("MODEL", "jackal", "limit: 5m", "limit: 10s").Replace(twoRooms))
	with := func(grade func(*behaviour.Situation, behaviour.Arc) float64) played {
		always := func(*behaviour.Situation) float64 { return 1 }
		return playWith(t, s,
			run.Options{Behaviours: []behaviour.Behaviour{{Name: "mine", Context: always, Grade: grade}}})
	}

	if r := with(func(_ *behaviour.Situation, arc behaviour.Arc) float64 {
		return math.Pow(arc.Control.Linear/2, 8) - math.Abs(arc.Control.Angular)
	}); !r.uses("mine") || r.Distance < 0.2 {
		t.Errorf("it drives %.1f m", r.Distance)
	}

	for fault, grade := range map[string]func(*behaviour.Situation, behaviour.Arc) float64{
		"it returned NaN":    func(*behaviour.Situation, behaviour.Arc) float64 { return math.NaN() },
		"index out of range": func(s *behaviour.Situation, _ behaviour.Arc) float64 { return s.People[0].X },
	} {
		r := with(grade)
		last := r.samples[len(r.samples)-1]
		if reason := last.Status.Reason; last.Status.State != msgs.StateHalted || last.Pose != s.Robot.Start ||
			!strings.Contains(reason, `behaviour "mine" failed`) || !strings.Contains(reason, fault) {
			t.Errorf("at %v it says %+v", last.Pose, last.Status)
		}
	}
}

func TestAGoalStraightBehindIsReachedInReverseByARobotThatSeesThere(t *testing.T) {
	t.Parallel()
	const behind = `
site: {bounds: [0, 0, 6, 4], walls: [[0, 0, 6, 0], [6, 0, 6, 4], [6, 4, 0, 4], [0, 4, 0, 0]]}
robots: [{model: MODEL, start: [2, 1, 0]}]
missions: [{task: {goto: {at: [1.2, 1], yaw: 0}}}]`

	for model, reverses := range map[string]bool{"turtlebot3_burger": true, "p3dx": true, "jackal": false,
		"turtlebot4": false} {
		r := play(t, parse(t, strings.Replace(behind, "MODEL", model, 1)), 1)
		r.expectSuccess(t)
		turns := slices.ContainsFunc(r.samples, func(s trace.Sample) bool { return math.Abs(s.Pose.Yaw) > 1 })
		if turns == reverses {
			t.Errorf("%s: it turns round: %v", model, turns)
		}
	}
}
