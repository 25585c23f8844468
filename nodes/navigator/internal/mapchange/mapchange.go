// Package mapchange learns how the floor differs from the map: which furniture is gone, and which new things
// stay. It never changes a wall, and never makes unexplored floor free. It takes the robot's pose as given,
// and can undo what it has lately learned if that pose proves wrong.
package mapchange

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/structure"
	"github.com/milou-robot/milou/msgs"
)

const (
	// maxCells is the most cells that are kept as gone, and the most that are kept as added.
	maxCells = 200_000

	// A change can be undone at least until the robot has driven undoDistance metres further.
	undoDistance = 20.0

	// pageSize is how many cells are allocated at once.
	pageSize = 512
)

// Flip is a cell that has become gone or added, or has ceased to be.
type Flip struct {
	Cell structure.Cell
	Kind Kind
	Set  bool
}

// Kind is a way in which a cell differs from the map.
type Kind uint8

// The kinds of change.
const (
	Gone  Kind = iota // the map has furniture, and the floor is free
	Added             // the floor has something that stays, and the map does not
)

// record is what is known of one cell.
type record struct {
	is [2]bool // by Kind

	empty int8  // the evidence that the cell is empty
	sides uint8 // a bit for each octant from which a sonar has found it empty

	firstSensed uint32 // s; when something unmapped was first sensed here, or 0
}

// Changes is what has been learned.
type Changes struct {
	// Revision changes whenever a cell does.
	Revision int

	// Scrutinising is set while the robot looks for a way through mapped furniture. Readings are then weighed
	// more often, and those from close by more finely.
	Scrutinising bool

	site      *site.Site
	structure *structure.Map // nil if nothing is to be learned
	digest    string
	pages     []*[pageSize]record
	counts    [2]int // by Kind

	flips   []Flip // those that TakeFlips has not given yet
	journal []entry
	driven  float64       // m
	running time.Duration // since the start
	frame
}

// entry is a flip that can still be undone.
type entry struct {
	Flip
	driven float64
}

// New returns the changes of a site, starting from those of an earlier run if they are of the same map.
func New(s *site.Site, m *structure.Map, before msgs.MapChanges) *Changes {
	c := &Changes{site: s, running: time.Second}
	if m == nil || s.FixedMap || s.AwaitsMap {
		return c
	}
	c.structure, c.pages = m, make([]*[pageSize]record, m.Len()/pageSize+1)

	if len(before.Gone)+len(before.Added) > 0 && before.CellSize == structure.Pitch &&
		before.MapDigest == c.mapDigest() {
		for kind, list := range [...][]int32{Gone: before.Gone, Added: before.Added} {
			for pair := range slices.Chunk(list[:len(list)&^1], 2) {
				cell := structure.Cell{X: int(pair[0]), Y: int(pair[1])}
				if c.mayBe(Kind(kind), cell) {
					c.set(Flip{cell, Kind(kind), true})
				}
			}
		}
	}
	c.Revision = 0
	return c
}

// Learns reports whether the site has a map to learn against, and allows that.
func (c *Changes) Learns() bool { return c.structure != nil }

// Any reports whether any cell differs from the map.
func (c *Changes) Any() bool { return c.counts != [2]int{} }

func (c *Changes) mapDigest() string {
	if c.digest == "" {
		c.digest = c.site.MapDigest()
	}
	return c.digest
}

// mayBe reports whether a cell can have a kind of change.
func (c *Changes) mayBe(kind Kind, cell structure.Cell) bool {
	mapped := c.structure.Kind(cell)
	return mapped == structure.Movable || kind == Added && mapped == structure.Floor
}

// find returns the record of a cell, or nil if nothing is known of it.
func (c *Changes) find(cell structure.Cell) *record {
	if c.structure == nil {
		return nil
	}
	if i, ok := c.structure.Index(cell); ok && c.pages[i/pageSize] != nil {
		return &c.pages[i/pageSize][i%pageSize]
	}
	return nil
}

// record returns the record of a cell that the map covers.
func (c *Changes) record(cell structure.Cell) *record {
	i, _ := c.structure.Index(cell)
	if c.pages[i/pageSize] == nil {
		c.pages[i/pageSize] = new([pageSize]record)
	}
	return &c.pages[i/pageSize][i%pageSize]
}

// Is reports whether a cell has a kind of change.
func (c *Changes) Is(kind Kind, cell structure.Cell) bool {
	if c.counts[kind] == 0 {
		return false
	}
	r := c.find(cell)
	return r != nil && r.is[kind]
}

// Gone reports whether what the map has at a point is gone.
func (c *Changes) Gone(p geom.Point) bool { return c.Is(Gone, structure.CellAt(p)) }

// Added reports whether something that the map lacks has come to stay at a point.
func (c *Changes) Added(p geom.Point) bool { return c.Is(Added, structure.CellAt(p)) }

func (c *Changes) set(f Flip) bool {
	r := c.record(f.Cell)
	if r.is[f.Kind] == f.Set || f.Set && c.counts[f.Kind] == maxCells {
		return false
	}
	r.is[f.Kind] = f.Set
	if f.Set {
		c.counts[f.Kind]++
	} else {
		c.counts[f.Kind]--
	}
	c.flips = append(c.flips, f)
	c.Revision++
	return true
}

// learn makes a change that can be undone.
func (c *Changes) learn(f Flip) {
	if len(c.journal) < maxCells && c.set(f) {
		c.journal = append(c.journal, entry{f, c.driven})
	}
}

// Keep makes the changes so far final, except those of the last metres.
func (c *Changes) Keep() {
	c.journal = slices.DeleteFunc(c.journal, func(e entry) bool { return c.driven-e.driven > undoDistance })
}

// Undo takes back all that is not final, for when the pose has proved wrong.
func (c *Changes) Undo() {
	for _, e := range slices.Backward(c.journal) {
		e.Set = !e.Set
		c.set(e.Flip)
	}
	c.journal = c.journal[:0]

	for _, page := range c.pages {
		for i := 0; page != nil && i < pageSize; i++ {
			page[i] = record{is: page[i].is}
		}
	}
}

// TakeFlips returns the flips since it was last called. They are valid until the next change.
func (c *Changes) TakeFlips() []Flip {
	flips := c.flips
	c.flips = c.flips[:0]
	return flips
}

// Message returns the changes, to publish and to store.
func (c *Changes) Message() msgs.MapChanges {
	var lists [2][]int32
	for number, page := range c.pages {
		for i := 0; page != nil && i < pageSize; i++ {
			for kind, is := range page[i].is {
				if is {
					cell := c.structure.Cell(number*pageSize + i)
					lists[kind] = append(lists[kind], int32(cell.X), int32(cell.Y))
				}
			}
		}
	}
	return msgs.MapChanges{
		MapDigest: c.mapDigest(), Floor: c.site.Floor, CellSize: structure.Pitch,
		Gone: lists[Gone], Added: lists[Added],
	}
}
