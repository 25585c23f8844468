// Package monitor watches a B-plan being carried out. It says how satisfied the
// goal is and how adequate the plan, and when to escape or to plan again. It
// knows no sensor, and changes nothing itself.
package monitor

import (
	"math"
	"time"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A robot is stuck if it stays within stuckRadius metres for stuckTime
	// beyond what a half turn takes.
	stuckRadius = 0.15
	stuckTime   = 3 * time.Second

	escapeTime = 2 * time.Second
	maxEscapes = 2 // escapes in a row, with no headway in between

	// headway is the least gain on the route that counts, in metres. A robot that makes none in
	// the time that detourLength metres take is going in circles.
	headway      = 0.5
	detourLength = 15.0

	// A pinch point is believed once it has been in sight for these times. Sonar needs longer,
	// and a look from within closeLook metres, because from afar its cones close every gap.
	lidarPinchTime = time.Second
	sonarPinchTime = 3 * time.Second
	closeLook      = 0.3

	// A robot can swing between two gaps that each seem the wider from the other. It gives both up once every
	// way has looked too tight for probingTime in all, with no headway.
	probingTime = 15 * time.Second
)

// Progress is the progress checker: it watches for a robot that is stuck, circling or blocked on a route.
type Progress struct {
	stuckAfter, circlingAfter, pinchAfter time.Duration
	hasLidar                              bool

	now       time.Duration
	spot      geom.Point // where the robot was at movedAt
	movedAt   time.Duration
	best      float64 // m; the least distance to go so far, reached at gainedAt
	gainedAt  time.Duration
	escapes   int // escapes since the last headway
	escapeEnd time.Duration
	waitedAt  time.Duration // when the robot last waited for people
	pinched   time.Duration // grows while a pinch point is in sight, and shrinks while none is
	probed    time.Duration // for how long there has been a pinch point, since the last headway
}

// NewProgress returns a checker that starts now.
func NewProgress(model *robot.Model, now time.Duration) Progress {
	p := Progress{
		stuckAfter:    stuckTime + seconds(math.Pi/model.Speed.Angular),
		circlingAfter: 4*stuckTime + seconds(detourLength/min(model.Speed.Linear, 0.5)),
		pinchAfter:    sonarPinchTime,
		hasLidar:      model.Lidar != nil,
		now:           now, movedAt: now, gainedAt: now, escapeEnd: now, waitedAt: now - stuckTime,
		best: math.Inf(1),
	}
	if p.hasLidar {
		p.pinchAfter = lidarPinchTime
	}
	return p
}

// Rerouted carries on checking along a new route. A new route makes the robot no less stuck.
func (p *Progress) Rerouted(now time.Duration) {
	p.now, p.best, p.pinched, p.probed = now, math.Inf(1), 0, 0
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// Observe adds one cycle. Pinch is the metres to a pinch point, and is infinite if there is none. Sensed says
// whether the sensors have its obstacle in view.
func (p *Progress) Observe(at geom.Point, toGo, pinch float64, sensed bool) {
	p.now += msgs.Cycle

	if at.Distance(p.spot) > stuckRadius {
		p.spot, p.movedAt = at, p.now
	}
	if toGo < p.best-headway {
		p.best, p.gainedAt, p.escapes, p.probed = toGo, p.now, 0, 0
	}
	if geom.Finite(pinch) && !p.hasLidar && !p.Waiting() {
		p.probed += msgs.Cycle
	}
	if p.now-p.movedAt > p.stuckAfter {
		p.escapes++
		p.escapeEnd = p.now + escapeTime
		p.movedAt = p.escapeEnd
	}

	if geom.Finite(pinch) && (sensed && p.hasLidar || pinch < closeLook) {
		p.pinched += msgs.Cycle
	} else {
		p.pinched = max(0, p.pinched-msgs.Cycle)
	}
}

// Wait counts the last cycle as spent waiting for people, which is not being stuck.
func (p *Progress) Wait() {
	p.waitedAt, p.movedAt = p.now, min(p.movedAt+msgs.Cycle, max(p.now, p.movedAt))
	p.pinched = max(0, p.pinched-msgs.Cycle/2)
}

// Pause adds a cycle that does not count, because the robot is waiting for another.
func (p *Progress) Pause() {
	p.now, p.pinched = p.now+msgs.Cycle, 0
	p.movedAt, p.gainedAt = p.movedAt+msgs.Cycle, p.gainedAt+msgs.Cycle
}

// Await counts the next cycle as spent waiting for someone who stands in the way, which is no blockage yet.
func (p *Progress) Await() {
	p.Wait()
	p.pinched = 0
}

// Excuse has a share of the next cycle not count against the robot, because it is not allowed its pace.
func (p *Progress) Excuse(share float64) {
	excused := time.Duration(share * float64(msgs.Cycle))
	p.movedAt, p.gainedAt = p.movedAt+excused, p.gainedAt+excused
}

// EndEscape notes that a manoeuvre is over. If it did not get the robot out, the next escape begins at once.
func (p *Progress) EndEscape(gotOut bool) {
	p.escapeEnd, p.movedAt = p.now, p.now
	if !gotOut {
		p.movedAt -= p.stuckAfter
	}
}

// Waiting reports whether the robot has lately waited for people.
func (p *Progress) Waiting() bool { return p.now-p.waitedAt < stuckTime }

// Escaping reports whether the robot should be getting out of where it is stuck.
func (p *Progress) Escaping() bool { return p.now < p.escapeEnd }

// Stalled returns how long the robot has stayed in one spot.
func (p *Progress) Stalled() time.Duration { return max(0, p.now-p.movedAt) }

// Delay returns how long it is since the robot made headway.
func (p *Progress) Delay() time.Duration { return p.now - p.gainedAt }

// Passable is the truth that the way ahead is not blocked.
func (p *Progress) Passable() float64 {
	return fuzzy.And(fuzzy.Falling(p.pinched.Seconds(), 0, p.pinchAfter.Seconds()),
		fuzzy.Falling(p.probed.Seconds(), probingTime.Seconds()/2, probingTime.Seconds()))
}

// Advancing is the truth that the robot is making progress. It falls with each escape that
// has brought no headway, and with the time since any headway.
func (p *Progress) Advancing() float64 {
	return fuzzy.And(
		fuzzy.Falling(float64(p.escapes), 0, maxEscapes+1),
		fuzzy.Falling(p.Delay().Seconds(), p.circlingAfter.Seconds()/3, p.circlingAfter.Seconds()))
}
