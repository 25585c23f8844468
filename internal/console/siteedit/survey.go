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

// margin is the room that a robot is to have on each side, in metres.
const margin = 0.12

var neighbours = [][2]int{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}

// Survey is a site's floor, measured.
type Survey struct {
	site      *site.Site
	clearance *grid.Clearance
}

// NewSurvey measures a site.
func NewSurvey(s *site.Site) *Survey { return &Survey{s, s.Clearance(s.Edges())} }

// flood returns the cells that a body can get to from one, nearest first, and marks them as seen.
func (s *Survey) flood(from int, body robot.Body, seen []bool) (cells []int) {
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

// Spots returns up to so many points with room for a body to turn, far apart on the main part of the floor.
// The first is near the middle of that.
func (s *Survey) Spots(body robot.Body, count int) (spots []geom.Point) {
	const (
		ample     = 0.35 // m more than the body needs
		landmarks = 2.5  // m within which a wall is near enough to localise by
		minApart  = 1.0  // m
	)

	// The main part has the most floor beside walls. Unexplored space that a map calls free has little.
	var floor []int
	seen, open := make([]bool, s.clearance.Len()), func(i int) bool { return s.clearance.Metres[i] > landmarks }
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

	most := 0.0
	for _, i := range floor {
		most = max(most, float64(s.clearance.Metres[i]))
	}
	var roomy []geom.Point
	var middle geom.Point
	for _, i := range floor {
		if float64(s.clearance.Metres[i]) >= max(min(body.Reach()+ample, 0.9*most), body.Reach()+margin) {
			roomy = append(roomy, s.clearance.Cell(i).Centre())
			middle = middle.Add(roomy[len(roomy)-1].Sub(middle).Scale(1 / float64(len(roomy))))
		}
	}

	// The others are each as far as can be from those before, within a short errand.
	const longestErrand = 12.0 // m
	score := func(p geom.Point) float64 {
		if len(spots) == 0 {
			return -p.Distance(middle)
		}
		apart := math.Inf(1)
		for _, other := range spots {
			apart = min(apart, p.Distance(other))
		}
		return apart - 10*max(0, p.Distance(spots[0])-longestErrand)
	}
	for len(roomy) > 0 && len(spots) < count {
		best := slices.MaxFunc(roomy, func(a, b geom.Point) int { return cmp.Compare(score(a), score(b)) })
		if len(spots) > 0 && score(best) < minApart {
			break
		}
		spots = append(spots, best)
	}
	return spots
}
