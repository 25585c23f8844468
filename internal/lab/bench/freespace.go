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
	// sideRoom is the gap that a route leaves on each side of the robot, in metres.
	sideRoom = 0.15

	// shortestErrand is the least distance from start to goal, in metres.
	shortestErrand = 2.0
)

// freeSpace is the cells of a site in which a body fits. It finds routes by an A* search of its
// own, so that the navigator has no say in what it is tested on.
type freeSpace struct {
	*grid.Clearance
	body robot.Body
	need float64 // m; the clearance that a cell needs for the body to fit

	// regions holds, for each connected region, the cells where the robot also has room to turn.
	regions [][]int32

	// The state of the latest search.
	lengths []float32 // m from the start, by cell; 0 for a cell that was not reached
	from    []int32   // by cell, the previous cell of its path
	visited []int32   // the cells to reset before the next search
}

// polyline is a route as a list of points, usually the centres of adjoining cells.
type polyline []geom.Point

func (p polyline) length() (metres float64) {
	for i := 1; i < len(p); i++ {
		metres += p[i].Distance(p[i-1])
	}
	return metres
}

// heading returns the direction of travel at a point.
func (p polyline) heading(i int) geom.Point {
	const span = 6 // points either way
	return p[min(i+span, len(p)-1)].Sub(p[max(i-span, 0)]).Unit()
}

func newFreeSpace(s *site.Site, body robot.Body) *freeSpace {
	space := &freeSpace{Clearance: s.Clearance(s.Edges()), body: body, need: body.HalfWidth() + sideRoom}
	for i, cell := range space.Cells {
		if !s.Bounds.Contains(cell.Centre()) {
			space.Metres[i] = 0
		}
	}
	space.lengths, space.from = make([]float32, space.Len()), make([]int32, space.Len())

	seen := make([]bool, space.Len())
	for first := range seen {
		if seen[first] || !space.fits(first) {
			continue
		}

		var cells []int32
		seen[first] = true
		for stack := []int{first}; len(stack) > 0; {
			i := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if float64(space.Metres[i]) >= body.Reach()+sideRoom {
				cells = append(cells, int32(i))
			}
			for j := range space.neighbours(i) {
				if !seen[j] {
					seen[j] = true
					stack = append(stack, j)
				}
			}
		}
		if len(cells) > 0 {
			space.regions = append(space.regions, cells)
		}
	}
	return space
}

func (f *freeSpace) fits(i int) bool { return float64(f.Metres[i]) >= f.need }

// canTurnAt reports whether the robot has room to turn in the cell under a point.
func (f *freeSpace) canTurnAt(p geom.Point) bool {
	return f.Of(grid.CellAt(p)) >= f.body.Reach()+sideRoom
}

// neighbours yields the neighbours of a cell in which the body fits, with the distance to each.
func (f *freeSpace) neighbours(i int) func(func(int, float32) bool) {
	return func(yield func(int, float32) bool) {
		here := f.Cell(i)
		for dy := -1; dy <= 1; dy++ {
			for dx := -1; dx <= 1; dx++ {
				j, ok := f.Index(here.Shift(dx, dy))
				if ok && j != i && f.fits(j) && !yield(j, grid.Pitch*float32(math.Sqrt(float64(dx*dx+dy*dy)))) {
					return
				}
			}
		}
	}
}

func (f *freeSpace) randomPoint(cells []int32, random *rand.Rand) geom.Point {
	return f.Cell(int(cells[random.IntN(len(cells))])).Centre()
}

// randomRoute returns the shortest route between a start and a goal that are picked uniformly over
// the floor, or nil if the site has no room for an errand.
func (f *freeSpace) randomRoute(random *rand.Rand) polyline {
	return f.randomRouteIf(random, func(_, _ geom.Point) bool { return true })
}

// randomRouteIf is like randomRoute, but picks only a start and a goal that are accepted.
func (f *freeSpace) randomRouteIf(random *rand.Rand, accept func(start, goal geom.Point) bool) polyline {
	const tries = 200

	total := 0
	for _, cells := range f.regions {
		total += len(cells)
	}

	for try := 0; try < tries && total > 0; try++ {
		region := 0
		for nth := random.IntN(total); nth >= len(f.regions[region]); region++ {
			nth -= len(f.regions[region])
		}
		start, goal := f.randomPoint(f.regions[region], random), f.randomPoint(f.regions[region], random)
		if start.Distance(goal) >= shortestErrand && accept(start, goal) {
			return f.shortestPath(start, goal, math.Inf(1), nil)
		}
	}
	return nil
}

// shortestPath returns the shortest route by A*, or nil if none is within the given length. It
// avoids the points for which barred is true; barred may be nil.
func (f *freeSpace) shortestPath(
	start, goal geom.Point, longest float64, barred func(geom.Point) bool,
) (way polyline) {
	for _, i := range f.visited {
		f.lengths[i] = 0
	}
	first, _ := f.Index(grid.CellAt(start))
	last, _ := f.Index(grid.CellAt(goal))
	f.visited = f.visited[:0]

	// The heuristic is the octile distance.
	heuristic := func(i int) float32 {
		to := f.Cell(i).Centre().Sub(goal)
		x, y := math.Abs(to.X), math.Abs(to.Y)
		return float32(max(x, y) + (math.Sqrt2-1)*min(x, y))
	}

	var queue grid.Queue
	queue.Push(first, heuristic(first))
	for queue.Len() > 0 {
		i, estimate := queue.Pop()
		switch {
		case float64(estimate) > longest:
			return nil
		case i == last:
			for way = (polyline{goal}); i != first; way = append(way, f.Cell(i).Centre()) {
				i = int(f.from[i])
			}
			slices.Reverse(way)
			return way
		case estimate > f.lengths[i]+heuristic(i):
			continue
		}

		const rounding = 1e-3 // m
		for j, step := range f.neighbours(i) {
			further := f.lengths[i] + step
			if j != first && (f.lengths[j] == 0 || further < f.lengths[j]-rounding) &&
				(barred == nil || !barred(f.Cell(j).Centre())) {
				f.lengths[j], f.from[j] = further, int32(i)
				f.visited = append(f.visited, int32(j))
				queue.Push(j, further+heuristic(j))
			}
		}
	}
	return nil
}

// regionOf returns the region that holds a point.
func (f *freeSpace) regionOf(p geom.Point) []int32 {
	i, _ := f.Index(grid.CellAt(p))
	holds := func(region []int32) bool { return slices.Contains(region, int32(i)) }
	return f.regions[slices.IndexFunc(f.regions, holds)]
}
