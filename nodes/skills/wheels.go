package skills

import (
	"errors"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/rosmsg/intake"
	"github.com/milou-robot/milou/msgs"
)

var (
	errStaleOdometry = errors.New("odometry is stale")
	errBadOdometry   = errors.New("odometry is not a number")
)

// handoverPeriods is how many periods the wheels are told to stop for, when they are lent
// and when they are taken back. A single command could be lost.
const handoverPeriods = 5

// wheelSkill publishes odometry, and drives the wheels.
type wheelSkill struct {
	model   *robot.Model
	device  hardware.Wheels
	publish func(msgs.Odometry)
	clock   intake.Clock
	mux     *commandMux
	guard   *guard

	output    robot.Motion // the velocity that the wheels should have now
	stopped   bool         // the node has shut down
	everMoved bool         // a stop that is not heard matters

	lent  bool // one of the user's skills has the wheels
	stops int  // how many stop commands the handover has yet to send

	drivenAt time.Duration
	elapsed  time.Duration // between the last two calls of drive; a coarse /clock makes it long
}

func newWheelSkill(port bus.Port, model *robot.Model, device hardware.Wheels) *wheelSkill {
	return &wheelSkill{
		model: model, device: device, publish: msgs.OdometryTopic.Publisher(port),
		mux: newCommandMux(port), guard: newGuard(model, port.Now()), drivenAt: port.Now(),
	}
}

func (w *wheelSkill) poll(now time.Duration) error {
	read, err := w.device.Odometry()
	if err != nil {
		return err
	}

	read.Stamp = w.clock.Take(read.Stamp, now)
	switch {
	case w.clock.Stale(read.Stamp, now):
		return errStaleOdometry
	case !geom.Finite(read.X, read.Y, read.Yaw, read.Velocity.Linear, read.Velocity.Angular):
		return errBadOdometry
	case read.Stamp != w.guard.odometry.Stamp:
		w.guard.odometry = read
		w.guard.response.Observe(now, read.Stamp, robot.Motion(read.Velocity))
		w.publish(rosmsg.Odometry(read))
	}
	return nil
}

// drive moves the wheels one period nearer to the command, as far as the guard allows. If a sensor
// has a fault, it asks for a stop at once instead. It returns why the navigator's command is not
// driven, or nil if it is driven or the wheels are lent.
func (w *wheelSkill) drive(now time.Duration, fault error, lend bool) error {
	w.elapsed = min(max(now-w.drivenAt, period), msgs.Cycle)
	w.drivenAt = now

	lend = lend && !w.stopped && !w.mux.latched && !w.mux.teleoperated(now)
	if lend != w.lent {
		w.lent, w.stops = lend, handoverPeriods
	}
	handingOver := w.stops > 0
	w.stops = max(w.stops-1, 0)

	// A sensor's fault does not end a loan, since a robot may switch its lidar off at its dock.
	target, refusal := w.mux.target(now)
	switch {
	case w.lent && handingOver:
		return w.stop()
	case w.lent:
		return w.lendWheels()
	case w.stopped || refusal != nil || fault != nil:
		return errors.Join(refusal, fault, w.stop())
	case handingOver:
		return errors.Join(w.teleopOverride(now), w.stop())
	}

	dt := w.elapsed.Seconds()
	next := w.model.Approach(w.output, target, dt)
	if w.guard.refuses(now, next) {
		// It may still be safe to turn while braking.
		next = w.model.Approach(w.output, robot.Motion{Angular: target.Angular}, dt)
		if w.guard.refuses(now, next) {
			return errors.Join(w.teleopOverride(now), w.stop())
		}
	}

	if err := w.send(next); err != nil {
		return errors.Join(err, w.stop())
	}
	w.output = next
	return w.teleopOverride(now)
}

// teleopOverride returns errTeleoperated while a teleoperator keeps the navigator out.
func (w *wheelSkill) teleopOverride(now time.Duration) error {
	if w.mux.teleoperated(now) {
		return errTeleoperated
	}
	return nil
}

func (w *wheelSkill) send(velocity robot.Motion) error {
	w.guard.response.Command(w.drivenAt, velocity)
	w.everMoved = w.everMoved || velocity != robot.Motion{}
	return w.checkButton(w.device.Drive(hardware.Velocity(velocity)))
}

// lendWheels lets one of the user's skills drive the wheels for one period.
func (w *wheelSkill) lendWheels() error {
	w.output, w.everMoved = robot.Motion{}, true
	if device, ok := w.device.(hardware.Lendable); ok {
		if err := w.checkButton(device.Lend()); err != nil {
			return errors.Join(err, w.stop())
		}
	}
	return nil
}

// checkButton latches the emergency stop, if a device's error says that its button is pressed.
func (w *wheelSkill) checkButton(err error) error {
	w.mux.pressed = errors.Is(err, hardware.ErrEmergencyStop)
	w.mux.latched = w.mux.latched || w.mux.pressed
	return err
}

// stop leaves the braking to the base. The output follows the speed that the base should have
// left, so that driving on after a brief fault is no jolt.
func (w *wheelSkill) stop() error {
	w.output = w.model.Approach(w.output, robot.Motion{}, w.elapsed.Seconds())
	return w.send(robot.Motion{})
}

func (w *wheelSkill) shutDown() error {
	w.stopped = true
	if err := w.stop(); w.everMoved && !errors.Is(err, hardware.ErrEmergencyStop) {
		return err
	}
	return nil
}
