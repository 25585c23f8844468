package deliberator

import (
	"cmp"
	"math"
	"time"

	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/planning/schedule"
)

// subject is what a meta-level question is about. Any of it may be lacking.
type subject struct {
	mission *mission
	deal    *deal

	// What the mission would earn by itself, and the seconds of work that this takes.
	value, time float64
	possible    bool // on time
}

// weigh returns a mission as a subject.
func (d *Node) weigh(m *mission) subject {
	work := d.world.Work
	defer func() { d.world.Work = work }()

	s := subject{mission: m, time: max(1, m.job.Busy())}
	if alone := d.world.Alone(&m.job); alone != nil {
		s.value, s.time, s.possible = alone.Appraise().Value, 0, true
		for _, stop := range alone.Stops() {
			s.time += stop.Leg.Time + stop.Service
		}
	}
	s.time = max(1, s.time)
	return s
}

// remembered arrivals make the forecast.
const remembered = 24

// forecast is what is expected of the missions to come: more like the last.
type forecast struct {
	arrivals    []arrival
	value, time float64 // their means
}

type arrival struct {
	at          time.Duration
	value, time float64
}

func (f *forecast) note(now time.Duration, s subject) {
	if !s.possible {
		return
	}
	f.arrivals = append(f.arrivals[max(0, len(f.arrivals)+1-remembered):], arrival{now, s.value, s.time})

	f.value, f.time = 0, 0
	for _, a := range f.arrivals {
		f.value, f.time = f.value+a.value/float64(len(f.arrivals)), f.time+a.time/float64(len(f.arrivals))
	}
}

// rate returns the worth that a second of work usually earns.
func (f *forecast) rate() float64 { return cmp.Or(f.value, 1) / cmp.Or(f.time, 1) }

// rivalry returns the chance that a mission which pays at least as well arrives within a span.
func (f *forecast) rivalry(now time.Duration, s subject, span float64) float64 {
	const alike = 0.9

	if len(f.arrivals) < 2 {
		return 0
	}
	rivals := 0.0
	for _, a := range f.arrivals[1:] {
		if a.value/a.time >= alike*s.value/s.time {
			rivals++
		}
	}
	return 1 - math.Exp(-rivals*span/max(1, (now-f.arrivals[0].at).Seconds()))
}

// load returns the seconds until the timetable ends.
func (d *Node) load() float64 {
	end := d.world.Now
	if stops := d.tour.Stops(); len(stops) > 0 {
		end = stops[len(stops)-1].End()
	}
	return max(0, end-inSeconds(d.clock.now()))
}

// feature grades one aspect of the state. docs/meta.md gives the bounds, and keeps to them.
func (d *Node) feature(f meta.Feature, s subject) meta.Level {
	now, forecast := d.clock.now(), &d.meta.forecast
	usual := cmp.Or(forecast.time, s.time, 1)

	switch f {
	case meta.Price:
		return meta.Grade(d.detailedSeconds()/usual, 0.02, 0.3)
	case meta.Utility:
		if forecast.time == 0 {
			return meta.Medium
		}
		return meta.Grade(s.value/s.time/forecast.rate(), 0.9, 2.5)
	case meta.Tightness:
		return d.tightness(s)
	case meta.Fit:
		return d.fit(s)
	case meta.Room:
		return d.room(s)
	case meta.Load:
		return meta.Grade(d.load()/usual, 0.25, 1.25)
	case meta.Slack:
		return meta.Grade(d.tour.Slack()/max(1, d.detailedSeconds()), 1, 3)
	case meta.Prospect:
		return meta.Grade(forecast.rivalry(now, s, d.load()+s.time), 0.4, 0.7)
	case meta.Deviation:
		return d.deviation()
	case meta.Waiting:
		return meta.Grade(d.waiting()/cmp.Or(forecast.value, 1), 0.01, 1.5)
	case meta.Stake:
		return meta.Grade(s.deal.stake(), 0.34, 0.75)
	case meta.Partner:
		if s.deal == nil {
			return meta.Unknown
		}
		if load, known := d.team.Load(s.deal.helper(), now-freshWord); known {
			return meta.Grade(load/usual, 0.25, 1.25)
		}
		return meta.Unknown
	default:
		return meta.Grade(float64(s.deal.tries), 2, 3)
	}
}

// tightness is the share of the time left that a mission needs.
func (d *Node) tightness(s subject) meta.Level {
	if s.mission == nil {
		return meta.Low
	}
	return meta.Grade(s.time/max(1, inSeconds(s.mission.Due)-inSeconds(d.clock.now())), 0.4, 0.6)
}

func (d *Node) fit(s subject) meta.Level {
	switch {
	case !s.possible:
		return meta.Low
	case inSeconds(d.clock.now())+d.load()+s.time <= s.mission.job.Due:
		return meta.High
	default:
		return meta.Medium
	}
}

// room is the one feature that takes some scheduling, so it is looked at only where it could matter.
func (d *Node) room(s subject) meta.Level {
	strategy := d.meta.controller.Strategy
	if d.fit(s) != meta.Medium || d.Control.Unit == 0 || strategy == meta.Deterministic ||
		strategy == meta.Random {
		return meta.Unknown
	}
	if d.tour.Clone().Add(&s.mission.job) {
		return meta.High
	}
	return meta.Low
}

// waiting returns the worth of the missions that have no place, and could still be on time.
func (d *Node) waiting() (worth float64) {
	outsiders := d.tour.Outsiders(d.jobs)
	for _, job := range outsiders[:min(len(outsiders), schedule.Head)] {
		if d.world.Alone(job) != nil {
			worth += job.Worth
		}
	}
	return worth
}
