package skills

import (
	"errors"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/msgs"
)

var (
	errStaleOdometry = errors.New("odometry is stale")
	errBadOdometry   = errors.New("odometry is not a number")
)

// handover is how many periods the wheels are told to stop for, when they are lent
// and when they are taken back. A single command could be lost.
const handover = 5

// wheelSkill publishes odometry, and drives the wheels.
type wheelSkill struct {
	model   *robot.Model
	device  hardware.Wheels
	publish func(msgs.Odometry)
	pilot   *pilot
	guard   *guard

	output robot.Motion
	down   bool

	lent  bool
	stops int // that the handover has yet to send

	drivenAt time.Duration
	elapsed  time.Duration // since the time before; a coarse /clock makes it longer than the period
}

func newWheelSkill(port bus.Port, model *robot.Model, device hardware.Wheels) *wheelSkill {
	return &wheelSkill{
		model: model, device: device, publish: msgs.OdometryTopic.Publisher(port),
		pilot: newPilot(port), guard: newGuard(model), drivenAt: port.Now(),
	}
}

func (w *wheelSkill) poll(now time.Duration) error {
	read, err := w.device.Odometry()
	switch {
	case err != nil:
		return err
	case stale(now, read.Stamp, msgs.ReadingLife):
		return errStaleOdometry
	case !geom.Finite(read.X, read.Y, read.Yaw, read.Velocity.Linear, read.Velocity.Angular):
		return errBadOdometry
	case read.Stamp != w.guard.odometry.Stamp:
		w.guard.odometry = read
		w.publish(rosmsg.Odometry(read))
	}
	return nil
}

// drive moves the wheels one period nearer to the command, as far as the guard
// allows. On any doubt it asks for a stop at once instead. It returns why the
// navigator's command is not driven, if it is not, unless the wheels are lent.
func (w *wheelSkill) drive(now time.Duration, doubt error, lend bool) error {
	w.elapsed, w.drivenAt = min(max(now-w.drivenAt, period), msgs.Cycle), now
	if lend = lend && !w.down && !w.pilot.latched && !w.pilot.teleoperated(now); lend != w.lent {
		w.lent, w.stops = lend, handover
	}
	handingOver := w.stops > 0
	w.stops = max(w.stops-1, 0)

	// A doubt does not end a loan, since a robot may switch its lidar off at its dock.
	target, refusal := w.pilot.target(now)
	switch {
	case w.lent && handingOver:
		return w.stop()
	case w.lent:
		return w.leave()
	case w.down || refusal != nil || doubt != nil:
		return errors.Join(refusal, doubt, w.stop())
	case handingOver:
		return errors.Join(w.overruled(now), w.stop())
	}

	dt := w.elapsed.Seconds()
	next := w.model.Approach(w.output, target, dt)
	if w.guard.refuses(now, next) {
		// It may still be safe to turn while braking.
		if next = w.model.Approach(w.output, robot.Motion{Angular: target.Angular}, dt); w.guard.refuses(now,
			next) {
			return errors.Join(w.overruled(now), w.stop())
		}
	}

	if err := w.send(next); err != nil {
		return errors.Join(err, w.stop())
	}
	w.output = next
	return w.overruled(now)
}

func (w *wheelSkill) overruled(now time.Duration) error {
	if w.pilot.teleoperated(now) {
		return errTeleoperated
	}
	return nil
}

func (w *wheelSkill) send(velocity robot.Motion) error {
	return w.heed(w.device.Drive(hardware.Velocity(velocity)))
}

// leave lets another drive the wheels for one period.
func (w *wheelSkill) leave() error {
	w.output = robot.Motion{}
	if device, ok := w.device.(hardware.Lendable); ok {
		if err := w.heed(device.Lend()); err != nil {
			return errors.Join(err, w.stop())
		}
	}
	return nil
}

// heed latches the emergency stop, if a device's error says that its button is pressed.
func (w *wheelSkill) heed(err error) error {
	w.pilot.pressed = errors.Is(err, hardware.ErrEmergencyStop)
	w.pilot.latched = w.pilot.latched || w.pilot.pressed
	return err
}

// stop leaves the braking to the base. The output follows the speed that the
// base should have left, so that driving on after a short doubt is no jolt.
func (w *wheelSkill) stop() error {
	w.output = w.model.Approach(w.output, robot.Motion{}, w.elapsed.Seconds())
	return w.send(robot.Motion{})
}

func (w *wheelSkill) shutDown() error {
	w.down = true
	if err := w.stop(); !errors.Is(err, hardware.ErrEmergencyStop) {
		return err
	}
	return nil
}
