package skills

import (
	"errors"
	"fmt"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/reading"
	"github.com/milou-robot/milou/internal/robot"
	"github.com/milou-robot/milou/msgs"
)

// commandLife rides through one lost command.
const commandLife = 250 * time.Millisecond

var (
	errStaleOdometry = errors.New("odometry is stale")
	errBadOdometry   = errors.New("odometry is not a number")
	errStaleCommand  = errors.New("the last command is stale")
	errBadCommand    = errors.New("the last command is not a number")
)

// wheelSkill publishes odometry, and drives the wheels.
type wheelSkill struct {
	model   *robot.Model
	device  hardware.Wheels
	publish func(msgs.Odometry)

	odometry hardware.Odometry
	command  msgs.TwistStamped
	output   robot.Motion
	down     bool

	drivenAt time.Duration
	elapsed  time.Duration // since the time before; a coarse /clock makes it longer than the period
}

func newWheelSkill(port bus.Port, model *robot.Model, device hardware.Wheels) *wheelSkill {
	w := &wheelSkill{model: model, device: device, publish: msgs.OdometryTopic.Publisher(port)}
	w.odometry.Stamp, w.drivenAt = never, port.Now()
	msgs.CommandTopic.Subscribe(port, func(command msgs.TwistStamped) { w.command = command })
	return w
}

func (w *wheelSkill) poll(now time.Duration) error {
	read, err := w.device.Odometry()
	switch {
	case err != nil:
		return fmt.Errorf("odometry: %w", err)
	case stale(now, read.Stamp, msgs.ReadingLife):
		return errStaleOdometry
	case !geom.Finite(read.X, read.Y, read.Yaw, read.Velocity.Linear, read.Velocity.Angular):
		return errBadOdometry
	case read.Stamp == w.odometry.Stamp:
		return nil
	}

	w.odometry = read
	w.publish(reading.Odometry(read))
	return nil
}

// drive moves the wheels one period nearer to the command. On any doubt it
// asks for a stop at once instead, and returns the doubt.
func (w *wheelSkill) drive(now time.Duration, doubt error) error {
	w.elapsed, w.drivenAt = min(max(now-w.drivenAt, period), msgs.Cycle), now
	target := robot.Motion{Linear: w.command.Twist.Linear.X, Angular: w.command.Twist.Angular.Z}
	switch {
	case w.down:
		return w.stop()
	case doubt != nil:
		return errors.Join(doubt, w.stop())
	case !geom.Finite(target.Linear, target.Angular):
		return errors.Join(errBadCommand, w.stop())
	case target != robot.Motion{} && stale(now, w.command.Header.Stamp, commandLife):
		return errors.Join(errStaleCommand, w.stop())
	}

	w.output = w.model.Approach(w.output, target, w.elapsed.Seconds())
	if err := w.device.Drive(hardware.Velocity(w.output)); err != nil {
		return errors.Join(fmt.Errorf("wheels: %w", err), w.stop())
	}
	return nil
}

// stop leaves the braking to the base. The output follows the speed that the
// base should have left, so that driving on after a short doubt is no jolt.
func (w *wheelSkill) stop() error {
	w.output = w.model.Approach(w.output, robot.Motion{}, w.elapsed.Seconds())
	if err := w.device.Drive(hardware.Velocity{}); err != nil {
		return fmt.Errorf("stopping the wheels: %w", err)
	}
	return nil
}

func (w *wheelSkill) shutDown() error {
	w.down = true
	return w.stop()
}
