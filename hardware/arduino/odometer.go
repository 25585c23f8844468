package arduino

import (
	"math"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
)

// smoothing is the time over which the velocity is averaged. The stamps are too
// coarse to take it from one step.
const smoothing = 60 * time.Millisecond

// odometer adds up the encoders' counts into a pose that never jumps.
type odometer struct {
	metresPerTick, separation float64
	maxSpeed                  hardware.Velocity

	last     *count // the last count that was accepted
	rejected *count // the latest count, if it was rejected as implausible
	odometry hardware.Odometry
}

type count struct {
	at    time.Duration
	ticks [2]int32
}

// count takes in the encoders' counts, and returns how far the robot has driven. A count that the
// wheels cannot have reached is a corrupt reply, unless the next count confirms it: then the board
// was reset, and counting goes on from there.
func (o *odometer) count(now time.Duration, ticks [2]int32) (distance float64, warning string) {
	const reset = "the board was reset, and its counts with it"

	from, next := o.last, &count{now, ticks}
	switch {
	case from == nil:
		from = next
	case now-from.at > maxSilence && o.nearerZero(from, next):
		from, warning = next, reset
	case o.follows(from, next):
	case o.rejected != nil && o.follows(o.rejected, next):
		from, warning = o.rejected, reset
	default:
		o.rejected = next
		return 0, "a corrupt count from the board was dropped; check the cable"
	}
	o.last, o.rejected = next, nil

	left, right := o.travel(from, next)
	distance, turn := (left+right)/2, (right-left)/o.separation
	pose := geom.NewPose(o.odometry.X, o.odometry.Y, o.odometry.Yaw).Roll(distance, turn)

	var v hardware.Velocity
	if span := next.at - from.at; span > 0 && span <= maxSilence {
		v = o.odometry.Velocity
		memory, over := smoothing.Seconds(), (smoothing + span).Seconds()
		v.Linear, v.Angular = (v.Linear*memory+distance)/over, (v.Angular*memory+turn)/over
	}
	o.odometry = hardware.Odometry{Stamp: now, X: pose.X, Y: pose.Y, Yaw: pose.Yaw, Velocity: v}
	return distance, warning
}

// travel returns how far each wheel has rolled between two counts, in metres. The counts wrap
// round as an int32 does.
func (o *odometer) travel(from, to *count) (left, right float64) {
	left, right = float64(to.ticks[0]-from.ticks[0]), float64(to.ticks[1]-from.ticks[1])
	return left * o.metresPerTick, right * o.metresPerTick
}

// nearerZero reports whether the next count is nearer to zero than to the last count. That is the
// sign of a board that has just restarted, whose wheels may have coasted a little.
func (o *odometer) nearerZero(last, next *count) bool {
	const coasting = 0.1 // m

	left, right := o.travel(&count{}, next)
	sinceLeft, sinceRight := o.travel(last, next)
	return math.Hypot(left, right) < min(coasting, math.Hypot(sinceLeft, sinceRight))
}

// follows reports whether the wheels can have turned from one count to the other.
func (o *odometer) follows(from, to *count) bool {
	const (
		slack        = 1.5                     // for a speed loop that overshoots
		maxUnwatched = 2500 * time.Millisecond // the firmware's watchdog, and braking
		stampError   = 40 * time.Millisecond   // how inexact the time of a count is
	)
	left, right := o.travel(from, to)
	fastest := slack * (o.maxSpeed.Linear + o.maxSpeed.Angular*o.separation/2)
	return max(math.Abs(left), math.Abs(right)) <= fastest*min(to.at-from.at+stampError, maxUnwatched).Seconds()
}
