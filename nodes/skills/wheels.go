package skills

import (
	"errors"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/reading"
	"github.com/milou-robot/milou/internal/robot"
	"github.com/milou-robot/milou/msgs"
)

var (
	errStaleOdometry = errors.New("odometry is stale")
	errBadOdometry   = errors.New("odometry is not a number")
)

// wheelSkill publishes odometry, and drives the wheels.
type wheelSkill struct {
	model   *robot.Model
	device  hardware.Wheels
	publish func(msgs.Odometry)
	pilot   *pilot
	guard   *guard

	output robot.Motion
	down   bool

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
		w.publish(reading.Odometry(read))
	}
	return nil
}

// drive moves the wheels one period nearer to the command, as far as the guard
// allows. On any doubt it asks for a stop at once instead. It returns why the
// navigator's command is not driven, if it is not.
func (w *wheelSkill) drive(now time.Duration, doubt error) error {
	w.elapsed, w.drivenAt = min(max(now-w.drivenAt, Period), msgs.Cycle), now
	target, refusal := w.pilot.target(now)
	if w.down || refusal != nil || doubt != nil {
		return errors.Join(refusal, doubt, w.stop())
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
	err := w.device.Drive(hardware.Velocity(velocity))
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
