package navigator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/test/sensortest"
)

// TestLost plays the scripts in testdata/lost. The methods of lostRig describe the commands. Numbers are in
// metres and radians. After an intended change, run it with -rewrite and review the diff.
func TestLost(t *testing.T) {
	transcript.Run(t, "testdata/lost", func(*testing.T) transcript.Commands {
		r := &lostRig{world: sensortest.World{Noise: 0.005}}
		r.site = &site.Site{Bounds: geom.BoxAround(geom.Point{}).Grow(5)}
		return transcript.Commands{
			"map": r.setMap, "world": r.setWorld, "start": r.start, "carry": r.carry,
			"initialpose": r.initialPose, "external-localiser": r.externalLocaliser, "goal": r.goal, "run": r.run,
		}
	})
}

// lostRig is a navigator on perfect wheels, in a world that a script can change behind its back.
type lostRig struct {
	site  *site.Site
	model *robot.Model
	world sensortest.World

	bus      *local.Bus
	logs     *observer.ObservedLogs
	odometry geom.Pose
	command  msgs.Twist
	status   msgs.NavigatorStatus
}

func poseOf(step transcript.Step) geom.Pose {
	return geom.NewPose(step.Number("x", 0), step.Number("y", 0), step.Number("yaw", 0))
}

// setMap gives the map and the world the walls in its input.
func (r *lostRig) setMap(step transcript.Step) string {
	var err error
	r.site, err = sensortest.ParseSite(step.Input)
	step.Check(err)
	r.world.Solids = r.site.Solids()
	return ""
}

// setWorld replaces the true walls with those in its input, and leaves the map alone.
func (r *lostRig) setWorld(step transcript.Step) string {
	truth, err := sensortest.ParseSite(step.Input)
	step.Check(err)
	r.world.Solids = raycast.New(nil, truth.Walls)
	return ""
}

// start runs a navigator for a model of robot, which stands at x, y and yaw and is told so.
func (r *lostRig) start(step transcript.Step) string {
	var err error
	r.model, err = load.Model(step.Text("model"))
	step.Check(err)

	core, logs := observer.New(zap.WarnLevel)
	r.bus, r.logs = local.New(zap.New(core)), logs
	r.world.Robot = poseOf(step)
	navigator.Start(r.bus.Port("navigator"),
		navigator.Config{Atlas: navigator.NewAtlas(r.site, r.model), Start: &r.world.Robot})

	port := r.bus.Port("base")
	msgs.StatusTopic.Subscribe(port, func(m msgs.NavigatorStatus) { r.status = m })
	msgs.CommandTopic.Subscribe(port, func(m msgs.TwistStamped) { r.command = m.Twist })
	return ""
}

// carry kidnaps the robot to x, y and yaw. Its wheels count nothing.
func (r *lostRig) carry(step transcript.Step) string {
	r.world.Robot = poseOf(step)
	return ""
}

// initialPose tells the navigator that the robot is at x, y and yaw.
func (r *lostRig) initialPose(step transcript.Step) string {
	pose := poseOf(step)
	var message msgs.PoseWithCovarianceStamped
	message.Pose.Pose = msgs.PlanarPose(pose.X, pose.Y, pose.Yaw)
	msgs.InitialPoseTopic.Publisher(r.bus.Port("rviz"))(message)
	return ""
}

// externalLocaliser publishes map → odom once, as x, y and yaw, from another node.
func (r *lostRig) externalLocaliser(step transcript.Step) string {
	transform := tf.Transform(msgs.Header{FrameID: msgs.MapFrame}, msgs.OdomFrame, poseOf(step))
	publish := msgs.FramesTopic.Publisher(r.bus.Port("amcl"))
	publish(msgs.TFMessage{Transforms: []msgs.TransformStamped{transform}})
	return ""
}

// goal sends the robot to x and y.
func (r *lostRig) goal(step transcript.Step) string {
	place := msgs.Place{X: step.Number("x", 0), Y: step.Number("y", 0), Radius: 0.3}
	msgs.IntentionTopic.Publisher(r.bus.Port("deliberator"))(msgs.Intention{Goal: place})
	return ""
}

// run runs for a time, one second by default. It shows the first relocalisation and each change of state,
// with any reason that concerns the pose. It ends with the error of the pose.
func (r *lostRig) run(step transcript.Step) string {
	var lines []string
	last := ""
	for range step.Duration("for", time.Second) / msgs.Cycle {
		r.cycle()
		for _, entry := range r.logs.TakeAll() {
			if entry.Message == "relocalised" && !slices.Contains(lines, entry.Message) {
				lines = append(lines, entry.Message)
			}
		}

		state := r.status.State
		if r.status.Cause == msgs.CauseLost || state == msgs.StateHalted {
			state += ": " + r.status.Reason
		}
		if r.status.State == msgs.StateHalted && r.command != (msgs.Twist{}) {
			state += ", AND YET THE WHEELS TURN"
		}
		if state != last && r.status.State != msgs.StatePlanning {
			lines = append(lines, state)
			last = state
		}
	}

	pose := "the pose is " + r.world.Error(geom.NewPose(r.status.Pose.Planar()), 0.1)
	if !geom.Finite(r.status.Uncertainty) {
		pose = fmt.Sprintf("the pose is unknown, and adequacy is %g", r.status.Adequacy)
	} else if max(r.status.Uncertainty, r.status.YawUncertainty) > 0.5 {
		pose = "the pose is in doubt"
	}
	return strings.Join(append(lines, pose), "\n")
}

// cycle moves the robot as it was commanded, publishes its readings, and runs one control cycle.
func (r *lostRig) cycle() {
	dt := msgs.Cycle.Seconds()
	move := geom.Pose{}.Roll(r.command.Linear.X*dt, r.command.Angular.Z*dt)
	r.world.Robot, r.odometry = r.world.Robot.Then(move), r.odometry.Then(move)

	port, header := r.bus.Port("base"), msgs.Header{Stamp: r.bus.Now()}
	odometry := msgs.Odometry{Header: header}
	odometry.Pose.Pose = msgs.PlanarPose(r.odometry.X, r.odometry.Y, r.odometry.Yaw)
	odometry.Twist.Twist = r.command
	msgs.OdometryTopic.Publisher(port)(odometry)

	if r.model.Lidar != nil {
		scan := r.world.Scan()
		scan.Header = header
		msgs.ScanTopic.Publisher(port)(scan)
	}
	for i := range r.model.Sonars() {
		echo := r.world.Echo(r.model.Sonar.Mounts[i])
		echo.Header = header
		msgs.SonarTopic(i).Publisher(port)(echo)
	}
	r.bus.RunUntil(r.bus.Now() + msgs.Cycle)
}
