package run_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

// twoRooms has one door, 75 cm wide, which the robot starts well to the side of.
const twoRooms = `
site:
  bounds: [0, 0, 8, 5]
  walls: [[0, 0, 8, 0], [8, 0, 8, 5], [8, 5, 0, 5], [0, 5, 0, 0], [4, 0, 4, 2.125], [4, 2.875, 4, 5]]
  doors: {only: {from: [4, 2.125], to: [4, 2.875]}}
  places: {far: {at: [6.5, 1]}}
robots: [{model: MODEL, start: [3.3, 0.7, 1]}]
missions: [{task: {goto: far}}]
give_up_after: 30s
limit: 5m
`

// ring is a corridor round a block.
const ring = `
site:
  bounds: [0, 0, 10, 5]
  walls: [[0, 0, 10, 0], [10, 0, 10, 5], [10, 5, 0, 5], [0, 5, 0, 0],
    [1.6, 1.6, 8.4, 1.6], [8.4, 1.6, 8.4, 3.4], [8.4, 3.4, 1.6, 3.4], [1.6, 3.4, 1.6, 1.6]]
robots: [{model: MODEL, start: [2, 0.8, 0]}]
missions: [{task: {goto: {at: [8, 0.8]}}}]
limit: 5m
`

func succeeds(t *testing.T, s *scenario.Scenario) { play(t, s, 1).expectSuccess(t) }

func (r played) ever(test func(trace.Sample) bool) bool {
	return slices.ContainsFunc(r.samples, test)
}

func TestANarrowDoorIsCrossedFromTheSide(t *testing.T) { eachModel(t, twoRooms, succeeds) }

func TestWhenTheOnlyExitIsShutTheRobotStopsAndSaysSo(t *testing.T) {
	eachModel(t, twoRooms+"world: {events: [{at: 0, close: only}]}", func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectFailure(t, "door only is shut")
		if r.Distance > 3 {
			t.Errorf("it drove %g m", r.Distance)
		}
	})
}

func TestTheOpenLeafOfADoubleDoorIsUsed(t *testing.T) {
	eachModel(t, `
site:
  bounds: [0, 0, 8, 6]
  walls: [[0, 0, 8, 0], [8, 0, 8, 6], [8, 6, 0, 6], [0, 6, 0, 0], [4, 0, 4, 2], [4, 4.4, 4, 6]]
  doors: {left: {from: [4, 2], to: [4, 3.2], closed: true}, right: {from: [4, 3.2], to: [4, 4.4]}}
robots: [{model: MODEL, start: [1.5, 2.3, 0]}]
missions: [{task: {goto: {at: [6, 2.3]}}}]
limit: 1m
`, succeeds)
}

func TestARobotGoesNoFasterThanItCanSeeToStop(t *testing.T) {
	t.Parallel()
	s := parse(t, `
site: {bounds: [0, 0, 20, 6], walls: [[0, 0, 20, 0], [0, 6, 20, 6], [20, 0, 20, 6]]}
robots: [{model: turtlebot4, start: [1, 3, 0]}]
missions: [{task: {goto: {at: [18, 3]}}}]
world: {obstacles: [{polygon: [[14, 2], [14.3, 2], [14.3, 4], [14, 4]]}]}
`)
	model := s.Robot.Model
	model.Speed.Linear, model.Acceleration.Linear, model.Lidar.MaxRange = 3, 0.4, 3.5
	succeeds(t, s)
}

func TestARobotThatWaitsAtADoorGoesWhenItOpens(t *testing.T) {
	eachModel(t, twoRooms+"world: {events: [{at: 0, close: only}, {at: 18s, open: only}]}", succeeds)
}

func TestMarksFadeWhenAnObstacleHasGone(t *testing.T) {
	eachModel(t, twoRooms+"world: {obstacles: [{circle: [4.4, 2.5, 0.35], vanishes: 22s}]}", succeeds)
}

func TestABlockedCorridorIsFoundAndGoneRound(t *testing.T) {
	const boxes = `world:
  obstacles: [{polygon: [[5, 0], [5.6, 0], [5.6, 0.7], [5, 0.7]]}, {circle: [5.3, 1.15, 0.25]}]`

	eachModel(t, ring+boxes, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectSuccess(t)
		if !r.ever(func(s trace.Sample) bool {
			return s.Status.Adequacy < 0.3 && strings.Contains(s.Status.Reason, "is blocked")
		}) {
			t.Error("it never says that the way is blocked")
		}
	})
}

func TestAGapThatTheRobotFitsIsNotRefused(t *testing.T) {
	const box = "world: {obstacles: [{polygon: [[5, 0], [5.6, 0], [5.6, 0.75], [5, 0.75]]}]}"

	eachModel(t, ring+box, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectSuccess(t)
		if r.Distance > 9 {
			t.Errorf("it drove %g m", r.Distance)
		}
	})
}

func TestThinPolesAndSharpCornersAreAvoided(t *testing.T) {
	eachModel(t, `
site: {bounds: [0, 0, 10, 5], walls: [[0, 0, 10, 0], [10, 0, 10, 5], [10, 5, 0, 5], [0, 5, 0, 0]]}
robots: [{model: MODEL, start: [1, 2.5, 0]}]
missions: [{task: {goto: {at: [9, 2.5]}}}]
world: {obstacles: [{polygon: [[2.5, 2.5], [3.3, 2.1], [3.3, 2.9]]}, {circle: [7.5, 2.5, 0.02]}]}
`, succeeds)
}

func TestAPoleBetweenTwoSonarsIsFoundBeforeSettingOut(t *testing.T) {
	t.Parallel()
	for _, bearing := range []float64{-34, -11, 11, 34, 56} {
		pole := geom.Direction(bearing * math.Pi / 180).Scale(0.45)
		succeeds(t, parse(t, fmt.Sprintf(`
site: {bounds: [-3, -3, 4, 3], walls: [[-3, -3, 4, -3], [4, -3, 4, 3]]}
robots: [{model: nomad200, start: [0, 0, 0]}]
missions: [{task: {goto: {at: [2.5, %g]}}}]
world: {obstacles: [{circle: [%g, %g, 0.02]}]}`, 2*pole.Y, pole.X, pole.Y)))
	}
}

func TestAnUnmappedPocketIsNoTrap(t *testing.T) {
	eachModel(t, `
site: {bounds: [0, 0, 14, 11], walls: [[0, 0, 14, 0], [14, 0, 14, 11], [14, 11, 0, 11], [0, 11, 0, 0]]}
robots: [{model: MODEL, start: [2, 5.5, 0]}]
missions: [{task: {goto: {at: [12, 5.5]}}}]
world:
  obstacles:
    - polygon: [[5, 3], [8.2, 3], [8.2, 8], [5, 8], [5, 7.8], [8, 7.8], [8, 3.2], [5, 3.2]]
limit: 4m
`, succeeds)
}

func TestWithNoMapItRunsOnOdometry(t *testing.T) {
	eachModel(t, `
site: {bounds: [0, 0, 10, 10]}
robots: [{model: MODEL, start: [1, 1, 0]}]
missions: [{task: {goto: {at: [7, 2], radius: 0.5}}}]
world: {obstacles: [{circle: [4, 1.5, 0.3]}]}
`, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectSuccess(t)
		first, last := r.samples[0].Status, r.samples[len(r.samples)-1].Status
		if last.Uncertainty < 2*first.Uncertainty {
			t.Errorf("uncertainty went from %g to %g", first.Uncertainty, last.Uncertainty)
		}
	})
}

func TestAMapKeepsThePoseTrueUnderDrift(t *testing.T) {
	laps := strings.Replace(ring, "{goto: {at: [8, 0.8]}}", "{sequence: [&a {goto: {at: [9.2, 0.8]}},"+
		" &b {goto: {at: [7, 4.2]}}, &c {goto: {at: [0.8, 2.5]}}, *a, *b, *c]}", 1)

	eachModel(t, laps, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectSuccess(t)
		if r.ever(func(s trace.Sample) bool { return s.Error() > min(0.1, 0.02+3*s.Status.Uncertainty) }) {
			t.Error("the pose is off by more than 10 cm, or by more than its uncertainty allows")
		}
	})
}

func TestItFollowsAWallInAHall(t *testing.T) {
	eachModel(t, `
site: {bounds: [0, 0, 12, 8], walls: [[0, 0, 12, 0], [12, 0, 12, 8], [12, 8, 0, 8], [0, 8, 0, 0]]}
robots: [{model: MODEL, start: [1, 0.9, 0]}]
missions: [{task: {goto: {at: [11, 0.9]}}}]
`, func(t *testing.T, s *scenario.Scenario) {
		if r := play(t, s, 1); !r.uses("follow wall") || !r.Succeeded() {
			t.Errorf("follows the wall: %v; %+v", r.uses("follow wall"), r.Missions)
		}
	})
}

func TestArrivalIsWellInsideTheRadiusAndLatched(t *testing.T) {
	eachModel(t, strings.Replace(twoRooms, "{goto: far}", "{sequence: [{goto: far}, {wait: 10s}]}", 1),
		func(t *testing.T, s *scenario.Scenario) {
			r := play(t, s, 1)
			last, earlier := r.samples[len(r.samples)-1], r.samples[len(r.samples)-80]
			if off := last.Pose.Distance(s.Site.Places[0].At); off > 0.15 {
				t.Errorf("it stopped %g m off", off)
			}
			if last.Pose != earlier.Pose || last.Status.Satisfaction != 1 {
				t.Errorf("it went on from %v to %v", earlier.Pose, last.Pose)
			}
		})
}

func TestATightGoalAndOneAgainstAWallAreReached(t *testing.T) {
	const both = "{sequence: [{goto: {at: [2, 2], radius: 0.05}}, {goto: {at: [0.2, 2]}}]}"
	eachModel(t, strings.Replace(twoRooms, "{goto: far}", both, 1), succeeds)
}

func TestAGoalUnderAnObstacleIsGivenUp(t *testing.T) {
	const obstacle = "world: {obstacles: [{circle: [6.5, 1, 0.3]}]}"

	eachModel(t, twoRooms+obstacle, func(t *testing.T, s *scenario.Scenario) {
		play(t, s, 1).expectFailure(t, "is blocked, as if something stood on far")
	})
}

func TestAGoalThatTheMapRulesOutFailsAtOnce(t *testing.T) {
	t.Parallel()
	const keepOut = "  zones: {out: {polygon: [[5, 0], [5.2, 0], [5.2, 5], [5, 5]], traversability: 0}}\n"
	wideKeepOut := strings.ReplaceAll(keepOut, "5.2", "8")

	for reason, change := range map[string][2]string{
		"no way to far that is wide enough":  {"[4, 0, 4, 2.125]", "[4, 0, 4, 2.5]"},
		"no room for the robot within 0.1 m": {"[6.5, 1]", "[7.95, 1], radius: 0.1"},
		"barred by keep-out zone out":        {"  places:", keepOut + "  places:"},
		"far lies in zone out":               {"  places:", wideKeepOut + "  places:"},
	} {
		text := strings.NewReplacer("MODEL", "nomad200", change[0], change[1]).Replace(twoRooms)
		r := play(t, parse(t, text), 1)
		r.expectFailure(t, reason)
		if r.Time > 1 {
			t.Errorf("it took %g s to say: %s", r.Time, reason)
		}
	}
}

func TestDeadlinesAndTheLimitEndMissionsWithAReason(t *testing.T) {
	t.Parallel()
	r := play(t, parse(t, strings.NewReplacer("MODEL", "nomad200", "limit: 5m", "limit: 6s",
		"[{task: {goto: far}}]", `[{deadline: 3s, task: {goto: far}}, {release: 4s, task: {goto: far}},
  {release: 1h, task: {goto: far}}]`).Replace(twoRooms)), 1)

	for i, want := range [][2]string{
		{msgs.MissionExpired, "its deadline of 3 s passed with no place in the timetable: it needs 1"},
		{run.Unfinished, "the run's limit of 6 s came during goto far"},
		{run.Unfinished, "before its release"},
	} {
		if got := r.Missions[i]; got.Status != want[0] || !strings.Contains(got.Reason, want[1]) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestARotatedMapIsDrivenLikeAnyOther(t *testing.T) {
	t.Parallel()
	s := readExample(t, "flat/errands.yaml")
	turn := geom.NewPose(30, -7, math.Pi/5)

	occupancy := *s.Site.Map
	occupancy.Origin = turn.Then(occupancy.Origin)
	rotated := &site.Site{Map: &occupancy, Bounds: occupancy.Explored(), Places: s.Site.Places}
	for i, place := range rotated.Places {
		rotated.Places[i].At = turn.FromLocal(place.At)
	}
	s.Site = rotated
	s.Robot.Start = turn.Then(s.Robot.Start)
	s.World = scenario.World{}

	succeeds(t, s)
}

func TestTheRobotDoesNotSwingBetweenItsRouteAndAShortCut(t *testing.T) {
	t.Parallel()
	// The route goes round the east of a block, and then west along the edge of the local field.
	for _, y := range []string{"6.85", "6.9", "6.95"} {
		s := parse(t, strings.ReplaceAll(`
site:
  bounds: [14, 0, 26, 10]
  walls: [[14, 0, 26, 0], [26, 0, 26, 10], [26, 10, 14, 10], [14, 10, 14, 0], [14, 3.8, 21.7, 3.8],
    [20.1, 4.9, 21.7, 4.9], [21.7, 4.9, 21.7, 6.2], [21.7, 6.2, 19.85, 6.2], [19.85, 6.2, 19.85, 5.2],
    [19, 3.8, 19, 6.2], [19, 6.2, 14, 6.2], [23.1, 3.8, 23.1, 6.2]]
robots: [{model: turtlebot4, start: [21.93, 4.38, -2.4]}]
missions: [{task: {goto: {at: [18.1, Y]}}}]
limit: 24s`, "Y", y))
		play(t, s, 1).expectSuccess(t)
	}
}
