package skills

import (
	"errors"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
)

const (
	// commandLife rides through one lost command of the navigator.
	commandLife = 250 * time.Millisecond

	// A teleoperator's command is driven for teleopLife, and keeps the navigator
	// out for teleopHold, which bridges the pauses between keys.
	teleopLife = 400 * time.Millisecond
	teleopHold = 3 * time.Second
)

var (
	errLatched      = errors.New("the emergency stop is latched")
	errTeleoperated = errors.New("teleoperation has taken over")
	errStaleCommand = errors.New("the last command is stale")
	errBadCommand   = errors.New("the last command is not a number")
)

// pilot decides who commands the wheels: the emergency stop, a teleoperator, or
// else the navigator.
type pilot struct {
	latched  bool
	pressed  bool // the robot's own button
	command  msgs.TwistStamped
	teleop   msgs.Twist
	teleopAt time.Duration
}

func newPilot(port bus.Port) *pilot {
	p := &pilot{teleopAt: never}
	msgs.CommandTopic.Subscribe(port, func(command msgs.TwistStamped) { p.command = command })
	msgs.TeleopTopic.Subscribe(port, func(twist msgs.Twist) { p.teleop, p.teleopAt = twist, port.Now() })
	msgs.EmergencyStopTopic.Subscribe(port, func(stop msgs.Bool) { p.latched = p.latched || stop.Data })

	msgs.ReleaseService.Serve(port, func(_ struct{}, reply func(msgs.TriggerResponse)) {
		if p.latched = p.pressed; p.pressed {
			reply(msgs.TriggerResponse{Message: "the robot's own button is still pressed"})
		} else {
			reply(msgs.TriggerResponse{Success: true, Message: "released"})
		}
	})
	return p
}

func (p *pilot) teleoperated(now time.Duration) bool { return !stale(now, p.teleopAt, teleopHold) }

// target returns the velocity that is asked for, or why the wheels must stop.
func (p *pilot) target(now time.Duration) (robot.Motion, error) {
	twist, teleoperated := p.command.Twist, p.teleoperated(now)
	if teleoperated {
		twist = p.teleop
	}

	switch target := (robot.Motion{Linear: twist.Linear.X, Angular: twist.Angular.Z}); {
	case p.latched:
		return robot.Motion{}, errLatched
	case teleoperated && stale(now, p.teleopAt, teleopLife):
		return robot.Motion{}, errTeleoperated
	case !geom.Finite(target.Linear, target.Angular):
		return robot.Motion{}, errBadCommand
	case !teleoperated && target != robot.Motion{} && stale(now, p.command.Header.Stamp, commandLife):
		return robot.Motion{}, errStaleCommand
	default:
		return target, nil
	}
}
