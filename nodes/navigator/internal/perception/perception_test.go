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
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/perception"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

var silence = math.Inf(1)

// eye is a robot that stands at the origin, 1.5 m before a door in a wall.
type eye struct {
	*perception.Perception
	chart *staticmap.Chart
	now   time.Duration
}

func newEye(t *testing.T, model string) *eye {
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
	return &eye{Perception: perception.New(c, 0, geom.Pose{}), chart: c}
}

func (e *eye) wait(span time.Duration) {
	for end := e.now + span; e.now < end; {
		e.now += msgs.Cycle
		e.Update(e.now, geom.Pose{}, 0.01)
	}
}

// hear gives one sonar the same reading for so many cycles.
func (e *eye) hear(sonar int, reading float64, cycles int) {
	for range cycles {
		e.Echo(sonar, geom.Pose{}, e.chart.Model.Sonar.Mounts[sonar], msgs.Range{
			Header: msgs.Header{Stamp: e.now}, FieldOfView: 0.436, MinRange: 0.15, MaxRange: 6.5,
			Range: float32(reading),
		})
		e.wait(msgs.Cycle)
	}
}

// scan gives the lidar a few clean scans of the site, with some things added.
func (e *eye) scan(added ...geom.Segment) {
	solids := raycast.New(nil, append(added, e.chart.Site.Walls...))
	hits := make([]raycast.Hit, 360)
	solids.Cast(raycast.Fan{First: -math.Pi, Step: math.Pi / 180, Range: 12}, hits)

	scan := msgs.LaserScan{AngleMin: -math.Pi, AngleIncrement: math.Pi / 180, RangeMin: 0.15, RangeMax: 12}
	for _, hit := range hits {
		scan.Ranges = append(scan.Ranges, float32(hit.Range))
	}
	for range 8 {
		scan.Header.Stamp = e.now
		e.Scan(geom.Pose{}, geom.Pose{}, scan)
		e.wait(msgs.Cycle)
	}
}

func (e *eye) expect(t *testing.T, when string, marks, doorShut bool) {
	t.Helper()
	marked, shut := len(e.AppendUnmapped(nil, e.Extent())) > 0, len(maps.Collect(e.Doors.Shut)) > 0
	if marked != marks || shut != doorShut {
		t.Errorf("%s: marks %v, door shut %v", when, marked, shut)
	}
}

const front, back = 0, 8

func TestOneFalseEchoIsNoObstacleAndTwoEchoesAre(t *testing.T) {
	e := newEye(t, "nomad200")
	e.hear(back, 1, 1)
	e.expect(t, "after one", false, false)
	e.hear(back, 1, 1)
	e.expect(t, "after two", true, false)
}

func TestAReadingAtMaximumRangeOrOfAMappedWallIsNoObstacle(t *testing.T) {
	e := newEye(t, "nomad200")
	e.hear(back, 6.5, 20)
	e.hear(2, 1.56, 20)
	e.expect(t, "after both", false, false)
}

func TestSilenceIsWeakEvidenceOfFreeSpaceAndAnEchoStrong(t *testing.T) {
	e := newEye(t, "nomad200")
	e.hear(back, 1, 10)
	e.hear(back, silence, 5)
	e.expect(t, "after a short silence", true, false)
	e.hear(back, silence, 50)
	e.expect(t, "after a long one", false, false)

	e.hear(back, 1, 10)
	e.hear(back, 4, 5)
	e.expect(t, "after echoes from beyond", false, false)
}

func TestMarksAge(t *testing.T) {
	e := newEye(t, "nomad200")
	e.hear(back, 1, 10)
	e.wait(30 * time.Second)
	e.expect(t, "after half a minute", true, false)
	e.wait(time.Minute)
	e.expect(t, "a minute later", false, false)
}

func TestTooCloseIsKeptUntilTheNextReading(t *testing.T) {
	e := newEye(t, "nomad200")
	e.hear(back, math.Inf(-1), 2)
	e.expect(t, "while too close", true, false)
	if got := e.AppendTooClose(nil); len(got) != 1 || math.Abs(got[0].Yaw) != math.Pi {
		t.Errorf("too close: %v", got)
	}

	if e.hear(back, 3, 1); len(e.AppendTooClose(nil)) != 0 {
		t.Error("it is still too close")
	}
}

func TestSonarSeesADoorShutAndOpen(t *testing.T) {
	e := newEye(t, "nomad200")
	e.hear(front, 1.235, 3)
	e.expect(t, "after echoes from the door", true, true)
	e.hear(front, silence, 2)
	e.expect(t, "after two lost echoes", true, true)
	e.hear(front, 4, 4)
	e.expect(t, "after echoes from beyond it", false, false)
}

func TestLidarTellsAShutDoorFromANarrowedOne(t *testing.T) {
	e := newEye(t, "turtlebot4")
	e.scan(geom.Segment{From: geom.Point{X: 1.5, Y: 0.1}, To: geom.Point{X: 1.5, Y: 0.5}})
	e.expect(t, "with room left", true, false)
	e.scan(e.chart.Site.Doors[0].Segment)
	e.expect(t, "shut", true, true)
	e.scan()
	e.expect(t, "open", false, false)
}

func TestWallSegmentsAreFoundMappedOrNot(t *testing.T) {
	e := newEye(t, "turtlebot4")
	unmapped := geom.Segment{From: geom.Point{X: -2, Y: 0.2}, To: geom.Point{X: 0, Y: 1.2}}
	e.scan(unmapped)

	walls := e.Walls.Find()
	for _, wanted := range [][]geom.Segment{{unmapped}, e.chart.Site.Walls} {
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
