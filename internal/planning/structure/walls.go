package structure

import (
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
)

// A wall is a long straight run of occupied cells. A shorter run is one if it spans from one wall to another,
// or has nothing but unknown space behind it. The face of a box is furniture even so, since a bed may be in
// line with one in the next room. So is everything else. These lengths are in cells.
const (
	// Permanence rises with the length of a run, from longestFurniture to shortestWall. A run measures two
	// cells more than its thing does.
	longestFurniture, shortestWall = 25, 34

	// A run goes on through up to longestHidden of unknown space, as a wall does behind a bed.
	longestHidden = 24

	// A wall goes on beyond a gap of up to widestDoor, if a piece of shortestPiece is in line with it.
	widestDoor, shortestPiece = 15, 6

	// The middle of a wall is at least wallEnd from both its ends.
	wallEnd = 4
)

// directions holds the unit vectors of the runs that are tried, over half a turn.
var directions = func() (all [48]geom.Point) {
	for i := range all {
		all[i] = geom.Direction(float64(i) * math.Pi / float64(len(all)))
	}
	return all
}()

// classifier holds the working state of classify.
type classifier struct {
	*Map
	wide []bool    // the occupied cells and their four neighbours, so that a run survives a rough wall
	own  []Surface // the properties of each occupied cell
}

// classify sorts the occupied cells, which are all Fixed at first, into walls and furniture. It returns
// the properties of each.
func (m *Map) classify() []Surface {
	c := classifier{m, make([]bool, m.Len()), make([]Surface, m.Len())}
	var occupied, furniture []int
	for i, kind := range m.kinds {
		if kind == Fixed {
			occupied = append(occupied, i)
			for _, j := range [...]int{i, i - 1, i + 1, i - m.width, i + m.width} {
				c.wide[min(max(j, 0), m.Len()-1)] = true
			}
		}
	}

	for _, i := range occupied {
		c.own[i] = c.longestRun(m.Cell(i))
		if !c.own[i].IsWall() || c.facesBox(i) {
			c.own[i].permanence = 0
		}
		if !c.own[i].IsWall() {
			furniture = append(furniture, i)
		}
	}

	var spanning []int
	for _, i := range furniture {
		from, along := m.Cell(i).Centre(), directions[c.own[i].orientation]
		spans := c.endsAtWall(from, along) && c.endsAtWall(from, along.Scale(-1))
		if (spans || c.isOuterWall(i)) && !c.facesBox(i) {
			spanning = append(spanning, i)
		}
	}
	for _, i := range spanning {
		c.own[i].permanence = math.MaxUint8
	}

	var fronts []int
	for _, i := range occupied {
		if c.own[i].IsWall() && c.isFront(i) {
			fronts = append(fronts, i)
		}
	}
	for _, i := range fronts {
		c.own[i].permanence = 0
	}

	furniture = c.dropSpecks(occupied, c.dropBoxes(occupied, append(furniture, fronts...)))
	for _, i := range occupied {
		c.own[i].MidWall = c.own[i].MidWall && c.own[i].IsWall()
		if !c.own[i].IsWall() {
			m.kinds[i] = Movable
		}
	}
	c.markCrowded(furniture)
	c.fillOutlines(furniture)
	return c.own
}

func (c *classifier) markCrowded(furniture []int) {
	const reach = 3 // cells

	for _, i := range furniture {
		for near := 0; near < (2*reach+1)*(2*reach+1) && c.kinds[i] == Movable; near++ {
			if j, ok := c.Index(c.Cell(i).Shift(near%(2*reach+1)-reach, near/(2*reach+1)-reach)); ok {
				c.own[j].Crowded = true
			}
		}
	}
}

// step returns the index of the cell that is some steps along a line.
func (c *classifier) step(from, along geom.Point, steps int) (int, bool) {
	return c.Index(CellAt(from.Add(along.Scale(float64(steps) * Pitch))))
}

// longestRun finds the longest straight run through a cell.
func (c *classifier) longestRun(cell Cell) (s Surface) {
	inside := c.inside(cell)
	longest, firstBest, lastBest := 0, 0, 0
	for i, along := range directions {
		forth, back := c.run(cell.Centre(), along), c.run(cell.Centre(), along.Scale(-1))
		switch length := forth + back + 1; {
		case length > longest:
			longest, firstBest, lastBest, s.MidWall = length, i, i, min(forth, back) >= wallEnd
		case length == longest && i == lastBest+1:
			lastBest = i
		}
		if inside && longest >= shortestWall {
			break // no sensor sees this cell, so its orientation does not matter
		}
	}
	s.orientation = uint8((firstBest + lastBest) / 2)
	s.permanence = uint8(math.MaxUint8 * fuzzy.Rising(float64(longest), longestFurniture, shortestWall))
	return s
}

// inside reports whether a cell is in the midst of occupied ones.
func (c *classifier) inside(cell Cell) bool {
	for _, way := range fourWays {
		if c.Kind(cell.Shift(way.X, way.Y)) < Fixed {
			return false
		}
	}
	return true
}

// isOuterWall reports whether a cell is on a face of some length that has no floor anywhere behind it.
func (c *classifier) isOuterWall(i int) bool {
	const shortestFace, thickness = 10, 3 // cells

	from, along := c.Cell(i).Centre(), directions[c.own[i].orientation]
	for _, out := range [...]geom.Point{along.Left(), along.Left().Scale(-1)} {
		forth, _ := c.face(from, along, out)
		back, _ := c.face(from, along.Scale(-1), out)
		behind := thickness
		for behind < shortestWall && c.Kind(CellAt(from.Sub(out.Scale(float64(behind)*Pitch)))) == Unexplored {
			behind++
		}
		if forth+back >= shortestFace && behind == shortestWall {
			return true
		}
	}
	return false
}

// isFront reports whether a cell is on the front of a cupboard: a short run that stands a little before a
// long one. It may have passed for a wall by being in line with other things.
func (c *classifier) isFront(i int) bool {
	const shallowest, deepest, parallel = 4, 8, 0.96 // cells, and the cosine of 16°

	if c.unbrokenRun(i) >= shortestWall {
		return false
	}
	from, normal := c.Cell(i).Centre(), c.own[i].Normal()
	for steps := shallowest; steps <= deepest; steps++ {
		for _, side := range [...]int{steps, -steps} {
			j, ok := c.step(from, normal, side)
			if ok && c.own[j].IsWall() && math.Abs(c.own[j].Normal().Dot(normal)) > parallel &&
				c.unbrokenRun(j) >= shortestWall {
				return true
			}
		}
	}
	return false
}

// unbrokenRun counts the occupied cells of a cell's run, as far as it has no gap.
func (c *classifier) unbrokenRun(i int) (count int) {
	from, along := c.Cell(i).Centre(), directions[c.own[i].orientation]
	for _, way := range [...]int{1, -1} {
		for steps := way; count < shortestWall; steps, count = steps+way, count+1 {
			if j, ok := c.step(from, along, steps); !ok || !c.wide[j] {
				break
			}
		}
	}
	return count + 1
}

// facesBox reports whether a cell is on a short face that ends in an outer corner. A wall ends in an inner
// corner, or is thin where it ends at a door.
func (c *classifier) facesBox(i int) bool {
	from, along := c.Cell(i).Centre(), directions[c.own[i].orientation]
	for _, out := range [...]geom.Point{along.Left(), along.Left().Scale(-1)} {
		forth, corner := c.face(from, along, out)
		back, otherCorner := c.face(from, along.Scale(-1), out)
		if forth+back <= longestFurniture+3 && (corner || otherCorner) && !c.roomBehind(from, out) {
			return true
		}
	}
	return false
}

// roomBehind reports whether more floor lies behind a face than a piece of furniture could enclose. The end
// of a corridor looks like a box from outside.
func (c *classifier) roomBehind(from, out geom.Point) bool {
	const thickness = 3 // cells

	for steps := thickness; steps < shortestWall; steps++ {
		if c.Kind(CellAt(from.Sub(out.Scale(float64(steps)*Pitch)))) != Floor {
			return false
		}
	}
	return true
}

// face follows a surface while there is floor before it. It returns how many cells that lasts, and whether
// the surface then turns away round an outer corner.
func (c *classifier) face(from, along, out geom.Point) (length int, corner bool) {
	const before, deep = 2.4, 4 // cells

	isWide := func(from, along geom.Point, steps int) bool {
		i, ok := c.step(from, along, steps)
		return ok && c.wide[i]
	}
	for ; length <= shortestWall; length++ {
		at := from.Add(along.Scale(float64(length) * Pitch))
		if c.Kind(CellAt(at.Add(out.Scale(before*Pitch)))) != Floor {
			return length, false
		}
		if !isWide(at, along, 0) {
			end := at.Sub(along.Scale(2 * Pitch))
			return length, isWide(end, out, 1-deep) && isWide(end, out, -deep) && c.Kind(CellAt(at)) == Floor
		}
	}
	return length, false
}

// run counts the occupied cells along a line from a point, until the line comes out on free floor.
func (c *classifier) run(from, along geom.Point) (count int) {
	for steps, hidden := 1, 0; count < shortestWall && hidden <= longestHidden; steps++ {
		switch i, ok := c.step(from, along, steps); {
		case !ok:
			return count
		case c.wide[i]:
			count++
		case c.kinds[i] == Floor || count < wallEnd:
			return count
		default:
			hidden++
		}
	}
	return count
}

// endsAtWall reports whether a run leads to a wall, perhaps by way of doorways.
func (c *classifier) endsAtWall(from, along geom.Point) bool {
	const furthest = 4 * shortestWall

	gap, piece, reached := 0, shortestPiece, false
	for steps := 1; steps < furthest && gap <= widestDoor; steps++ {
		switch i, ok := c.step(from, along, steps); {
		case !ok:
			return false
		case c.wide[i]:
			gap, piece, reached = 0, piece+1, reached || c.besideWall(i)
			if reached && piece >= shortestPiece {
				return true
			}
		case gap == 0 && piece < shortestPiece:
			return false // the line has crossed something, and is not in line with it
		default:
			gap, piece = gap+1, 0
		}
	}
	return false
}

func (c *classifier) besideWall(i int) bool {
	for _, j := range [...]int{i, i - 1, i + 1, i - c.width, i + c.width} {
		if j >= 0 && j < len(c.own) && c.own[j].IsWall() {
			return true
		}
	}
	return false
}

// fillOutlines makes the unknown space within furniture Movable. A SLAM map has only the outline of a thing.
// Unknown space that is open to the floor is unexplored floor, and stays so.
func (c *classifier) fillOutlines(furniture []int) {
	var inside []int
	tried := make([]bool, c.Len())
	for _, i := range furniture {
		for _, way := range fourWays {
			for cell := c.Cell(i).Shift(way.X, way.Y); c.hidden(cell); cell = cell.Shift(way.X, way.Y) {
				j, ok := c.Index(cell)
				if !ok || tried[j] {
					break
				}
				tried[j] = true
				if !c.closedIn(cell) {
					break
				}
				inside = append(inside, j)
			}
		}
	}
	for _, i := range inside {
		c.kinds[i] = Movable
	}
}

var fourWays = [...]Cell{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}

// hidden reports whether a cell is one that no sensor has seen: unknown, or within something solid.
func (c *classifier) hidden(cell Cell) bool {
	return c.Kind(cell) == Unexplored || c.Kind(cell) == Fixed && c.inside(cell)
}

// closedIn reports whether furniture is near a cell on at least two sides, and no side is open to floor.
// The other sides may be open to more unknown space, as where the thing hides the walls behind it.
func (c *classifier) closedIn(cell Cell) bool {
	furniture := 0
	for _, way := range fourWays {
		steps := 1
		for steps < longestFurniture && c.hidden(cell.Shift(steps*way.X, steps*way.Y)) {
			steps++
		}
		switch c.Kind(cell.Shift(steps*way.X, steps*way.Y)) {
		case Movable:
			furniture++
		case Floor:
			return false
		}
	}
	return furniture >= 2
}
