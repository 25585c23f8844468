package bench

import (
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

const (
	// A shift is over once its missions have ended, and no robot has moved by stirring metres for settleTime.
	settleTime, stirring = 90 * time.Second, 0.3

	// A robot that stands within refugeReach metres of a refuge, which another has taken, is at it.
	refugeReach = 3.5
)

// warden watches the truth of a shift in a building.
type warden struct {
	*premises
	alarms []scenario.Operation // those to come
	robots map[string]*watched
	lifts  map[string]msgs.LiftState
	open   int // missions that have not ended

	over    chan struct{}
	ended   bool
	movedAt time.Duration

	buildingTally
	incidents []string
}

// watched is what the warden knows of a robot.
type watched struct {
	floor    string
	at, spot geom.Point // spot is where it last stirred
	refuge   string     // the one that it says it has reached
	flat     bool

	// While it has an alarm to answer, alarmAt is when that sounded. Drive is the seconds that it needs, from
	// where it then stood or, if it was in a lift, from the floor on which it got out.
	alarmed    bool
	alarmAt    time.Duration
	drive      float64
	driveFloor string
}

func newWarden(p *premises, s *scenario.Scenario) *warden {
	w := &warden{
		premises: p, robots: map[string]*watched{}, lifts: map[string]msgs.LiftState{}, open: len(s.Missions),
		over: make(chan struct{}),
	}
	for _, o := range s.World.Operations {
		if o.Kind == scenario.Mode {
			w.alarms = append(w.alarms, o)
		}
	}
	for _, name := range s.Names() {
		w.robots[name] = &watched{}
	}
	return w
}

func (w *warden) note(at time.Duration, format string, args ...any) {
	w.incidents = append(w.incidents, "after "+text.Span(at)+", "+fmt.Sprintf(format, args...))
}

func (w *warden) see(m local.Message) {
	r := w.robots[m.Space]
	switch body := m.Body.(type) {
	case msgs.LiftState:
		w.lifts[body.Name] = body
	case msgs.WorldEvent:
		if body.Collision {
			w.note(m.Time, "%s: %s", m.Space, body.Text)
		}
	case msgs.Agenda:
		r.refuge = body.Refuge
	case msgs.BatteryState:
		if body.Percentage <= 0 && !r.flat {
			r.flat, w.flat = true, w.flat+1
			w.note(m.Time, "the battery of %s is flat", m.Space)
		}
	case sim.Truth:
		r.floor, r.at = body.Floor(w.Site), geom.NewPose(body.Pose.Planar()).Point
		if r.at.Distance(r.spot) > stirring {
			r.spot, w.movedAt = r.at, m.Time
		}
		w.keepAlarms(m.Time)
		w.judgeEvacuation(m.Space, r, m.Time)
		if !w.ended && w.open == 0 && len(w.alarms) == 0 && m.Time-w.movedAt > settleTime {
			w.ended = true
			close(w.over)
		}
	}
}

func (w *warden) keepAlarms(now time.Duration) {
	if len(w.alarms) == 0 || now < w.alarms[0].At {
		return
	}
	if w.alarms[0].Name == msgs.ModeEvacuate {
		for _, r := range w.robots {
			r.alarmed, r.alarmAt, r.driveFloor, r.drive = true, now, r.floor, w.toRefuge(r.floor, r.at)
		}
	}
	w.alarms = w.alarms[1:]
}

func (w *warden) judgeEvacuation(name string, r *watched, now time.Duration) {
	if !r.alarmed {
		return
	}
	if r.floor != r.driveFloor {
		r.driveFloor, r.drive = r.floor, w.toRefuge(r.floor, r.at)
	}

	beyond := (now - r.alarmAt).Seconds() - r.drive
	arrived := slices.ContainsFunc(w.refuges, func(p site.Place) bool {
		return p.Name == r.refuge && p.Floor == r.floor && p.At.Distance(r.at) < refugeReach
	})
	switch {
	case arrived:
		w.sheltered++
	case beyond > alarmGrace:
		w.note(now, "%s is not at a refuge, but at %s on %s", name, text.Position(r.at.X, r.at.Y), r.floor)
	case len(w.alarms) > 0 && w.alarms[0].Name == msgs.ModeWork || geom.Finite(r.drive):
		return
	default: // the alarm is over, and the robot had no way
		r.alarmed = false
		return
	}
	r.alarmed, w.alarmed, w.worstBeyond = false, w.alarmed+1, max(w.worstBeyond, beyond)
}

// conclude counts what the shift has left.
func (w *warden) conclude(result *run.Result, names []string) {
	end := time.Duration(result.Time * float64(time.Second))
	w.orders, w.achieved = float64(len(result.Missions)), float64(result.Achieved())
	w.contacts, w.deadlocks = float64(result.Collisions), oneIf(!w.ended)
	if !w.ended {
		w.note(end, "the team has not come to rest")
	}
	for _, m := range result.Missions {
		if m.Status == run.Unfinished || m.Status == sim.MissionMissed || m.Aboard != "" {
			w.lost++
			w.note(end, "%s is lost: %s", m.Name, m.Reason)
		}
		w.repeated += oneIf(m.Duplicate != "")
	}
	for _, name := range names {
		if r := w.robots[name]; w.Site.CabinAt(r.floor, r.at) != nil {
			w.inLifts++
			w.note(end, "%s is left in a lift", name)
		}
	}
	for _, name := range w.Site.LiftNames() {
		if holder := w.lifts[name].Holder; holder != "" {
			w.claimed++
			w.note(end, "lift %s is left to %s", name, holder)
		}
	}
}
