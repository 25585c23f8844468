package structure

// This file takes back cells that seemed to be wall only because they lie in line with one.

// dropBoxes takes for furniture all of a small closed outline that touches nothing else. It returns the
// longer list of furniture.
func (c *classifier) dropBoxes(occupied, furniture []int) []int {
	seen := make([]bool, c.Len())
	var piece []int
	for _, first := range occupied {
		if seen[first] {
			continue
		}
		if piece = c.connected(piece[:0], first, seen); !c.isBox(piece) {
			continue
		}
		for _, i := range piece {
			if c.own[i].IsWall() {
				c.own[i].permanence, furniture = 0, append(furniture, i)
			}
		}
	}
	return furniture
}

// connected lists the occupied cells that are joined to one, and marks them as seen.
func (c *classifier) connected(piece []int, first int, seen []bool) []int {
	piece, seen[first] = append(piece, first), true
	for next := 0; next < len(piece); next++ {
		for near := range 9 {
			if j, ok := c.Index(c.Cell(piece[next]).Shift(near%3-1, near/3-1)); ok && c.kinds[j] == Fixed &&
				!seen[j] {
				piece, seen[j] = append(piece, j), true
			}
		}
	}
	return piece
}

// isBox reports whether some cells are no larger than furniture, and lie on all four sides of their middle.
func (c *classifier) isBox(piece []int) bool {
	const thinnest = 2 // cells from the middle to a side

	least, most := c.Cell(piece[0]), c.Cell(piece[0])
	for _, i := range piece {
		cell := c.Cell(i)
		least, most = Cell{min(least.X, cell.X), min(least.Y, cell.Y)},
			Cell{max(most.X, cell.X), max(most.Y, cell.Y)}
		if max(most.X-least.X, most.Y-least.Y) > shortestWall-thinnest {
			return false
		}
	}

	var sides [len(fourWays)]bool
	for _, i := range piece {
		off := c.Cell(i).Shift(-(least.X+most.X)/2, -(least.Y+most.Y)/2)
		for k, way := range fourWays {
			sides[k] = sides[k] || off.X*way.Y == off.Y*way.X && off.X*way.X+off.Y*way.Y >= thinnest
		}
	}
	return sides == [...]bool{true, true, true, true}
}

// dropSpecks takes for furniture the odd cells of its outline that happen to be in line with a wall. It
// returns the longer list of furniture.
func (c *classifier) dropSpecks(occupied, furniture []int) []int {
	const reach, fewest = 3, 4 // cells; a wall has more of its own within reach

	count := len(furniture)
	for _, i := range occupied {
		walls, others := 0, 0
		for near := 0; near < (2*reach+1)*(2*reach+1) && c.own[i].IsWall() && walls < fewest; near++ {
			j, ok := c.Index(c.Cell(i).Shift(near%(2*reach+1)-reach, near/(2*reach+1)-reach))
			switch {
			case !ok || c.kinds[j] != Fixed:
			case c.own[j].IsWall():
				walls++
			default:
				others++
			}
		}
		if walls < fewest && others > walls {
			furniture = append(furniture, i)
		}
	}
	for _, i := range furniture[count:] {
		c.own[i].permanence = 0
	}
	return furniture
}
