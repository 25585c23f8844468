// Package robots watches a team's robots on the bus. It keeps what each last said, and tells of stops,
// silences, waits and trouble as events. It sends no message, and takes no lock on the bus's goroutine.
package robots

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/milou-robot/milou/bus"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg/intake"
	"github.com/milou-robot/milou/msgs"
)

// silentAfter is how long a navigator may say nothing before its robot counts as silent.
const silentAfter = 5 * time.Second

// Watch watches robots. Join must be called on the bus's goroutine, and Robots and Now on any.
type Watch struct {
	Site func() *site.Site

	// Note is given each event on the bus's goroutine, and must not block.
	Note func(v1.Event)

	// Starts is the time of day until a robot has told it. If it is zero, the computer's is taken.
	Starts time.Time

	// OnCycle is called on the bus's goroutine with each status of the first robot.
	OnCycle func()

	robots []*robot
	shared atomic.Pointer[[]*robot]
	lifts  lifts
	merger merger

	day      msgs.TimeOfDay // the last reading, and when it came by the first port's clock
	dayAt    time.Duration
	millisec atomic.Int64 // the time of day, since 1970; 0 until it has been heard
}

// robot is one robot that is watched.
type robot struct {
	name string

	status  atomic.Pointer[msgs.NavigatorStatus]
	agenda  atomic.Pointer[msgs.Agenda]
	battery atomic.Pointer[float64]
	stopped atomic.Bool
	silent  atomic.Bool
	lasting atomic.Bool // its trouble has been told, and is not over
	learned learned

	// These fields belong to the bus's goroutine.
	heardAt time.Duration
	waits   waits
	trouble trouble
}

// Join begins to watch a robot. The first tells the time of day.
func (w *Watch) Join(name string, port bus.Port) {
	r := &robot{name: name, heardAt: port.Now()}
	w.robots = append(w.robots, r)
	w.shared.Store(new(slices.Clone(w.robots)))
	if len(w.robots) == 1 {
		w.followBuilding(port)
	}

	// Readings are taken as best effort, so that a robot out of reach holds nothing up.
	status, battery := msgs.StatusTopic, msgs.BatteryTopic
	status.Delivery, battery.Delivery = bus.Live, bus.Live
	status.Subscribe(port, func(s msgs.NavigatorStatus) { w.onStatus(r, &s, port.Now()) })
	if w.Site().Reserve != nil {
		var scale intake.Battery
		battery.Subscribe(port, func(b msgs.BatteryState) { r.battery.Store(new(scale.Share(b))) })
	}
	msgs.AgendaTopic.Subscribe(port, func(a msgs.Agenda) { r.agenda.Store(&a) })

	msgs.MapChangesTopic.Subscribe(port, r.learned.take)

	told := false
	msgs.SkillsStatusTopic.Subscribe(port, func(s msgs.SkillsStatus) {
		if r.stopped.Swap(s.EmergencyStop) == s.EmergencyStop && told {
			return
		}
		told = true
		if s.EmergencyStop {
			w.note(r, v1.Event{Type: v1.RobotStopped})
		} else {
			w.note(r, v1.Event{Type: v1.RobotReleased})
		}
	})

	port.Every(time.Second, func() {
		if port.Now()-r.heardAt >= silentAfter && !r.silent.Swap(true) {
			w.note(r, v1.Event{Type: v1.RobotSilent})
		}
	})
}

// followBuilding follows what all robots share: the time of day, and the requests for doors and lifts.
func (w *Watch) followBuilding(port bus.Port) {
	tell := func() {
		if w.day.Seconds > 0 {
			w.millisec.Store(int64(1000*w.day.Seconds) + max(0, port.Now()-w.dayAt).Milliseconds())
		}
	}
	msgs.TimeOfDayTopic.Subscribe(port, func(day msgs.TimeOfDay) {
		w.day, w.dayAt = day, port.Now()
		tell()
	})
	port.Every(msgs.Cycle, tell)

	if !w.Site().HasFacilities() {
		return
	}
	w.lifts.follow(port)
	msgs.AccessTopic.Subscribe(port, func(request msgs.Access) {
		for _, r := range w.robots {
			if r.name == request.Robot {
				w.note(r, r.waits.hear(request, port.Now())...)
			}
		}
	})
}

func (w *Watch) onStatus(r *robot, status *msgs.NavigatorStatus, now time.Duration) {
	if r == w.robots[0] {
		w.OnCycle()
	}
	before, elapsed := r.status.Swap(status), min(now-r.heardAt, time.Second)
	r.heardAt = now
	if r.silent.Swap(false) {
		w.note(r, v1.Event{Type: v1.RobotHeard})
	}
	if before != nil {
		w.note(r, r.waits.follow(before, status, elapsed, now)...)
	}
	w.note(r, r.trouble.follow(w.Site(), status, r.stopped.Load(), now)...)
	r.lasting.Store(r.trouble.told != nil)
}

func (w *Watch) note(r *robot, events ...v1.Event) {
	for _, event := range events {
		event.Robot, event.At = r.name, w.Now()
		w.Note(event)
	}
}

// Now returns the robots' time of day in the site's time zone.
func (w *Watch) Now() time.Time {
	now := calendar.Seconds(cmp.Or(w.Starts, time.Now()))
	if told := w.millisec.Load(); told > 0 {
		now = float64(told) / 1000
	}
	return calendar.Time(now, cmp.Or(w.Site().TimeZone, time.UTC))
}

// Robots returns the robots, in the order of joining.
func (w *Watch) Robots() (all []v1.Robot) {
	for _, r := range *cmp.Or(w.shared.Load(), new([]*robot)) {
		all = append(all, r.describe(w.Site()))
	}
	return all
}

func (r *robot) describe(s *site.Site) v1.Robot {
	d := v1.Robot{Name: r.name, State: v1.Silent, Stopped: r.stopped.Load()}
	if level := r.battery.Load(); level != nil && geom.Finite(*level) {
		d.Battery = new(round(*level))
	}
	if a := r.agenda.Load(); a != nil {
		d.Mission, d.Step, d.Activity = a.Mission, a.Step, a.Activity
	}

	status := r.status.Load()
	if status == nil {
		return d
	}
	if geom.Finite(status.Uncertainty) {
		pose := geom.NewPose(status.Pose.Planar())
		place, _ := s.PlaceAt(status.Floor, pose.Point)
		d.Where, d.Yaw, d.Place, d.Lift = position(status), round(pose.Yaw), place.Name, status.Lift
	}
	if !r.silent.Load() {
		d.State, d.Adequacy = status.State, round(status.Adequacy)
		d.Trouble, d.Cause, d.Remedy = status.Reason, status.Cause, status.Remedy
		d.Lasting = r.lasting.Load() && status.Adequacy < poorAdequacy
	}
	return d
}

func position(status *msgs.NavigatorStatus) *v1.Position {
	x, y, _ := status.Pose.Planar()
	return &v1.Position{Floor: status.Floor, X: round(x), Y: round(y)}
}

// round keeps three decimals. JSON has no infinity, so what is not finite becomes 0.
func round(value float64) float64 {
	if !geom.Finite(value) {
		return 0
	}
	return math.Round(1000*value) / 1000
}
