package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A local map is localMapSide cells across, and takes returns from within localMapRange metres.
	localMapSide  = 256
	localMapRange = 6.0

	// A return is matched with a point up to matchCells cells away.
	matchCells = 4

	// localMapDrift is the assumed error of a local map, as a share of the distance driven.
	localMapDrift = 0.01
)

// localMap is the map for scan matching on a site that has none. It holds a point for each cell in
// which a scan has ended. It wraps round, so that what the robot has left behind is overwritten.
type localMap struct {
	points   [localMapSide * localMapSide]geom.Point
	surfaces []surfacePoint // the surface points of the latest scan
	last     geom.Pose      // the robot's pose at the last scan

	// A local map is no more accurate than the poses that it was built from. So the position's standard
	// deviation is at least minSigma metres.
	minSigma float64
}

// surfacePoint is a return of a scan with the normal of its surface, in the robot's frame.
type surfacePoint struct{ at, normal geom.Point }

func (s *localMap) slot(c grid.Cell) *geom.Point {
	return &s.points[c.Y&(localMapSide-1)*localMapSide+c.X&(localMapSide-1)]
}

func (s *localMap) nearest(p geom.Point, cells int) (nearest geom.Point, found bool) {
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

// findSurfaces finds the surface points of a scan: the middles of runs of three returns that
// are about a cell apart.
func (s *localMap) findSurfaces(mount geom.Pose, scan msgs.LaserScan) {
	const longest = 0.35 // m; a longer run spans a gap

	ray, turn := geom.Direction(mount.Yaw+float64(scan.AngleMin)), geom.Direction(float64(scan.AngleIncrement))
	var run [3]geom.Point
	s.surfaces = s.surfaces[:0]
	for _, reading := range scan.Ranges {
		end := mount.Add(ray.Scale(float64(reading)))
		ray = ray.Turn(turn)
		if !(reading >= scan.RangeMin && reading < min(scan.RangeMax, localMapRange)) ||
			end.Distance(run[2]) < 0.8*grid.Pitch {
			continue
		}
		run = [3]geom.Point{run[1], run[2], end}
		if run[0].Distance(run[1])+run[1].Distance(run[2]) < longest {
			s.surfaces = append(s.surfaces, surfacePoint{run[1], run[2].Sub(run[0]).Unit().Left()})
		}
	}
}

// match corrects the pose on a site with no map, by matching a scan with the scans
// before it (point-to-line ICP). Without it, wheels that skid would put the robot metres out
// within one room.
func (s *localMap) match(f *Filter, lidar geom.Pose, scan msgs.LaserScan) {
	const (
		passes     = 3
		skid, slip = 0.3, 0.1 // the shares of a turn, and of a distance, by which the wheels may be wrong
		fewest     = 10       // surface points
	)

	s.findSurfaces(lidar, scan)
	moved := s.last.MoveTo(f.Pose())
	s.minSigma = max(s.minSigma+localMapDrift*moved.Length(), f.Sigma())

	if len(s.surfaces) >= fewest && moved != (geom.Pose{}) {
		f.slip(2*slip*moved.Length(), 2*skid*moved.Yaw)
		f.slip(0, 2*slip*moved.Length())
		prior := f.covariance
		for range passes {
			f.covariance = prior
			s.align(f)
		}
	}

	s.last = f.Pose()
	heading := s.last.Heading()
	for _, surface := range s.surfaces {
		at := s.last.Add(surface.at.Turn(heading))
		if _, known := s.nearest(at, 1); !known {
			*s.slot(grid.CellAt(at)) = at
		}
	}
}

func (s *localMap) align(f *Filter) {
	from := f.Pose()
	heading := from.Heading()
	for i := 0; i < len(s.surfaces); i += len(s.surfaces)/maxBeams + 1 {
		at := from.Add(s.surfaces[i].at.Turn(heading))
		if known, found := s.nearest(at, matchCells); found {
			normal, lever := s.surfaces[i].normal.Turn(heading), known.Sub(from.Point)
			moved := f.Pose().Sub(from.Point).Add(lever.Left().Scale(geom.Wrap(f.state[yaw] - from.Yaw)))
			f.correct(known.Sub(at).Sub(moved).Dot(normal), normal, lever, 0, lidarSigma, gate)
		}
	}
}
