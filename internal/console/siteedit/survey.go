package siteedit

import (
	"cmp"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
)

// margin is the clearance that a robot must have on each side, in metres.
const margin = 0.12

var neighbours = [][2]int{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}

// survey finds open spots and doorways on a site, from each cell's distance to the nearest wall.
type survey struct {
	site      *site.Site
	clearance *grid.Clearance
}

// newSurvey computes the distances for a site.
func newSurvey(s *site.Site) *survey { return &survey{s, s.Clearance(s.Edges())} }

// flood returns the cells that a body can reach from a cell, by breadth-first search, and marks them as seen.
func (s *survey) flood(from int, body robot.Body, seen []bool) (cells []int) {
	visit := func(i int) {
		if !seen[i] && float64(s.clearance.Metres[i]) >= body.HalfWidth()+margin &&
			s.site.Bounds.Contains(s.clearance.Cell(i).Centre()) {
			if _, forbidden := s.site.Forbids(s.clearance.Cell(i).Centre()); !forbidden {
				cells = append(cells, i)
			}
			seen[i] = true
		}
	}

	visit(from)
	for next := 0; next < len(cells); next++ {
		for _, step := range neighbours {
			if i, inside := s.clearance.Index(s.clearance.Cell(cells[next]).Shift(step[0], step[1])); inside {
				visit(i)
			}
		}
	}
	return cells
}

// spots returns up to count points where a body has room to turn, far apart on the main part of the
// floor. The first is near the middle of that part, unless the part is too small for that.
func (s *survey) spots(body robot.Body, count int) []geom.Point {
	const ample = 0.35 // m more than the body needs

	floor := s.mainPart(body)
	widest := 0.0
	for _, i := range floor {
		widest = max(widest, float64(s.clearance.Metres[i]))
	}
	needed := body.Reach() + margin
	preferred := max(min(body.Reach()+ample, 0.9*widest), needed)

	var spots []geom.Point
	for _, room := range []float64{preferred, needed} {
		points, middle := s.pointsWithRoom(floor, room)
		if len(points) == 0 {
			break
		}
		fromMiddle := func(a, b geom.Point) int { return cmp.Compare(a.Distance(middle), b.Distance(middle)) }

		// In a small room nothing is far from the middle, but its two ends may be far enough apart.
		innermost, outermost := slices.MinFunc(points, fromMiddle), slices.MaxFunc(points, fromMiddle)
		for _, first := range []geom.Point{innermost, outermost} {
			if more := spread(points, first, count); len(more) > len(spots) {
				spots = more
			}
			if len(spots) > 1 {
				return spots
			}
		}
	}
	return spots
}

// mainPart returns the cells of the connected part of the floor that has the most floor beside walls. Open
// ground round a building has little.
func (s *survey) mainPart(body robot.Body) (floor []int) {
	const wallSight = 2.5 // m within which a wall is near enough to localise by

	seen := make([]bool, s.clearance.Len())
	open := func(i int) bool { return s.clearance.Metres[i] > wallSight }
	for i := range seen {
		if seen[i] || s.clearance.Metres[i] == 0 {
			continue
		}
		part := s.flood(i, body, seen)
		if walled := slices.DeleteFunc(slices.Clone(part), open); len(walled) > len(floor) {
			floor = walled
		} else if floor == nil {
			floor = part
		}
	}
	return floor
}

// pointsWithRoom returns the centres of the cells that have a clearance, and the mean of those centres.
func (s *survey) pointsWithRoom(cells []int, clearance float64) (points []geom.Point, middle geom.Point) {
	for _, i := range cells {
		if float64(s.clearance.Metres[i]) >= clearance {
			points = append(points, s.clearance.Cell(i).Centre())
			middle = middle.Add(points[len(points)-1].Sub(middle).Scale(1 / float64(len(points))))
		}
	}
	return points, middle
}

// spread picks up to count points by farthest-point sampling. Each is as far as can be from the earlier
// ones, within maxErrand of the first.
func spread(points []geom.Point, first geom.Point, count int) []geom.Point {
	const minApart, maxErrand = 1.0, 12.0 // m

	spots := []geom.Point{first}
	score := func(p geom.Point) float64 {
		apart := math.Inf(1)
		for _, other := range spots {
			apart = min(apart, p.Distance(other))
		}
		return apart - 10*max(0, p.Distance(first)-maxErrand)
	}
	for len(spots) < count {
		best := slices.MaxFunc(points, func(a, b geom.Point) int { return cmp.Compare(score(a), score(b)) })
		if score(best) < minApart {
			break
		}
		spots = append(spots, best)
	}
	return spots
}
