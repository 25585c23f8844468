package telemetry

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/msgs"
)

// Changes is how a robot has found the floor to differ from the map, as the page draws it. It can be far
// larger than a frame, so the page asks for it only when RobotFrame.Learned changes.
type Changes struct {
	Learned  Number  `json:"learned"` // the time at which the navigator published them
	Floor    string  `json:"floor,omitempty"`
	CellSize float64 `json:"cell_size"`
	Gone     []Strip `json:"gone,omitempty"`
	Added    []Strip `json:"added,omitempty"`
}

// Strip is some cells that are side by side: the column and the row of the first, and their number.
type Strip [3]int32

// Changes returns the latest changes of the robot that has an index.
func (s *State) Changes(robot int) Changes {
	if robot < 0 || robot >= len(s.robots) || s.robots[robot].learned == nil {
		return Changes{}
	}
	r := &s.robots[robot]
	c := &r.changes
	return Changes{*r.learned, c.Floor, c.CellSize, strips(c.Gone), strips(c.Added)}
}

// strips joins cells that are listed as i, j, i, j and so on.
func strips(indices []int32) (joined []Strip) {
	cells := make([]Strip, len(indices)/2)
	for i := range cells {
		cells[i] = Strip{indices[2*i], indices[2*i+1], 1}
	}
	slices.SortFunc(cells, func(a, b Strip) int {
		return cmp.Or(cmp.Compare(a[1], b[1]), cmp.Compare(a[0], b[0]))
	})

	for _, cell := range cells {
		last := len(joined) - 1
		if last >= 0 && joined[last][1] == cell[1] && joined[last][0]+joined[last][2] == cell[0] {
			joined[last][2]++
		} else {
			joined = append(joined, cell)
		}
	}
	return joined
}

// ForgetChanges forgets each robot's changes unless they are to a map that is still in use.
func (c *Collector) ForgetChanges(inUse func(floor, digest string) bool) {
	for i := range c.state.robots {
		if r := &c.state.robots[i]; r.learned != nil && !inUse(r.changes.Floor, r.changes.MapDigest) {
			r.changes, r.learned = msgs.MapChanges{}, nil
		}
	}
}
