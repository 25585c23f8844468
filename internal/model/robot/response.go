package robot

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	// The ideal velocity is kept for responseSamples steps of responseStep.
	responseStep    = 20 * time.Millisecond
	responseSamples = 72

	// A drive's delay is up to maxDelaySteps steps. It is taken as defaultDelaySteps until it is measured.
	maxDelaySteps, defaultDelaySteps = 20, 7
)

// Response learns how late a drive obeys, and predicts where the commands that are still on their way
// will take the robot, as a Smith predictor does. It compares the odometry with an ideal drive, which
// obeys at once within the model's limits.
type Response struct {
	model   *Model
	command Motion
	now     time.Duration // the time of the latest ideal velocity

	ideal  [responseSamples]Motion // a ring buffer
	latest int                     // the index of the latest ideal velocity

	misfit [maxDelaySteps + 1]float64 // the recent squared error of each delay
	delay  int                        // steps
}

// NewResponse returns the response of a robot that stands still.
func NewResponse(model *Model, now time.Duration) *Response {
	const priorWeight = 1e-4

	r := &Response{model: model, now: now, delay: defaultDelaySteps}
	for steps := range r.misfit {
		r.misfit[steps] = priorWeight * math.Abs(float64(steps-defaultDelaySteps))
	}
	return r
}

// Delay returns how late the drive obeys, in seconds.
func (r *Response) Delay() float64 { return float64(r.delay) * responseStep.Seconds() }

// Command records the velocity that the drive is asked for from now on.
func (r *Response) Command(now time.Duration, command Motion) {
	r.advance(now)
	r.command = command
}

func (r *Response) advance(now time.Duration) {
	if (now - r.now).Abs() > responseSamples*responseStep {
		r.ideal, r.now = [responseSamples]Motion{}, now // the clock has jumped
	}
	for ; r.now+responseStep/2 <= now; r.now += responseStep {
		next := r.model.Approach(r.ideal[r.latest], r.command, responseStep.Seconds())
		r.latest = (r.latest + 1) % responseSamples
		r.ideal[r.latest] = next
	}
}

// idealAgo returns the ideal velocity of some steps ago.
func (r *Response) idealAgo(steps int) Motion {
	return r.ideal[(r.latest+responseSamples-min(steps, responseSamples-1))%responseSamples]
}

// age returns how many steps ago a stamp was.
func (r *Response) age(stamp time.Duration) int {
	return int(min(max(r.now-stamp+responseStep/2, 0)/responseStep, responseSamples))
}

// Observe takes in the velocity that the odometry measured at a time.
func (r *Response) Observe(now, stamp time.Duration, measured Motion) {
	const (
		kept     = 0.995 // the share of the misfit that one observation leaves
		maxError = 0.2   // s of full acceleration; more has another cause, such as a held wheel
	)

	r.advance(now)
	age, limit := r.age(stamp), r.model.Acceleration
	if r.idealAgo(age) == r.idealAgo(age+maxDelaySteps) {
		return // a steady velocity fits every delay
	}
	for steps := range r.misfit {
		ideal := r.idealAgo(age + steps)
		linear := (measured.Linear - ideal.Linear) / limit.Linear
		angular := (measured.Angular - ideal.Angular) / limit.Angular
		r.misfit[steps] = kept*r.misfit[steps] + min(linear*linear+angular*angular, maxError*maxError)
	}
	for steps, misfit := range r.misfit {
		if misfit < r.misfit[r.delay] {
			r.delay = steps
		}
	}
}

// Ahead returns how the robot moves from the stamp of a measured velocity until a command that is given
// now begins to act, and its velocity then.
func (r *Response) Ahead(now, stamp time.Duration, measured Motion) (move geom.Pose, velocity Motion) {
	r.advance(now)
	steps, dt := r.age(stamp)+r.delay, responseStep.Seconds()

	// The velocity changes as the ideal one does, but never away from that.
	first := r.idealAgo(steps)
	follow := func(measured, first, ideal float64) float64 {
		return geom.Clamp(measured+ideal-first, min(measured, ideal), max(measured, ideal))
	}

	velocity = measured
	for ago := steps - 1; ago >= 0; ago-- {
		ideal := r.idealAgo(ago)
		next := Motion{
			follow(measured.Linear, first.Linear, ideal.Linear),
			follow(measured.Angular, first.Angular, ideal.Angular),
		}
		if next != (Motion{}) || velocity != next {
			move = move.Roll((velocity.Linear+next.Linear)/2*dt, (velocity.Angular+next.Angular)/2*dt)
		}
		velocity = next
	}
	return move, velocity
}
