package skills_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/skills"
	"github.com/milou-robot/milou/sim"
)

// simRig is a simulated robot in a box, with a navigator that looks at nothing.
type simRig struct {
	*local.Bus
	*sim.Simulator
	node *skills.Node
	user bus.Port

	command    msgs.Twist
	contact    hardware.Contact
	pose       geom.Pose
	collisions int
}

func (r *simRig) Contact() (hardware.Contact, error) {
	r.contact.Stamp = r.Now()
	return r.contact, nil
}

func newSimRig(t *testing.T, model string, yaw float64) *simRig {
	t.Helper()
	file, err := load.Parse("../../examples/s.yaml", fmt.Appendf(nil, `
site: {bounds: [-6, -6, 6, 6], walls: [[-5, -5, 5, -5], [5, -5, 5, 5], [5, 5, -5, 5], [-5, 5, -5, -5]]}
robots: [{model: %s, start: [0, 0, %g]}]`, model, yaw))
	if err != nil {
		t.Fatal(err)
	}

	r := &simRig{Bus: local.New(zap.NewNop())}
	r.Simulator, r.user = sim.Start(r.Port("sim"), file.Scenario, 1), r.Port("user")
	devices := r.Devices()
	devices.Bumpers = r
	if r.node, err = skills.Start(r.Port("skills"), file.Scenario.Robot.Model, devices); err != nil {
		t.Fatal(err)
	}

	publish := msgs.CommandTopic.Publisher(r.user)
	r.user.Every(msgs.Cycle,
		func() { publish(msgs.TwistStamped{Header: msgs.Header{Stamp: r.Now()}, Twist: r.command}) })
	sim.PoseTopic.Subscribe(r.user, func(m sim.Truth) { r.pose = geom.NewPose(m.Pose.Planar()) })
	sim.EventTopic.Subscribe(r.user, func(msgs.WorldEvent) { r.collisions++ })
	return r
}

// drive returns how far along x the robot goes in a time.
func (r *simRig) drive(linear float64, span time.Duration) float64 {
	from := r.pose.X
	r.command = msgs.PlanarTwist(linear, 0)
	r.RunUntil(r.Now() + span)
	return r.pose.X - from
}

// stays checks that the robot comes to rest whatever it is told, and why.
func (r *simRig) stays(t *testing.T, linear float64, why string) {
	t.Helper()
	r.drive(linear, time.Second)
	moved, status := r.drive(linear, time.Second), r.node.Status()
	if moved != 0 || !strings.Contains(status.Hold+status.Guard, why) {
		t.Errorf("it moved %g m, and its status is %+v; want %q", moved, status, why)
	}
}

func (r *simRig) goes(t *testing.T, linear float64) {
	t.Helper()
	if moved := r.drive(linear, 2*time.Second); moved/linear < 1 {
		t.Errorf("it moved %g m, and its status is %+v", moved, r.node.Status())
	}
}

func TestTheGuardStopsANavigatorThatDrivesAtAWall(t *testing.T) {
	for _, model := range []string{"nomad200", "p3dx", "turtlebot4", "jackal"} {
		for _, yaw := range []float64{0, 0.3} {
			r := newSimRig(t, model, yaw)
			if moved := r.drive(9, 25*time.Second); r.collisions > 0 || moved < 4.4 || r.node.Status().Guard == "" {
				t.Errorf("%s at %g: %d collisions after %.2f m, with %+v", model, yaw, r.collisions, moved,
					r.node.Status())
			}
			r.goes(t, -0.2)
		}
	}
}

func TestTheEmergencyStopHoldsUntilItIsReleased(t *testing.T) {
	r := newSimRig(t, "turtlebot4", 0)
	stop, teleop := msgs.EmergencyStopTopic.Publisher(r.user), msgs.TeleopTopic.Publisher(r.user)
	r.goes(t, 0.2)

	stop(msgs.Bool{Data: true})
	stop(msgs.Bool{})
	r.stays(t, 0.2, "emergency stop")
	teleop(msgs.PlanarTwist(0.2, 0))
	if r.drive(0, 4*time.Second) != 0 {
		t.Error("a teleoperator overrode it")
	}

	msgs.ReleaseService.Client(r.user)(struct{}{}, func(msgs.TriggerResponse) {})
	r.goes(t, 0.2)
}

func TestATeleoperatorTakesOverAndIsGuardedToo(t *testing.T) {
	r, steering := newSimRig(t, "turtlebot4", 0), true
	teleop := msgs.TeleopTopic.Publisher(r.user)
	r.user.Every(msgs.Cycle, func() {
		if steering {
			teleop(msgs.PlanarTwist(-0.3, 0))
		}
	})

	if moved := r.drive(0.3, 30*time.Second); moved > -4.7 || r.collisions > 0 {
		t.Errorf("it moved %g m, with %d collisions", moved, r.collisions)
	}
	steering = false
	r.stays(t, 0.3, "teleoperation")
	r.drive(0.3, time.Second)
	r.goes(t, 0.3)
}

func TestABumpOrAStallBarsOnlyItsDirection(t *testing.T) {
	for why, contact := range map[string]hardware.Contact{"front bumper": {Front: true},
		"stalled": {Stalled: true}} {
		r := newSimRig(t, "turtlebot4", 0)
		r.goes(t, 0.2)

		r.contact = contact
		r.drive(0.2, time.Second)
		r.contact = hardware.Contact{}
		r.stays(t, 0.2, why)
		r.goes(t, -0.2)
	}
}

func TestTheRobotDoesNotDriveWhereASwitchedOffSkillWouldLook(t *testing.T) {
	r := newSimRig(t, "flat/robot.yaml", 0) // its lidar looks ahead, and its sonars behind
	switchOff := msgs.SkillSwitchTopic.Publisher(r.user)
	echoes := 0
	msgs.SonarTopic(0).Subscribe(r.user, func(msgs.Range) { echoes++ })

	switchOff(msgs.SkillSwitch{Off: []string{"sonar"}})
	r.RunUntil(0)
	r.goes(t, 0.2)
	r.stays(t, -0.2, "looks behind")
	if echoes > 1 || !slices.Equal(r.node.Status().Off, []string{"sonar"}) {
		t.Errorf("%d echoes, with %+v", echoes, r.node.Status())
	}

	switchOff(msgs.SkillSwitch{Off: []string{"lidar"}, Lease: 2100 * time.Millisecond})
	r.stays(t, 0.2, "looks ahead")
	r.goes(t, 0.2)
}
