package bench

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
)

const (
	// sideRoom is what some route must leave on each side of the robot, in metres.
	sideRoom = 0.15

	// shortestErrand is the least distance from start to goal, in metres.
	shortestErrand = 2.0
)

// survey is where on a site a body fits. It finds routes by a search of its own, so
// the navigator has no say in what it is tested on.
type survey struct {
	*grid.Clearance
	body robot.Body
	need float64 // m of clearance

	// stands are the cells where the robot can also turn round, by connected region.
	stands [][]int32

	lengths []float32 // of the search in hand, by cell; 0 where it has not been
	from    []int32
	visited []int32
}

// trail is a route, as the centres of adjoining cells.
type trail []geom.Point

func (t trail) length() (metres float64) {
	for i := 1; i < len(t); i++ {
		metres += t[i].Distance(t[i-1])
	}
	return metres
}

// heading returns the direction of travel at a point.
func (t trail) heading(i int) geom.Point {
	const span = 6 // points either way
	return t[min(i+span, len(t)-1)].Sub(t[max(i-span, 0)]).Unit()
}

func newSurvey(s *site.Site, body robot.Body) *survey {
	v := &survey{Clearance: s.Clearance(s.Edges()), body: body, need: body.HalfWidth() + sideRoom}
	for i, cell := range v.Cells {
		if !s.Bounds.Contains(cell.Centre()) {
			v.Metres[i] = 0
		}
	}
	v.lengths, v.from = make([]float32, v.Len()), make([]int32, v.Len())

	seen := make([]bool, v.Len())
	for first := range seen {
		if seen[first] || !v.fits(first) {
			continue
		}

		var stands []int32
		seen[first] = true
		for stack := []int{first}; len(stack) > 0; {
			i := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; float64(v.Metres[i]) >= body.Reach()+sideRoom {
				stands = append(stands, int32(i))
			}
			for j := range v.around(i) {
				if !seen[j] {
					seen[j], stack = true, append(stack, j)
				}
			}
		}
		if len(stands) > 0 {
			v.stands = append(v.stands, stands)
		}
	}
	return v
}

func (v *survey) fits(i int) bool { return float64(v.Metres[i]) >= v.need }

// around yields the neighbours of a cell that the body fits, and how far off each is.
func (v *survey) around(i int) func(func(int, float32) bool) {
	return func(yield func(int, float32) bool) {
		here := v.Cell(i)
		for dy := -1; dy <= 1; dy++ {
			for dx := -1; dx <= 1; dx++ {
				j, ok := v.Index(here.Shift(dx, dy))
				if ok && j != i && v.fits(j) && !yield(j, grid.Pitch*float32(math.Sqrt(float64(dx*dx+dy*dy)))) {
					return
				}
			}
		}
	}
}

func (v *survey) pick(stands []int32, random *rand.Rand) geom.Point {
	return v.Cell(int(stands[random.IntN(len(stands))])).Centre()
}

// errand returns the shortest route between a start and a goal that are picked evenly
// over the floor, or nil if the site has no room for one.
func (v *survey) errand(random *rand.Rand) trail {
	const tries = 200

	total := 0
	for _, stands := range v.stands {
		total += len(stands)
	}

	for try := 0; try < tries && total > 0; try++ {
		region := 0
		for nth := random.IntN(total); nth >= len(v.stands[region]); region++ {
			nth -= len(v.stands[region])
		}
		start, goal := v.pick(v.stands[region], random), v.pick(v.stands[region], random)
		if start.Distance(goal) >= shortestErrand {
			return v.route(start, goal, math.Inf(1), nil)
		}
	}
	return nil
}

// route returns the shortest way of at most the given length, or nil. It avoids the
// points that barred holds true of, which may be nil.
func (v *survey) route(start, goal geom.Point, longest float64, barred func(geom.Point) bool) (way trail) {
	for _, i := range v.visited {
		v.lengths[i] = 0
	}
	first, _ := v.Index(grid.CellAt(start))
	last, _ := v.Index(grid.CellAt(goal))
	v.visited = v.visited[:0]

	// What is left is at least the length by king's moves over open floor.
	left := func(i int) float32 {
		to := v.Cell(i).Centre().Sub(goal)
		x, y := math.Abs(to.X), math.Abs(to.Y)
		return float32(max(x, y) + (math.Sqrt2-1)*min(x, y))
	}

	var queue grid.Queue
	for queue.Push(first, left(first)); queue.Len() > 0; {
		i, least := queue.Pop()
		switch {
		case float64(least) > longest:
			return nil
		case i == last:
			for way = (trail{goal}); i != first; way = append(way, v.Cell(i).Centre()) {
				i = int(v.from[i])
			}
			slices.Reverse(way)
			return way
		case least > v.lengths[i]+left(i):
			continue
		}

		const rounding = 1e-3 // m
		for j, step := range v.around(i) {
			further := v.lengths[i] + step
			if j != first && (v.lengths[j] == 0 || further < v.lengths[j]-rounding) &&
				(barred == nil || !barred(v.Cell(j).Centre())) {
				v.lengths[j], v.from[j], v.visited = further, int32(i), append(v.visited, int32(j))
				queue.Push(j, further+left(j))
			}
		}
	}
	return nil
}

// standsWith returns those that the robot can reach from one.
func (v *survey) standsWith(stand geom.Point) []int32 {
	i, _ := v.Index(grid.CellAt(stand))
	holds := func(region []int32) bool { return slices.Contains(region, int32(i)) }
	return v.stands[slices.IndexFunc(v.stands, holds)]
}
