package monitor_test

import (
	"math"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
)

var model = &robot.Model{Speed: robot.Motion{Linear: 0.5, Angular: 1}}

// watch feeds a monitor until it calls the plan hopeless, or a minute is up.
func watch(
	cycle func(t float64) (geom.Point, float64, float64),
) (escapes int, hopeless time.Duration) {
	p := monitor.NewProgress(model, 0)
	for now := msgs.Cycle; now < time.Minute; now += msgs.Cycle {
		escaping := p.Escaping()
		at, toGo, pinch := cycle(now.Seconds())
		p.Observe(at, toGo, pinch, true)

		if p.Advancing() == 0 || p.Passable() == 0 {
			return escapes, now.Round(time.Second)
		}
		if p.Escaping() && !escaping {
			escapes++
		}
	}
	return escapes, 0
}

func TestTheMonitorKnowsWhenAPlanIsHopeless(t *testing.T) {
	for name, c := range map[string]struct {
		cycle    func(float64) (geom.Point, float64, float64)
		escapes  int
		hopeless time.Duration
	}{
		"getting on": {func(t float64) (geom.Point, float64, float64) {
			return geom.Point{X: t / 5}, 100 - t/5, 2 // far off, for sonar
		}, 0, 0},
		"standing still": {func(float64) (geom.Point, float64, float64) {
			return geom.Point{}, 5, math.Inf(1)
		}, 2, 23 * time.Second},
		"going in circles": {func(t float64) (geom.Point, float64, float64) {
			return geom.Direction(t / 2), 5, math.Inf(1)
		}, 0, 42 * time.Second},
		"up against a pinch": {func(float64) (geom.Point, float64, float64) {
			return geom.Point{}, 5, 0.1
		}, 0, 3 * time.Second},
	} {
		if escapes, hopeless := watch(c.cycle); escapes != c.escapes || hopeless != c.hopeless {
			t.Errorf("%s: %d escapes, and hopeless at %v", name, escapes, hopeless)
		}
	}
}

func TestArrivalIsWellInsideTheRadiusUnlessTheRobotCanGetNoNearer(t *testing.T) {
	goal := planner.Goal{Place: msgs.Place{Radius: 1}}
	for _, c := range []struct {
		distance, uncertainty float64
		stalled               time.Duration
		want                  bool
	}{
		{0.7, 0.01, 0, true}, {0.9, 0.01, 0, false}, {0.7, 0.2, 0, false},
		{0.9, 0.01, time.Minute, true}, {0.99, 0.01, time.Minute, false},
	} {
		if monitor.Arrived(goal, c.distance, c.uncertainty, c.stalled) != c.want {
			t.Errorf("not so: %+v", c)
		}
	}
}

func TestAdequacyIsItsWeakestPartAndGivesThatPartsReason(t *testing.T) {
	narrow, shut := monitor.Full.And(0.4, monitor.Pinched), monitor.Full.And(0.6, monitor.Stuck)
	for conflict, want := range map[monitor.Conflict]monitor.Degree{
		0.1: narrow, 0.75: {Truth: 0.25, Trouble: monitor.Disagree},
	} {
		var status msgs.NavigatorStatus
		monitor.Assess(&status, narrow, shut, conflict)
		if status.Adequacy != want.Truth ||
			status.Reason != want.Reason || status.Cause != want.Cause || status.Remedy != want.Remedy {
			t.Errorf("with conflict %g: %+v", conflict, status)
		}
	}
}
