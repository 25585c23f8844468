package controller_test

import (
	"math"
	"slices"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/navfield"
)

func wall(x1, y1, x2, y2 float64) geom.Segment {
	return geom.Segment{From: geom.Point{X: x1, Y: y1}, To: geom.Point{X: x2, Y: y2}}
}

// among puts a robot at the origin, facing along x, with the way at a bearing.
func among(bearing float64, walls ...geom.Segment) *controller.Situation {
	s := &controller.Situation{Walls: walls, Course: geom.Direction(bearing), Clearance: &grid.Clearance{}}
	for _, w := range walls {
		s.Obstacles = slices.AppendSeq(s.Obstacles, w.Points(grid.Pitch))
	}
	s.Clearance.Measure(grid.Around(geom.Point{}, 4), s.Obstacles)

	for i := range 60 {
		s.Descent.Points = append(s.Descent.Points, s.Course.Scale(float64(i)*navfield.Spacing))
	}
	return s
}

func choose(
	t *testing.T, name string, s *controller.Situation, behaviours ...controller.Behaviour,
) controller.Choice {
	t.Helper()
	model, err := load.Model(name)
	if err != nil {
		t.Fatal(err)
	}

	always := func(*controller.Situation) float64 { return 1 }
	var rules []controller.Rule
	for _, b := range behaviours {
		rules = append(rules, controller.Rule{Context: always, Behaviour: b})
	}
	return controller.New(model, staticmap.New(&site.Site{}, model).Margins).Choose(s, rules)
}

func liking(grade func(robot.Motion) float64) controller.Behaviour {
	return controller.Behaviour{Grade: func(_ *controller.Situation, arcs []*controller.Arc) {
		for _, arc := range arcs {
			arc.Grade = grade(arc.Control)
		}
	}}
}

var (
	onward   = liking(func(m robot.Motion) float64 { return max(m.Linear, 0) / 2 })
	leftward = liking(func(m robot.Motion) float64 { return max(m.Angular, 0) / 4 })
)

func TestEachBehaviourSteersAsItsRulesSay(t *testing.T) {
	for name, c := range map[string]struct {
		situation  *controller.Situation
		behaviours []controller.Behaviour
		turn       float64 // the sign
	}{
		"the way leads left":       {among(0.5), []controller.Behaviour{controller.GoTo}, +1},
		"the way is behind, right": {among(-2.5), []controller.Behaviour{controller.Face}, -1},
		"an obstacle is on the left": {
			among(0, wall(0.9, 0.1, 0.9, 2)), []controller.Behaviour{onward, controller.Avoid}, -1},
		"right of a corridor's middle": {
			among(0, wall(-2, 1.4, 3, 1.4), wall(-2, -0.6, 3, -0.6)),
			[]controller.Behaviour{onward, controller.FollowCorridor}, +1},
		"too near a wall on the left": {
			among(0, wall(-2, 0.45, 3, 0.35)), []controller.Behaviour{onward, controller.FollowWall(+1)}, -1},
		"right of a door's line": {
			among(0),
			[]controller.Behaviour{onward, controller.CrossDoor(geom.Point{X: 1, Y: 0.2}, geom.Direction(0.3))},
			+1},
	} {
		if got := choose(t, "nomad200", c.situation, c.behaviours...).Control; got.Angular*c.turn < 0.02 {
			t.Errorf("when %s it commands %+v", name, got)
		}
	}
}

func TestLeftOrRightIsNotAveragedIntoStraightOn(t *testing.T) {
	eitherWay := liking(func(m robot.Motion) float64 { return math.Abs(m.Angular) })
	if got := choose(t, "nomad200", among(0), eitherWay).Control; math.Abs(got.Angular) < 0.7 {
		t.Errorf("it commands %+v", got)
	}
}

func TestConflictIsHighOnlyWhenNoControlSuitsAll(t *testing.T) {
	rightward := liking(func(m robot.Motion) float64 { return max(-m.Angular, 0) })

	if choice := choose(t, "nomad200", among(0), leftward, onward); choice.Conflict != 0 {
		t.Errorf("left and onward conflict by %g", choice.Conflict)
	}
	choice := choose(t, "nomad200", among(0), leftward, rightward)
	if choice.Conflict != 1 || choice.Control != (robot.Motion{}) {
		t.Errorf("left and right give %+v", choice)
	}
}

func TestNoBehaviourCanDriveWhereTheRobotCouldNotStop(t *testing.T) {
	for gap, brakes := range map[float64]bool{0.3: true, 0.6: false} {
		s := among(0, wall(0.265+gap, -2, 0.265+gap, 2))
		s.Velocity.Linear = 0.5 // it needs 0.25 m to stop

		if got := choose(t, "nomad200", s, onward).Control; (got.Linear == 0) != brakes {
			t.Errorf("at %g m from a wall it commands %+v", gap, got)
		}
	}
}

func TestOnlyARoundRobotTurnsOnTheSpotBetweenCloseWalls(t *testing.T) {
	for model, half := range map[string]float64{"nomad200": 0.29, "jackal": 0.24} {
		s := among(0, wall(-2, half, 2, half), wall(-2, -half, 2, -half))
		if got := choose(t, model, s, leftward).Control; (got.Angular > 0) != (model == "nomad200") {
			t.Errorf("%s commands %+v", model, got)
		}
		if got := choose(t, model, s, controller.GoTo).Control; got.Linear <= 0 {
			t.Errorf("%s does not slide on: %+v", model, got)
		}
	}
}

func TestTooCloseForbidsMotionTowardsItButNotSlidingPast(t *testing.T) {
	for degrees, allowed := range map[float64]bool{0: false, -45: false, 67.5: true, 90: true, 180: true} {
		s, yaw := among(0), degrees*math.Pi/180
		s.TooClose = []geom.Pose{{Point: geom.Direction(yaw).Scale(0.265), Yaw: yaw}}

		if got := choose(t, "nomad200", s, controller.GoTo).Control; (got.Linear > 0) != allowed {
			t.Errorf("with something too close at %g° it commands %+v", degrees, got)
		}
	}
}

func TestARobotEscapesBackwardsOnlyIfItSeesBehind(t *testing.T) {
	for model, reverses := range map[string]bool{"nomad200": true, "p3dx": true, "jackal": false} {
		s := among(0, wall(0.33, -1, 0.33, 1))
		s.Stuck = true
		if got := choose(t, model, s, controller.Escape).Control; (got.Linear < 0) != reverses {
			t.Errorf("%s commands %+v", model, got)
		}
	}
}

func TestAWaryRobotDrivesNoFasterThanItCanSee(t *testing.T) {
	left, right := wall(-2, 0.9, 4, 0.9), wall(-2, -0.9, 4, -0.9)
	bare := []geom.Segment{left, right}
	withDoor := []geom.Segment{wall(-2, 0.9, 1, 0.9), wall(2, 0.9, 4, 0.9), right}
	for name, c := range map[string]struct {
		model       string
		walls       []geom.Segment
		wary        bool
		suspects    []geom.Point
		least, most float64 // m/s
	}{
		"a door, with nobody about":    {"jackal", withDoor, false, nil, 1.8, 2},
		"a bare corridor":              {"jackal", bare, true, nil, 1.8, 2},
		"a door that may hide someone": {"jackal", withDoor, true, nil, 0.6, 1.3},
		"a bare corridor, on sonar":    {"p3dx", bare, true, nil, 0.4, 0.5},
		"a door, on sonar":             {"p3dx", withDoor, true, nil, 0.17, 0.33},
		"an echo close ahead":          {"p3dx", bare, true, []geom.Point{{X: 0.5, Y: 0.4}}, 0.1, 0.12},
	} {
		s := among(0, c.walls...)
		s.Wary, s.Suspects = c.wary, c.suspects
		got := choose(t, c.model, s, onward)
		if v := got.Control.Linear; v < c.least || v > c.most || got.SlowedByPeople ||
			got.Cautious != (c.most < 2) {
			t.Errorf("at %s, %s chooses %+v", name, c.model, got)
		}
	}
}

func TestARobotThatPeopleKeepFromTurningIsWaitingForThem(t *testing.T) {
	s := among(2)
	s.People = []controller.Person{{At: geom.Point{X: -0.4}, Centre: geom.Point{X: -0.65},
		Velocity: geom.Point{X: -0.5}}}
	if got := choose(t, "jackal", s, controller.Face); got.Control.Angular != 0 || !got.SlowedByPeople {
		t.Errorf("it chooses %+v", got)
	}
}

func TestARobotThatIsHeededEdgesTowardsSomeoneWhoLeavesRoom(t *testing.T) {
	for _, heeded := range []bool{false, true} {
		s := among(0)
		s.Held, s.Heeded = true, heeded
		s.People = []controller.Person{{At: geom.Point{X: 0.42}, Centre: geom.Point{X: 0.67}}}
		if got := choose(t, "jackal", s, onward).Control; got.Linear > 0 != heeded || got.Linear > 0.1 {
			t.Errorf("heeded is %v, and it chooses %+v", heeded, got)
		}
	}
}

func TestARobotMayTakeAWideBendAwayFromSomeoneWhomItHasPassed(t *testing.T) {
	for gap, turns := range map[float64]bool{0.05: false, 0.25: true} {
		s, at := among(0), geom.Point{X: -0.2, Y: 0.215 + gap}
		s.Velocity.Linear = 0.2
		s.People = []controller.Person{{At: at, Centre: at.Add(geom.Point{Y: 0.25}), Behind: true}}
		if got := choose(t, "jackal", s, leftward).Control; got.Angular > 0 != turns || got.Angular > 0.51 {
			t.Errorf("with a gap of %g m, it chooses %+v", gap, got)
		}
	}
}

func TestARobotThatPeopleHaveHeldEdgesPastThoseBesideItAlone(t *testing.T) {
	beside, ahead := geom.Point{Y: 0.27}, geom.Point{X: 0.35}
	for _, c := range []struct {
		at          geom.Point
		held, moves bool
	}{{beside, false, false}, {beside, true, true}, {ahead, true, false}} {
		s := among(0)
		s.Held, s.People = c.held, []controller.Person{{At: c.at, Centre: c.at.Add(c.at.Unit().Scale(0.25))}}
		if got := choose(t, "p3dx", s, onward).Control; got.Linear > 0 != c.moves || got.Linear > 0.1 {
			t.Errorf("with %+v, it chooses %+v", c, got)
		}
	}
}
