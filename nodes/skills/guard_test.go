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

// yard is a simulated robot in a box, with a navigator that looks at nothing.
type yard struct {
	*local.Bus
	*sim.Simulator
	node *skills.Node
	user bus.Port

	command    msgs.Twist
	felt       hardware.Contact
	pose       geom.Pose
	collisions int
}

func (y *yard) Contact() (hardware.Contact, error) {
	y.felt.Stamp = y.Now()
	return y.felt, nil
}

func newYard(t *testing.T, model string, yaw float64) *yard {
	t.Helper()
	file, err := load.Parse("../../examples/s.yaml", fmt.Appendf(nil, `
site: {bounds: [-6, -6, 6, 6], walls: [[-5, -5, 5, -5], [5, -5, 5, 5], [5, 5, -5, 5], [-5, 5, -5, -5]]}
robots: [{model: %s, start: [0, 0, %g]}]`, model, yaw))
	if err != nil {
		t.Fatal(err)
	}

	y := &yard{Bus: local.New(zap.NewNop())}
	y.Simulator, y.user = sim.Start(y.Port("sim"), file.Scenario, 1), y.Port("user")
	devices := y.Devices()
	devices.Bumpers = y
	if y.node, err = skills.Start(y.Port("skills"), file.Scenario.Robot.Model, devices); err != nil {
		t.Fatal(err)
	}

	publish := msgs.CommandTopic.Publisher(y.user)
	y.user.Every(msgs.Cycle,
		func() { publish(msgs.TwistStamped{Header: msgs.Header{Stamp: y.Now()}, Twist: y.command}) })
	sim.PoseTopic.Subscribe(y.user, func(m sim.Truth) { y.pose = geom.NewPose(m.Pose.Planar()) })
	sim.EventTopic.Subscribe(y.user, func(msgs.WorldEvent) { y.collisions++ })
	return y
}

// drive returns how far along x the robot goes in a time.
func (y *yard) drive(linear float64, span time.Duration) float64 {
	from := y.pose.X
	y.command = msgs.PlanarTwist(linear, 0)
	y.RunUntil(y.Now() + span)
	return y.pose.X - from
}

// stays checks that the robot comes to rest whatever it is told, and why.
func (y *yard) stays(t *testing.T, linear float64, why string) {
	t.Helper()
	y.drive(linear, time.Second)
	moved, status := y.drive(linear, time.Second), y.node.Status()
	if moved != 0 || !strings.Contains(status.Hold+status.Guard, why) {
		t.Errorf("it moved %g m, and its status is %+v; want %q", moved, status, why)
	}
}

func (y *yard) goes(t *testing.T, linear float64) {
	t.Helper()
	if moved := y.drive(linear, 2*time.Second); moved/linear < 1 {
		t.Errorf("it moved %g m, and its status is %+v", moved, y.node.Status())
	}
}

func TestTheGuardStopsANavigatorThatDrivesAtAWall(t *testing.T) {
	for _, model := range []string{"nomad200", "p3dx", "turtlebot4", "jackal"} {
		for _, yaw := range []float64{0, 0.3} {
			y := newYard(t, model, yaw)
			if moved := y.drive(9, 25*time.Second); y.collisions > 0 || moved < 4.4 || y.node.Status().Guard == "" {
				t.Errorf("%s at %g: %d collisions after %.2f m, with %+v", model, yaw, y.collisions, moved,
					y.node.Status())
			}
			y.goes(t, -0.2)
		}
	}
}

func TestTheEmergencyStopHoldsUntilItIsReleased(t *testing.T) {
	y := newYard(t, "turtlebot4", 0)
	stop, teleop := msgs.EmergencyStopTopic.Publisher(y.user), msgs.TeleopTopic.Publisher(y.user)
	y.goes(t, 0.2)

	stop(msgs.Bool{Data: true})
	stop(msgs.Bool{})
	y.stays(t, 0.2, "emergency stop")
	teleop(msgs.PlanarTwist(0.2, 0))
	if y.drive(0, 4*time.Second) != 0 {
		t.Error("a teleoperator overrode it")
	}

	msgs.ReleaseService.Client(y.user)(struct{}{}, func(msgs.TriggerResponse) {})
	y.goes(t, 0.2)
}

func TestATeleoperatorTakesOverAndIsGuardedToo(t *testing.T) {
	y, steering := newYard(t, "turtlebot4", 0), true
	teleop := msgs.TeleopTopic.Publisher(y.user)
	y.user.Every(msgs.Cycle, func() {
		if steering {
			teleop(msgs.PlanarTwist(-0.3, 0))
		}
	})

	if moved := y.drive(0.3, 30*time.Second); moved > -4.7 || y.collisions > 0 {
		t.Errorf("it moved %g m, with %d collisions", moved, y.collisions)
	}
	steering = false
	y.stays(t, 0.3, "teleoperation")
	y.drive(0.3, time.Second)
	y.goes(t, 0.3)
}

func TestABumpOrAStallBarsOnlyItsDirection(t *testing.T) {
	for why, felt := range map[string]hardware.Contact{"front bumper": {Front: true},
		"stalled": {Stalled: true}} {
		y := newYard(t, "turtlebot4", 0)
		y.goes(t, 0.2)

		y.felt = felt
		y.drive(0.2, time.Second)
		y.felt = hardware.Contact{}
		y.stays(t, 0.2, why)
		y.goes(t, -0.2)
	}
}

func TestTheRobotDoesNotDriveWhereASwitchedOffSkillWouldLook(t *testing.T) {
	y := newYard(t, "flat/robot.yaml", 0) // its lidar looks ahead, and its sonars behind
	switchOff := msgs.SkillSwitchTopic.Publisher(y.user)
	echoes := 0
	msgs.SonarTopic(0).Subscribe(y.user, func(msgs.Range) { echoes++ })

	switchOff(msgs.SkillSwitch{Off: []string{"sonar"}})
	y.RunUntil(0)
	y.goes(t, 0.2)
	y.stays(t, -0.2, "looks behind")
	if echoes > 1 || !slices.Equal(y.node.Status().Off, []string{"sonar"}) {
		t.Errorf("%d echoes, with %+v", echoes, y.node.Status())
	}

	switchOff(msgs.SkillSwitch{Off: []string{"lidar"}, Lease: 2100 * time.Millisecond})
	y.stays(t, 0.2, "looks ahead")
	y.goes(t, 0.2)
}
