package travel

import (
	"cmp"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
)

// Leg returns what is expected of a journey that starts at a time, in seconds
// on the deliberator's clock.
func (t *Table) Leg(from, to int, at float64) schedule.Leg {
	leg, _ := t.expect(from, to, at)
	return leg
}

// expect is like Leg, and also returns how long the journey waits for a door's opening hours.
func (t *Table) expect(from, to int, at float64) (_ schedule.Leg, wait float64) {
	if from == Robot && to == t.at {
		return schedule.Leg{}, 0
	}

	l, pace := t.lookUp(from, to), t.pace.mean
	if l != nil && l.pace.count > 0 {
		pace = (pace + l.pace.count*l.pace.mean) / (1 + l.pace.count)
	}
	return t.withinHours(l, t.atAnyHour(l, from, to, at, pace), at, pace)
}

// atAnyHour returns a journey as if no door kept opening hours. The leg may be nil.
func (t *Table) atAnyHour(l *leg, from, to int, at, pace float64) schedule.Leg {
	obstructed := l != nil && l.Obstruction != "" && !t.Unobstructed
	switch {
	case t.Optimistic && from == Robot && to == t.destination:
		return t.bestCase(t.way, to)
	case t.Optimistic && l != nil && l.Direct.Possible:
		return t.bestCase(l.Direct, to)
	case from == Robot && to == t.destination && !obstructed:
		return timed(t.way, pace*t.slowdown)
	case l == nil || !l.Direct.Possible: // the navigator may yet find a way, or will say why not
		return schedule.Leg{Time: t.straight(from, to) * t.secondsPerMetre.mean * pace}
	case obstructed:
		return t.expectObstructed(l, to, at, pace)
	default:
		return timed(l.Direct, pace)
	}
}

// bestCase returns a journey that goes as well as it can, and stops at the edge of its place.
func (t *Table) bestCase(way msgs.WaySummary, to int) schedule.Leg {
	time := bestCaseShare * min(t.pace.mean, 1) * way.Time
	if way.Distance > 0 {
		time = min(time, max(0, way.Distance-t.places[to].Radius)/t.speed)
	}
	return schedule.Leg{Time: time}
}

func timed(way msgs.WaySummary, pace float64) schedule.Leg {
	if way.Goodness == 1 {
		return schedule.Leg{Time: pace * way.Time}
	}
	return schedule.Leg{Time: pace * way.Time, Penalty: pace * (way.Cost() - way.Time)}
}

// expectObstructed returns a journey on which something was seen shut. The obstruction may have opened by the
// time the robot gets there; if not, the robot takes the detour, or else waits. The longer a goal has been
// unreachable, the longer that wait is expected to be.
func (t *Table) expectObstructed(l *leg, to int, at, pace float64) schedule.Leg {
	direct := timed(l.Direct, pace)
	otherwise := direct
	if l.Detour.Possible {
		otherwise = timed(l.Detour, pace)
	} else {
		otherwise.Wait = staysShut(l.LegEstimate) + t.places[to].blockedFor.Seconds()
		otherwise.Time += otherwise.Wait
	}

	shut := StillShut(l.LegEstimate, at)
	return schedule.Leg{
		Time:    direct.Time + shut*(otherwise.Time-direct.Time),
		Penalty: direct.Penalty + shut*(otherwise.Penalty-direct.Penalty),
		Wait:    shut * otherwise.Wait,
		Varies:  true,
	}
}

// StillShut returns the chance that a journey which starts at a time finds its obstruction there.
func StillShut(way msgs.LegEstimate, at float64) float64 {
	if way.Obstruction == "" {
		return 0
	}
	return msgs.StillShut(clock.Duration(min(at+way.TimeToReach-way.SeenAt.Seconds(), 1e6)), staysShut(way))
}

func staysShut(way msgs.LegEstimate) float64 {
	return cmp.Or(way.StaysShut, msgs.MeanReopening.Seconds())
}
