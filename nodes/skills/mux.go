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
	// commandLife is how long the navigator's command is driven. It bridges one lost command.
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

// commandMux decides who commands the wheels, as twist_mux does: the emergency stop, a
// teleoperator, or else the navigator.
type commandMux struct {
	latched  bool              // the emergency stop is engaged
	pressed  bool              // the robot's own stop button is pressed
	command  msgs.TwistStamped // the navigator's latest command
	teleop   msgs.Twist        // the teleoperator's latest command
	teleopAt time.Duration
}

func newCommandMux(port bus.Port) *commandMux {
	m := &commandMux{teleopAt: never}
	msgs.CommandTopic.Subscribe(port, func(command msgs.TwistStamped) { m.command = command })
	msgs.TeleopTopic.Subscribe(port, func(twist msgs.Twist) { m.teleop, m.teleopAt = twist, port.Now() })
	msgs.EmergencyStopTopic.Subscribe(port, func(stop msgs.Bool) { m.latched = m.latched || stop.Data })

	msgs.ReleaseService.Serve(port, func(_ struct{}, reply func(msgs.TriggerResponse)) {
		m.latched = m.pressed
		if m.pressed {
			reply(msgs.TriggerResponse{Message: "the robot's own button is still pressed"})
		} else {
			reply(msgs.TriggerResponse{Success: true, Message: "released"})
		}
	})
	return m
}

func (m *commandMux) teleoperated(now time.Duration) bool { return !stale(now, m.teleopAt, teleopHold) }

// target returns the velocity that is asked for, or why the wheels must stop.
func (m *commandMux) target(now time.Duration) (robot.Motion, error) {
	teleoperated := m.teleoperated(now)
	twist := m.command.Twist
	if teleoperated {
		twist = m.teleop
	}

	switch target := (robot.Motion{Linear: twist.Linear.X, Angular: twist.Angular.Z}); {
	case m.latched:
		return robot.Motion{}, errLatched
	case teleoperated && stale(now, m.teleopAt, teleopLife):
		return robot.Motion{}, errTeleoperated
	case !geom.Finite(target.Linear, target.Angular):
		return robot.Motion{}, errBadCommand
	case !teleoperated && target != robot.Motion{} && stale(now, m.command.Header.Stamp, commandLife):
		return robot.Motion{}, errStaleCommand
	default:
		return target, nil
	}
}
