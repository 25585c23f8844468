package localise

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/nodes/navigator/internal/sensortest"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

// TestTranscripts plays the scripts in testdata. The methods of rig describe the commands. Numbers are in
// metres and radians. After an intended change, run it with -rewrite and review the diff.
func TestTranscripts(t *testing.T) {
	model, err := load.Model("nomad200")
	if err != nil {
		t.Fatal(err)
	}
	transcript.Run(t, "testdata", func(*testing.T) transcript.Commands {
		r := &rig{model: model, site: &site.Site{}, world: sensortest.World{Noise: 0.005}}
		return transcript.Commands{
			"map": r.setMap, "unmapped": r.setUnmapped, "start": r.start, "carry": r.carry,
			"odometry": r.odometry, "slip": r.slip, "echo": r.echo, "scan": r.scan,
			"drive": r.drive, "wheels": r.wheels,
			"observe": r.observe, "blame-map": r.blameMap, "search": r.search,
		}
	})
}

// rig is the parts of the localiser, with a true world for them to sense.
type rig struct {
	model  *robot.Model
	site   *site.Site
	mapped raycast.Scene
	world  sensortest.World

	filter *Filter
	kidnap KidnapDetector
}

func poseOf(step transcript.Step) geom.Pose {
	return geom.NewPose(step.Number("x", 0), step.Number("y", 0), step.Number("yaw", 0))
}

// setMap gives the map and the world the walls in its input.
func (r *rig) setMap(step transcript.Step) string {
	var err error
	r.site, err = sensortest.ParseSite(step.Input)
	step.Check(err)
	r.mapped, r.world.Solids = r.site.Solids(), r.site.Solids()
	return ""
}

// setUnmapped makes the world the map's walls, and the unmapped walls in its input.
func (r *rig) setUnmapped(step transcript.Step) string {
	unmapped, err := sensortest.ParseSite(step.Input)
	step.Check(err)
	r.world.Solids = raycast.New(nil, append(unmapped.Walls, r.site.Walls...))
	return ""
}

// start puts the robot and a new filter at x, y and yaw. The flag rough makes that pose a guess.
func (r *rig) start(step transcript.Step) string {
	r.world.Robot = poseOf(step)
	r.filter, r.kidnap = New(&r.mapped, r.world.Robot), NewKidnapDetector()
	if step.Has("rough") {
		r.filter = NewRough(&r.mapped, r.world.Robot)
	}
	return r.estimate()
}

// carry moves the robot to x, y and yaw, and does not tell the filter.
func (r *rig) carry(step transcript.Step) string {
	r.world.Robot = poseOf(step)
	return ""
}

func (r *rig) estimate() string {
	round := func(x float64) float64 { return math.Round(1000*x)/1000 + 0 } // adding 0 turns -0 into 0
	pose := r.filter.Pose()
	return fmt.Sprintf("pose (%.3f, %.3f, %.3f), sigma %.3f m %.3f rad",
		round(pose.X), round(pose.Y), round(pose.Yaw), r.filter.Uncertainty(), r.filter.YawUncertainty())
}

// odometry predicts one counted move: a distance forward, a distance to the left, and a turn.
func (r *rig) odometry(step transcript.Step) string {
	r.filter.Predict(geom.NewPose(step.Number("forward", 0), step.Number("left", 0), step.Number("turn", 0)))
	return r.estimate()
}

// slip allows for a distance forward and a turn that the wheels may have missed.
func (r *rig) slip(step transcript.Step) string {
	r.filter.Slip(step.Number("forward", 0), step.Number("turn", 0))
	return r.estimate()
}

// echo gives the filter a range from a sonar at the robot's centre that looks ahead. The flag compare-only
// forbids a correction.
func (r *rig) echo(step transcript.Step) string {
	reading := r.world.Echo(geom.Pose{})
	reading.Range = float32(step.Number("range", 0))

	before := r.filter.state
	tally := r.filter.Echo(0, r.filter.Pose(), reading, !step.Has("compare-only"))
	if r.filter.state == before {
		return describe(tally) + "; no correction"
	}
	return describe(tally) + "; " + r.estimate()
}

// describe names the kinds of reading in a tally, with their shares to the nearest tenth.
func describe(t Tally) string {
	var shares []string
	all := t.Agree + t.Short + t.Beyond + t.Unseen
	for i, count := range []float64{t.Agree, t.Short, t.Beyond, t.Unseen} {
		if tenths := math.Round(10 * count / all); tenths > 0 {
			kind := []string{"agree", "short", "beyond", "unseen"}[i]
			shares = append(shares, fmt.Sprintf("%.0f%% %s", 10*tenths, kind))
		}
	}
	return strings.Join(shares, ", ")
}

// scan gives the filter a number of scans of the world, one by default, and shows how the last one fits.
// The flag compare-only forbids a correction.
func (r *rig) scan(step transcript.Step) string {
	var tally Tally
	for range int(step.Number("times", 1)) {
		tally = r.filter.Scan(r.filter.Pose(), r.world.Scan(), !step.Has("compare-only"))
	}
	return describe(tally) + "; " + r.world.Error(r.filter.Pose(), 0.01)
}

// drive moves the robot forward, with a scan every 10 cm unless the flag blind is given. The wheels count
// overcount times the true distance, and a false turn of drift rad/m. With jitter, each step also counts
// that false turn, to the left and right by turns.
func (r *rig) drive(step transcript.Step) string {
	const stride = 0.1 // m

	overcount, drift, jitter := step.Number("overcount", 1), step.Number("drift", 0), step.Number("jitter", 0)
	for range int(math.Round(step.Number("forward", 0) / stride)) {
		r.world.Robot = r.world.Robot.Roll(stride, 0)
		r.filter.Predict(geom.Pose{}.Roll(stride*overcount, stride*drift+jitter))
		jitter = -jitter

		switch {
		case step.Has("blind"):
		case len(r.site.Walls) == 0:
			r.filter.MatchLocalMap(geom.Pose{}, geom.Pose{}, r.world.Scan())
		default:
			r.filter.Scan(r.filter.Pose(), r.world.Scan(), true)
		}
	}
	return fmt.Sprintf("%s, sigma %.2f m", r.world.Error(r.filter.Pose(), 0.05), r.filter.Uncertainty())
}

// wheels shows what the filter has learned of the odometry.
func (r *rig) wheels(transcript.Step) string {
	return fmt.Sprintf("distance scale %.2f, noise scale %.0f",
		r.filter.state[distanceScale], r.filter.noiseScale)
}

// observe gives the kidnap detector the same tally for a number of cycles, each with some metres driven. It
// shows each cycle in which the detector's verdict changes, and its confidence at the end.
func (r *rig) observe(step transcript.Step) (out string) {
	tally := Tally{
		Agree: step.Number("agree", 0), Short: step.Number("short", 0),
		Beyond: step.Number("beyond", 0), Unseen: step.Number("unseen", 0),
	}
	last := ""
	for cycle := range int(step.Number("cycles", 1)) {
		r.kidnap.Observe(tally, step.Number("driven", 0))
		if verdict := r.verdict(); verdict != last {
			out += fmt.Sprintf("cycle %d: %s\n", cycle+1, verdict)
			last = verdict
		}
	}
	return out + fmt.Sprintf("confidence %.2f", r.kidnap.Confidence())
}

func (r *rig) verdict() string {
	switch k := &r.kidnap; {
	case k.Refuted():
		return "refuted"
	case k.Alarmed():
		return "alarmed"
	case k.Confirms():
		return "confirmed"
	case k.Unproven():
		return "unproven"
	default:
		return "not confirmed"
	}
}

// blameMap tells the kidnap detector that a search found no better pose. The flag proven says that the
// search confirmed the present one.
func (r *rig) blameMap(step transcript.Step) string {
	r.kidnap.BlameMap(step.Has("proven"))
	return r.verdict()
}

// search relocalises by a scan or, with the flag sonar, by a ring of 16 sonars. A budget limits the steps
// in each cycle, and has the cycles counted.
func (r *rig) search(step transcript.Step) string {
	var snapshot Snapshot
	if !step.Has("sonar") {
		snapshot.Scan(geom.Pose{}, r.world.Scan())
	}
	for !snapshot.Complete() {
		for i, mount := range r.model.Sonar.Mounts {
			snapshot.Echo(i, mount, r.world.Echo(mount))
		}
	}

	c := staticmap.New(r.site, r.model)
	search := NewSearch(&c.Solids, c.SolidClearance, c.Margins.HalfWidth, &snapshot, r.filter.Pose())
	for cycles := 1; ; cycles++ {
		budget := int(step.Number("budget", math.MaxInt32))
		finding, pose, done := search.Work(&budget)
		if !done {
			continue
		}

		out := []string{Here: "here", Elsewhere: "elsewhere", Unproven: "unproven", Lost: "lost"}[finding]
		if finding == Here || finding == Elsewhere {
			out += ", " + r.world.Error(pose, 0.1)
		}
		if step.Has("budget") {
			out += fmt.Sprintf(", in cycle %d", cycles)
		}
		return out
	}
}
