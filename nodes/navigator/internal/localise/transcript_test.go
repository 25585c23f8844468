package localise

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/test/sensortest"
)

// TestTranscripts plays the scripts in testdata. The methods of rig describe the commands. Numbers are in
// metres and radians. After an intended change, run it with -rewrite and review the diff.
func TestTranscripts(t *testing.T) {
	model, err := load.Model("nomad200")
	if err != nil {
		t.Fatal(err)
	}
	transcript.Run(t, "testdata", func(*testing.T) transcript.Commands {
		r := &rig{model: model, world: sensortest.World{Noise: 0.005}}
		return transcript.Commands{
			"map": r.setMap, "world": r.setWorld, "start": r.start, "carry": r.carry,
			"odometry": r.odometry, "slip": r.slip, "doubt": r.doubt, "sensors": r.sensors, "wheels": r.wheels,
			"stand": r.stand, "drive": r.drive, "prove": r.prove, "look-alikes": r.lookAlikes,
		}
	})
}

// rig is a belief, with a true world for it to sense.
type rig struct {
	model  *robot.Model
	m      Map
	world  sensortest.World
	belief *Belief
	sonar  bool // the robot has a ring of 16 sonars, and no lidar

	events []string // what has happened during the present command
}

type noChanges struct{}

func (noChanges) Gone(geom.Point) bool  { return false }
func (noChanges) Added(geom.Point) bool { return false }

func poseOf(step transcript.Step) geom.Pose {
	return geom.NewPose(step.Number("x", 0), step.Number("y", 0), step.Number("yaw", 0))
}

// setMap gives the map and the world the walls in its input.
func (r *rig) setMap(step transcript.Step) string {
	s, err := sensortest.ParseSite(step.Input)
	step.Check(err)
	c := staticmap.New(s, r.model)
	r.m, r.world.Solids = Map{&c.Solids, c.Structure, noChanges{}, c.SolidClearance, 0.2}, s.Solids()
	return ""
}

// setWorld replaces the true walls with those in its input, and leaves the map alone.
func (r *rig) setWorld(step transcript.Step) string {
	s, err := sensortest.ParseSite(step.Input)
	step.Check(err)
	r.world.Solids = s.Solids()
	return ""
}

// start puts the robot at x, y and yaw, and tells a new belief so. The flag rough makes that pose a guess,
// and the flag sonar takes sonars for the lidar.
func (r *rig) start(step transcript.Step) string {
	r.world.Robot, r.sonar = poseOf(step), step.Has("sonar")
	r.belief = NewBelief(r.m, r.world.Robot)
	if step.Has("rough") {
		r.belief.Reset(r.world.Robot, 0.2, 0.12)
	}
	return ""
}

// carry moves the robot to x, y and yaw, and does not tell the belief.
func (r *rig) carry(step transcript.Step) string {
	r.world.Robot = poseOf(step)
	return ""
}

func (r *rig) estimate() string {
	round := func(x float64) float64 { return math.Round(1000*x)/1000 + 0 } // adding 0 turns -0 into 0
	f := r.belief.Leader()
	pose := f.Pose()
	return fmt.Sprintf("pose (%.3f, %.3f, %.3f), sigma %.3f m %.3f rad",
		round(pose.X), round(pose.Y), round(pose.Yaw), f.Sigma(), f.YawSigma())
}

// odometry predicts one counted move: a distance forward, a distance to the left, and a turn.
func (r *rig) odometry(step transcript.Step) string {
	r.belief.Predict(geom.NewPose(step.Number("forward", 0), step.Number("left", 0), step.Number("turn", 0)))
	return r.estimate()
}

// slip allows for a distance forward and a turn that the wheels may have missed.
func (r *rig) slip(step transcript.Step) string {
	r.belief.Slip(step.Number("forward", 0), step.Number("turn", 0))
	return r.estimate()
}

// doubt shows the standard deviations of the position along x and y, to the nearest 5 cm.
func (r *rig) doubt(transcript.Step) string {
	along := func(u geom.Point) float64 { return math.Round(20*r.belief.SigmaAlong(u)) / 20 }
	return fmt.Sprintf("x %.2f m, y %.2f m", along(geom.Point{X: 1}), along(geom.Point{Y: 1}))
}

// sensors gives the robot its lidar, or with the flag sonar its sonars alone.
func (r *rig) sensors(step transcript.Step) string {
	r.sonar = step.Has("sonar")
	return ""
}

// wheels shows what the filter has learned of the odometry.
func (r *rig) wheels(transcript.Step) string {
	f := r.belief.Leader()
	return fmt.Sprintf("distance scale %.2f, noise scale %.0f", f.state[distanceScale], f.noiseScale)
}

// cycle gives the belief the readings of one control cycle, and notes what comes of them.
func (r *rig) cycle() {
	b := r.belief
	if r.sonar {
		for i, mount := range r.model.Sonar.Mounts {
			b.Echo(i, mount, r.world.Echo(mount), true)
		}
	} else {
		b.Scan(geom.Pose{}, r.world.Scan(), true)
	}

	checking, lost := b.Checking(), b.Lost()
	switched := b.Check(new(60_000))
	for i, happened := range []bool{b.Checking() && !checking, switched, b.Lost() && !lost, lost && !b.Lost()} {
		event := []string{"alarm", "another pose leads", "lost", "found"}[i]
		if happened && (len(r.events) == 0 || r.events[len(r.events)-1] != event) {
			r.events = append(r.events, event)
		}
	}
}

// report lists the events of a command, and then what is believed.
func (r *rig) report() string {
	b, lines := r.belief, r.events
	r.events = nil
	switch {
	case b.Lost():
		lines = append(lines, "no pose")
	case b.Ambiguous():
		lines = append(lines, "more than one pose")
	default:
		sigma, _ := b.Uncertainty()
		lines = append(lines, fmt.Sprintf("%s, uncertainty %.2f m", r.world.Error(b.Pose(), 0.05), sigma))
	}
	return strings.Join(lines, "\n")
}

// stand lets a time pass, one second by default.
func (r *rig) stand(step transcript.Step) string {
	for range step.Duration("for", 10*msgs.Cycle) / msgs.Cycle {
		r.cycle()
	}
	return r.report()
}

// drive has the wheels count a way forward, at 0.5 m/s. They count overcount times the true distance, and a
// false turn of drift rad/m. With jitter, each step also counts that false turn, to the left and right by
// turns. The flag spin keeps the robot where it is, and the flag blind switches its sensors off.
func (r *rig) drive(step transcript.Step) string {
	const stride = 0.05 // m

	overcount, drift, jitter := step.Number("overcount", 1), step.Number("drift", 0), step.Number("jitter", 0)
	for range int(math.Round(step.Number("forward", 0) / stride)) {
		if !step.Has("spin") {
			r.world.Robot = r.world.Robot.Roll(stride, 0)
		}
		r.belief.Predict(geom.Pose{}.Roll(stride*overcount, stride*drift+jitter))
		jitter = -jitter
		if !step.Has("blind") {
			r.cycle()
		}
		for r.belief.Checking() {
			r.cycle()
		}
	}
	return r.report()
}

// prove asks whether an arrival could be claimed.
func (r *rig) prove(transcript.Step) string {
	proof := r.belief.Prove()
	for ; proof == Pending && !r.belief.Lost(); proof = r.belief.Prove() {
		r.cycle()
	}
	return []string{"pending", "proven", "ambiguous", "unsupported", "contradicted"}[proof]
}

// lookAlikes lists, to the nearest metre, the points from which the map looks as it does from x and y.
func (r *rig) lookAlikes(step transcript.Step) (out string) {
	for _, p := range NewViewer(&r.m, r.model).LookAlikes(poseOf(step).Point) {
		out += fmt.Sprintf("(%.0f, %.0f)\n", p.X, p.Y)
	}
	return out
}
