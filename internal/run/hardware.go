package run

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/device/realtime"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// connectTimeout is how long a robot may take to send its first odometry. A Pioneer's baud rate is
// searched for, and an Arduino restarts when its port is opened.
const connectTimeout = 10 * time.Second

// Hardware is the World of a real robot, in real time. It has no ground truth, so it publishes the
// navigator's pose estimate as the truth.
type Hardware struct {
	// Open opens the robot's devices.
	Open func(now func() time.Duration) (hardware.Devices, error)

	// Pose and Floor are where the robot starts. Floors names the site's floors, if it has any.
	Pose   geom.Pose
	Floor  string
	Floors []string

	// Typed carries the lines that the operator types, as TypedHelp describes them.
	Typed <-chan string

	port     bus.Port
	lead     func() time.Duration
	began    time.Time // when the bus's clock read 0
	answered bool      // odometry has arrived
	hold     string    // why the skills node holds the wheels still, if it does
	velocity msgs.Twist
}

// Start implements World.
func (h *Hardware) Start(port bus.Port) (hardware.Devices, error) {
	h.port, h.began = port, time.Now().Add(-port.Now())
	h.lead = realtime.Pace(port)
	msgs.SkillsStatusTopic.Subscribe(port, func(status msgs.SkillsStatus) { h.hold = status.Hold })
	msgs.OdometryTopic.Subscribe(port, func(m msgs.Odometry) { h.answered, h.velocity = true, m.Twist.Twist })

	publish, placed := sim.PoseTopic.Publisher(port), false
	msgs.StatusTopic.Subscribe(port, func(status msgs.NavigatorStatus) {
		placed = placed || geom.Finite(status.Uncertainty) // until then, the last pose is being checked
		if placed {
			level := max(0, slices.Index(h.Floors, status.Floor))
			publish(sim.Truth{Header: status.Header, Pose: status.Pose}.OnLevel(level))
		}
	})

	obey := newKeyboard(port, h.Pose, h.Floor).obey
	port.Every(realtime.Step, func() {
		select {
		case line := <-h.Typed:
			obey(line)
		default:
		}
	})
	return h.Open(port.Now)
}

// Lead implements World. It returns how far the wall clock is ahead of the bus's clock.
func (h *Hardware) Lead() (time.Duration, error) {
	if !h.answered && h.port.Now() > connectTimeout {
		return 0, errors.New("cannot reach the robot: " + h.hold)
	}
	return h.lead(), nil
}

// until returns how long it is by the wall clock until a time of the bus.
func (h *Hardware) until(at time.Duration) time.Duration { return time.Until(h.began.Add(at)) }

// AtRest implements World. A robot whose wheels are held, as when its link is down, counts as at rest
// because it has been told to stop.
func (h *Hardware) AtRest() bool {
	const restSpeed = 0.02 // m/s and rad/s
	speed := max(math.Abs(h.velocity.Linear.X), math.Abs(h.velocity.Angular.Z))
	return h.answered && (h.hold != "" || speed < restSpeed)
}
