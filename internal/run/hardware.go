package run

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/device/realtime"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// connecting is how long a robot may take to answer at first. A Pioneer's rate
// is searched for, and an Arduino restarts when its port is opened.
const connecting = 10 * time.Second

// Hardware is the real world, in real time. No one there knows the truth, so the
// robot's belief stands for it.
type Hardware struct {
	// Open opens the robot's devices.
	Open func(now func() time.Duration) (hardware.Devices, error)

	// Pose is where the robot starts.
	Pose geom.Pose

	// Typed has the operator's lines. "go" releases the emergency stop, and any
	// other latches it.
	Typed <-chan string

	port     bus.Port
	lead     func() time.Duration
	answered bool
	hold     string
	velocity msgs.Twist
}

// Start is that of a World.
func (f *Hardware) Start(port bus.Port) (hardware.Devices, error) {
	f.port, f.lead = port, realtime.Pace(port)
	msgs.SkillsStatusTopic.Subscribe(port, func(status msgs.SkillsStatus) { f.hold = status.Hold })
	msgs.OdometryTopic.Subscribe(port, func(m msgs.Odometry) { f.answered, f.velocity = true, m.Twist.Twist })

	publish := sim.PoseTopic.Publisher(port)
	belief := msgs.PlanarPose(f.Pose.X, f.Pose.Y, f.Pose.Yaw)
	publish(sim.Truth{Pose: belief})
	msgs.StatusTopic.Subscribe(port, func(status msgs.NavigatorStatus) {
		publish(sim.Truth{Header: status.Header, Pose: status.Pose})
	})

	stop, release := msgs.EmergencyStopTopic.Publisher(port), msgs.ReleaseService.Client(port)
	port.Every(realtime.Step, func() {
		select {
		case line := <-f.Typed:
			if strings.EqualFold(strings.TrimSpace(line), "go") {
				release(struct{}{}, func(msgs.TriggerResponse) {})
			} else {
				stop(msgs.Bool{Data: true})
			}
		default:
		}
	})
	return f.Open(port.Now)
}

// Lead is that of a World.
func (f *Hardware) Lead() (time.Duration, error) {
	if !f.answered && f.port.Now() > connecting {
		return 0, errors.New("cannot reach the robot: " + f.hold)
	}
	return f.lead(), nil
}

// AtRest is that of a World. A robot that cannot be heard has been told to stop.
func (f *Hardware) AtRest() bool {
	const creeping = 0.02 // m/s and rad/s
	speed := max(math.Abs(f.velocity.Linear.X), math.Abs(f.velocity.Angular.Z))
	return f.answered && (f.hold != "" || speed < creeping)
}
