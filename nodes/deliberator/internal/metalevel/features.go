package metalevel

import (
	"cmp"

	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// Subject is what a meta-level question is about. The zero value is nothing in particular.
type Subject struct {
	Mission *missions.Mission

	Value  float64 // what the mission would earn by itself
	Time   float64 // the seconds of work that it would take by itself
	OnTime bool    // it would be on time by itself

	Negotiation Negotiation
}

// Negotiation describes the asking of another robot for a part of the subject's mission.
type Negotiation struct {
	Stake float64 // the share of the mission's worth that hangs on the part
	Tries int     // how often the helper has been asked

	HelperLoad  float64 // s of work in the helper's timetable
	HelperHeard bool    // HelperLoad is recent
}

// Weigh returns a mission as a subject.
func (c *Controller) Weigh(m *missions.Mission) Subject {
	value, seconds, onTime := c.Timetable.Alone(m)
	return Subject{Mission: m, Value: value, Time: max(1, seconds), OnTime: onTime}
}

// feature grades one aspect of the state. docs/meta.md gives the bounds between the levels.
func (c *Controller) feature(f meta.Feature, s Subject) meta.Level {
	meanTime := cmp.Or(c.arrivals.meanTime, s.Time, 1)

	switch f {
	case meta.Price:
		return meta.Grade(c.detailedSeconds()/meanTime, 0.02, 0.3)
	case meta.Utility:
		if c.arrivals.meanTime == 0 {
			return meta.Medium
		}
		return meta.Grade(s.Value/s.Time/c.arrivals.rate(), 0.9, 2.5)
	case meta.Tightness:
		return c.tightness(s)
	case meta.Fit:
		return c.fit(s)
	case meta.Room:
		return c.room(s)
	case meta.Load:
		return meta.Grade(c.Timetable.Load()/meanTime, 0.25, 1.25)
	case meta.Slack:
		return meta.Grade(c.Timetable.Slack()/max(1, c.detailedSeconds()), 1, 3)
	case meta.Prospect:
		return meta.Grade(c.arrivals.chanceOfRival(c.Clock.Now(), s, c.Timetable.Load()+s.Time), 0.4, 0.7)
	case meta.Deviation:
		return c.deviation()
	case meta.Waiting:
		return meta.Grade(c.Timetable.WaitingWorth()/cmp.Or(c.arrivals.meanValue, 1), 0.01, 1.5)
	case meta.Stake:
		return meta.Grade(s.Negotiation.Stake, 0.34, 0.75)
	case meta.Partner:
		if !s.Negotiation.HelperHeard {
			return meta.Unknown
		}
		return meta.Grade(s.Negotiation.HelperLoad/meanTime, 0.25, 1.25)
	default:
		return meta.Grade(float64(s.Negotiation.Tries), 2, 3)
	}
}

// tightness grades the share of its time left that a mission needs.
func (c *Controller) tightness(s Subject) meta.Level {
	if s.Mission == nil {
		return meta.Low
	}
	return meta.Grade(s.Time/max(1, clock.Seconds(s.Mission.Due)-c.Clock.Now().Seconds()), 0.4, 0.6)
}

// fit is high if a mission would be on time after all else, and low if it would not be even by itself.
func (c *Controller) fit(s Subject) meta.Level {
	switch {
	case !s.OnTime:
		return meta.Low
	case c.Clock.Now().Seconds()+c.Timetable.Load()+s.Time <= s.Mission.Job.Due:
		return meta.High
	default:
		return meta.Medium
	}
}

// room is the one feature that takes some scheduling, so it is looked at only where it could matter.
func (c *Controller) room(s Subject) meta.Level {
	blind := c.Strategy() == meta.Deterministic || c.Strategy() == meta.Random
	switch {
	case c.fit(s) != meta.Medium || c.Settings.Unit == 0 || blind:
		return meta.Unknown
	case c.Timetable.HasRoomFor(s.Mission):
		return meta.High
	default:
		return meta.Low
	}
}
