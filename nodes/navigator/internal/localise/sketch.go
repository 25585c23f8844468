package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A sketch is sketchSide cells across, and takes returns from within sketchReach metres.
	sketchSide  = 256
	sketchReach = 6.0

	// A return is matched with a point up to matchCells off.
	matchCells = 4

	// sketchDrift is the share of the distance driven by which a sketch is taken to be out.
	sketchDrift = 0.01
)

// sketch stands in for a map where there is none. It holds a point for each cell in which a
// scan has ended, and wraps round, so that what the robot has left behind is overwritten.
type sketch struct {
	points [sketchSide * sketchSide]geom.Point
	facets []facet
	last   geom.Pose // of the robot, at the last scan
}

// facet is a return of a scan with the normal of its surface, in the robot's frame.
type facet struct{ at, normal geom.Point }

func (s *sketch) slot(c grid.Cell) *geom.Point {
	return &s.points[c.Y&(sketchSide-1)*sketchSide+c.X&(sketchSide-1)]
}

func (s *sketch) nearest(p geom.Point, cells int) (nearest geom.Point, found bool) {
	centre, least := grid.CellAt(p), math.Pow(float64(cells)*grid.Pitch, 2)
	for y := -cells; y <= cells; y++ {
		for x := -cells; x <= cells; x++ {
			if q := *s.slot(centre.Shift(x, y)); q.Distance2(p) < least && q != (geom.Point{}) {
				nearest, least, found = q, q.Distance2(p), true
			}
		}
	}
	return nearest, found
}

// cut finds the facets of a scan: the middles of runs of returns that are about a cell apart.
func (s *sketch) cut(mount geom.Pose, scan msgs.LaserScan) {
	const longest = 0.35 // m; a longer run spans a gap

	ray, turn := geom.Direction(mount.Yaw+float64(scan.AngleMin)), geom.Direction(float64(scan.AngleIncrement))
	var run [3]geom.Point
	s.facets = s.facets[:0]
	for _, reading := range scan.Ranges {
		end := mount.Add(ray.Scale(float64(reading)))
		if ray = ray.Turn(turn); !(reading >= scan.RangeMin && reading < min(scan.RangeMax, sketchReach)) ||
			end.Distance(run[2]) < 0.8*grid.Pitch {
			continue
		}
		if run = [3]geom.Point{run[1], run[2], end}; run[0].Distance(run[1])+run[1].Distance(run[2]) < longest {
			s.facets = append(s.facets, facet{run[1], run[2].Sub(run[0]).Unit().Left()})
		}
	}
}

// Track takes in a scan from a mount where there is no map, and corrects the pose by the scans
// before it. The robot is ahead by some move of the filter's pose. Wheels that skid would
// otherwise have it metres out within one room.
func (f *Filter) Track(ahead, mount geom.Pose, scan msgs.LaserScan) {
	const (
		passes     = 3
		skid, slip = 0.3, 0.1 // of a turn, and of a distance
		fewest     = 10       // facets
	)

	if f.sketch == nil {
		f.sketch = &sketch{last: f.Pose()}
	}
	s := f.sketch
	s.cut(ahead.Then(mount), scan)
	moved := s.last.MoveTo(f.Pose())
	f.floor = max(f.floor+sketchDrift*moved.Length(), f.Uncertainty())

	if len(s.facets) >= fewest && moved != (geom.Pose{}) {
		f.Slip(2*slip*moved.Length(), 2*skid*moved.Yaw)
		f.Slip(0, 2*slip*moved.Length())
		prior := f.covariance
		for range passes {
			f.covariance = prior
			f.fitSketch()
		}
	}

	s.last = f.Pose()
	heading := s.last.Heading()
	for _, facet := range s.facets {
		at := s.last.Add(facet.at.Turn(heading))
		if _, known := s.nearest(at, 1); !known {
			*s.slot(grid.CellAt(at)) = at
		}
	}
}

func (f *Filter) fitSketch() {
	s, from := f.sketch, f.Pose()
	heading := from.Heading()
	for i := 0; i < len(s.facets); i += len(s.facets)/maxBeams + 1 {
		at := from.Add(s.facets[i].at.Turn(heading))
		if known, found := s.nearest(at, matchCells); found {
			f.align(from, at, known, s.facets[i].normal.Turn(heading), lidarSigma, gate)
		}
	}
}
