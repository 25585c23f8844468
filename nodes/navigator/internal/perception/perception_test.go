package perception_test

import (
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/perception"
	"github.com/milou-robot/milou/test/sensortest"
)

var silence = math.Inf(1)

// rig is a robot that stands at the origin, 1.5 m before a door in a wall.
type rig struct {
	*perception.Perception
	costmap *staticmap.Costmap
	now     time.Duration
}

func newRig(t *testing.T, model string) *rig {
	t.Helper()
	file, err := load.Parse("s.yaml", []byte(`
site:
  bounds: [-5, -5, 5, 5]
  walls: [[1.5, -4, 1.5, -0.5], [1.5, 0.5, 1.5, 4]]
  doors: {d: {from: [1.5, -0.5], to: [1.5, 0.5]}}
robots: [{model: `+model+`, start: [0, 0, 0]}]`))
	if err != nil {
		t.Fatal(err)
	}

	c := staticmap.New(file.Scenario.Site, file.Scenario.Robot.Model)
	return &rig{Perception: perception.New(c, 0, geom.Pose{}), costmap: c}
}

func (r *rig) wait(span time.Duration) {
	for end := r.now + span; r.now < end; {
		r.now += msgs.Cycle
		r.Update(r.now, geom.Pose{}, 0.01)
	}
}

// hear gives one sonar the same reading for a number of cycles.
func (r *rig) hear(sonar int, reading float64, cycles int) {
	for range cycles {
		r.Echo(sonar, geom.Pose{}, r.costmap.Model.Sonar.Mounts[sonar], msgs.Range{
			Header: msgs.Header{Stamp: r.now}, FieldOfView: 0.436, MinRange: 0.15, MaxRange: 6.5,
			Range: float32(reading),
		})
		r.wait(msgs.Cycle)
	}
}

// scan gives the lidar a few clean scans of the site, with some things added.
func (r *rig) scan(added ...geom.Segment) {
	world := sensortest.World{Solids: raycast.New(nil, append(added, r.costmap.Site.Walls...))}
	scan := world.Scan()
	for range 8 {
		scan.Header.Stamp = r.now
		r.Scan(0, geom.Pose{}, geom.Pose{}, scan)
		r.wait(msgs.Cycle)
	}
}

func (r *rig) expect(t *testing.T, when string, marks, doorShut bool) {
	t.Helper()
	marked, shut := len(r.AppendUnmapped(nil, r.Extent())) > 0, len(maps.Collect(r.Doors.Shut)) > 0
	if marked != marks || shut != doorShut {
		t.Errorf("%s: marks %v, door shut %v", when, marked, shut)
	}
}

const front, back = 0, 8

func TestOneFalseEchoIsNoObstacleAndTwoEchoesAre(t *testing.T) {
	r := newRig(t, "nomad200")
	r.hear(back, 1, 1)
	r.expect(t, "after one", false, false)
	r.hear(back, 1, 1)
	r.expect(t, "after two", true, false)
}

func TestAReadingAtMaximumRangeOrOfAMappedWallIsNoObstacle(t *testing.T) {
	r := newRig(t, "nomad200")
	r.hear(back, 6.5, 20)
	r.hear(2, 1.56, 20)
	r.expect(t, "after both", false, false)
}

func TestSilenceIsWeakEvidenceOfFreeSpaceAndAnEchoStrong(t *testing.T) {
	r := newRig(t, "nomad200")
	r.hear(back, 1, 10)
	r.hear(back, silence, 5)
	r.expect(t, "after a short silence", true, false)
	r.hear(back, silence, 50)
	r.expect(t, "after a long one", false, false)

	r.hear(back, 1, 10)
	r.hear(back, 4, 5)
	r.expect(t, "after echoes from beyond", false, false)
}

func TestMarksAge(t *testing.T) {
	r := newRig(t, "nomad200")
	r.hear(back, 1, 10)
	r.wait(30 * time.Second)
	r.expect(t, "after half a minute", true, false)
	r.wait(time.Minute)
	r.expect(t, "a minute later", false, false)
}

func TestTooCloseIsKeptUntilTheNextReading(t *testing.T) {
	r := newRig(t, "nomad200")
	r.hear(back, math.Inf(-1), 2)
	r.expect(t, "while too close", true, false)
	if got := r.AppendTooClose(nil); len(got) != 1 || math.Abs(got[0].Yaw) != math.Pi {
		t.Errorf("too close: %v", got)
	}

	r.hear(back, 3, 1)
	if len(r.AppendTooClose(nil)) != 0 {
		t.Error("it is still too close")
	}
}

func TestSonarSeesADoorShutAndOpen(t *testing.T) {
	r := newRig(t, "nomad200")
	r.hear(front, 1.235, 3)
	r.expect(t, "after echoes from the door", true, true)
	r.hear(front, silence, 2)
	r.expect(t, "after two lost echoes", true, true)
	r.hear(front, 4, 4)
	r.expect(t, "after echoes from beyond it", false, false)
}

func TestLidarTellsAShutDoorFromANarrowedOne(t *testing.T) {
	r := newRig(t, "turtlebot4")
	r.scan(geom.Segment{From: geom.Point{X: 1.5, Y: 0.1}, To: geom.Point{X: 1.5, Y: 0.5}})
	r.expect(t, "with room left", true, false)
	r.scan(r.costmap.Site.Doors[0].Segment)
	r.expect(t, "shut", true, true)
	r.scan()
	r.expect(t, "when its rays fail", true, true)
	r.scan(geom.Segment{From: geom.Point{X: 2.5, Y: -9}, To: geom.Point{X: 2.5, Y: 9}})
	r.expect(t, "open, with a wall behind it", true, false)
}

func TestWallSegmentsAreFoundMappedOrNot(t *testing.T) {
	r := newRig(t, "turtlebot4")
	unmapped := geom.Segment{From: geom.Point{X: -2, Y: 0.2}, To: geom.Point{X: 0, Y: 1.2}}
	r.scan(unmapped)

	walls := r.Walls.Find()
	for _, wanted := range [][]geom.Segment{{unmapped}, r.costmap.Site.Walls} {
		liesOnOne := func(wall geom.Segment) bool {
			return slices.ContainsFunc(wanted, func(w geom.Segment) bool {
				return wall.Length() > 1 && max(w.Distance(wall.From), w.Distance(wall.To)) < 0.05
			})
		}
		if !slices.ContainsFunc(walls, liesOnOne) {
			t.Errorf("none of %v is among %v", wanted, walls)
		}
	}
}

func TestWhatIsBesideTheBodyOutlastsAJumpOfThePose(t *testing.T) {
	r := newRig(t, "nomad200")
	r.hear(back, 0.2, 3)
	r.hear(front, 0.8, 3)

	after := perception.New(r.costmap, r.now, geom.NewPose(-3, 2, math.Pi/2))
	after.KeepClose(r.Perception, geom.NewPose(-3, 2, math.Pi/2))
	if got := after.AppendUnmapped(nil, after.Extent()); len(got) != 1 ||
		got[0].Distance(geom.Point{X: -3, Y: 2 - 0.465}) > 0.05 {
		t.Errorf("the obstacles are %v", got)
	}
}
