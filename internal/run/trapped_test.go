package run_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
)

// inAndOut returns a scenario in which a jackal drives to a point and back. Its room has an aisle that is too
// narrow to turn in, from x = 3 to 6.
func inAndOut(t *testing.T, to string) *scenario.Scenario {
	t.Helper()
	return parse(t, `
site:
  walls: [[0, 0, 3, 0], [3, 0, 3, 1.66], [3, 1.66, 6, 1.66], [6, 1.66, 6, 2.34], [6, 2.34, 3, 2.34],
    [3, 2.34, 3, 4], [3, 4, 0, 4], [0, 4, 0, 0]]
robots: [{model: jackal, start: [1, 0.8, 0]}]
missions: [{task: {sequence: [{goto: {at: `+to+`}}, {goto: {at: [0.8, 3]}}]}}]
give_up_after: 20s
limit: 2m`)
}

func TestARobotWithNoSensorBehindBacksOutSlowlyOverWhatItHasDriven(t *testing.T) {
	t.Parallel()
	for _, to := range []string{"[5.3, 2]", "[2.85, 0.8]"} {
		r := play(t, inAndOut(t, to), 1)
		r.expectSuccess(t)
		for i := 1; i < len(r.samples); i++ {
			if back := -r.samples[i-1].Pose.MoveTo(r.samples[i].Pose).X * 10; back > 0.13 {
				t.Fatalf("from %s it reverses at %.2f m/s", to, back)
			}
		}
	}
}

func TestARobotIsNotSentWhereItCouldNotLeave(t *testing.T) {
	t.Parallel()
	for _, metres := range []float64{0, 1} {
		s := inAndOut(t, "[5.3, 2]")
		s.Robot.Model.BlindReverse.Distance = metres
		r := play(t, s, 1)
		r.expectFailure(t, "could not leave", "blind_reverse")
		if r.Distance > 0 {
			t.Errorf("with a limit of %g m it sets off", metres)
		}
	}
}

func TestARobotThatMayNotReverseStopsShortOfAWallWhereItCanTurn(t *testing.T) {
	t.Parallel()
	s := inAndOut(t, "[2.8, 0.8]")
	s.Robot.Model.BlindReverse = robot.BlindReverse{}
	r := play(t, s, 1)
	r.expectSuccess(t)
	if r.uses("manoeuvre") {
		t.Error("it has had to manoeuvre")
	}
}

func TestAnOblongRobotWorksItsWayOutOfACorner(t *testing.T) {
	t.Parallel()
	r := play(t, parse(t, `
site: {walls: [`+box(0, 0, 5, 4)+`]}
robots: [{model: p3dx, start: [4.68, 0.3, 0]}]
missions: [{task: {goto: {at: [4, 3]}}}]
limit: 1m`), 1)
	r.expectSuccess(t)
}

func TestTheTightestHeadingIsTaken(t *testing.T) {
	eachModel(t, `
site: {walls: [`+box(0, 0, 5, 4)+`]}
robots: [{model: MODEL, start: [1, 1, 0]}]
missions: [{task: {goto: {at: [3, 2], yaw: -100deg, yaw_tolerance: 0.03}}}]
give_up_after: 10s`, func(t *testing.T, s *scenario.Scenario) {
		if r := play(t, s, 1); s.Robot.Model.Lidar != nil {
			r.expectSuccess(t)
		} else if strings.Contains(r.Missions[0].Reason, "no room") {
			t.Errorf("on an empty floor it says: %s", r.Missions[0].Reason)
		}
	})
}

func TestARobotThatCannotMoveGivesUpInTimeAndSaysWhy(t *testing.T) {
	t.Parallel()
	r := play(t, parse(t, `
site: {walls: [`+box(0, 0, 5, 4)+`]}
robots: [{model: jackal, start: [4.68, 0.27, 0]}]
missions: [{task: {goto: {at: [1, 3]}}}]
give_up_after: 30s`), 1)
	r.expectFailure(t, "no headway for 30 s", "no room to turn")
	if r.Time > 35 {
		t.Errorf("it gives up after %g s", r.Time)
	}
}

func TestARobotOverTheEdgeOfAKeepOutZoneGoesNoDeeper(t *testing.T) {
	for _, yaw := range []int{-90, -30, 0, 90} {
		t.Run(fmt.Sprint(yaw), func(t *testing.T) {
			eachModel(t, fmt.Sprintf(`
site:
  walls: [`+box(0, 0, 8, 5)+`]
  zones: {stairs: {polygon: [[2, 0], [4, 0], [4, 2], [2, 2]], traversability: 0}}
robots: [{model: MODEL, start: [3, 2.1, %ddeg]}]
missions: [{task: {goto: {at: [6, 1]}}}]
give_up_after: 15s
limit: 25s`, yaw), func(t *testing.T, s *scenario.Scenario) {
				lowest := func(pose geom.Pose) float64 {
					y := pose.Y - s.Robot.Model.Body.Radius
					for _, corner := range s.Robot.Model.Body.Outline {
						y = min(y, pose.FromLocal(corner).Y)
					}
					return y
				}
				r := play(t, s, 1)
				if r.ever(func(at trace.Sample) bool {
					return math.Abs(at.Pose.X-3) < 0.6 && lowest(at.Pose) < lowest(s.Robot.Start)-0.01
				}) {
					t.Error("it goes deeper")
				}
				if r.Distance < 0.1 {
					r.expectFailure(t, "keep-out zone")
				}
			})
		})
	}
}
