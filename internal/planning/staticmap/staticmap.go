// Package staticmap is the static costmap: a site as one robot needs it. It holds the
// clearance and the zone of each cell, and the solids to expect readings from. A costmap
// knows nothing that the sensors say. Only a fork of it changes, when it is told that furniture is gone.
package staticmap

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/structure"
)

// Costmap is a site that is prepared for one model of robot.
type Costmap struct {
	Site      *site.Site
	Model     *robot.Model // the robot, limited to the speed that its sensors allow
	Margins   Margins
	Solids    raycast.Scene   // what rays can hit
	Clearance *grid.Clearance // the distance to anything solid or to be kept out of

	// SolidClearance is Clearance without the keep-out zones, which no sensor sees.
	SolidClearance *grid.Clearance

	// FenceClearance is the distance to the border of a keep-out zone. It is nil if the site has none.
	FenceClearance *grid.Clearance

	// Structure tells walls from furniture. It is nil if the site is blank.
	Structure *structure.Map

	edges, fences tiles

	zones []uint16    // by cell of Clearance: 1 + the index of its worst zone, or 0
	all   []site.Zone // the site's zones, and then one for each value of its keep-out mask

	topSpeed float64 // m/s; the robot's top speed before it is limited to its sensors

	// These are for a fork. The scratch space is nil until the first revision.
	original *Costmap
	revision *grid.Clearance
	points   []geom.Point
}

// tile names a square of floor.
type tile struct{ x, y int }

const tileSide = 1.0 // m

func tileAt(p geom.Point) tile {
	return tile{int(math.Floor(p.X / tileSide)), int(math.Floor(p.Y / tileSide))}
}

// tiles holds points by the square of floor that they are in.
type tiles map[tile][]geom.Point

func newTiles(points []geom.Point) tiles {
	t := tiles{}
	for _, p := range points {
		t[tileAt(p)] = append(t[tileAt(p)], p)
	}
	return t
}

// appendWithin adds the points that are within a box to a list.
func (t tiles) appendWithin(points []geom.Point, box geom.Box) []geom.Point {
	first, last := tileAt(box.Min), tileAt(box.Max)
	for y := first.y; y <= last.y && len(t) > 0; y++ {
		for x := first.x; x <= last.x; x++ {
			for _, p := range t[tile{x, y}] {
				if box.Contains(p) {
					points = append(points, p)
				}
			}
		}
	}
	return points
}

// New builds the costmap of a site for a robot.
func New(s *site.Site, model *robot.Model) *Costmap {
	topSpeed := model.Speed.Linear
	model = limitToSensorRange(model)
	edges := s.Edges()
	c := &Costmap{
		Site:      s,
		Model:     model,
		Margins:   marginsFor(model),
		Solids:    s.Solids(),
		Clearance: s.Clearance(edges),
		edges:     newTiles(edges),
		all:       slices.Clip(s.Zones),
		topSpeed:  topSpeed,
	}

	c.SolidClearance = c.Clearance
	if fences := s.Fences(); len(fences) > 0 {
		c.fences, c.FenceClearance = newTiles(fences), &grid.Clearance{}
		c.FenceClearance.Measure(c.Clearance.Window, fences)
		c.FenceClearance.Trim()
		c.Clearance = &grid.Clearance{Window: c.Clearance.Window, Metres: slices.Clone(c.Clearance.Metres)}
		for i, metres := range c.FenceClearance.Metres {
			c.Clearance.Metres[i] = min(c.Clearance.Metres[i], metres)
		}
	}
	if !c.Blank() {
		c.Structure = structure.New(s)
	}

	if len(s.Zones) > 0 || s.KeepOut != nil {
		c.zones = make([]uint16, c.Clearance.Len())
		for i := range s.Zones {
			c.paintZone(i)
		}
		c.paintMask()
	}
	return c
}

// Blank reports whether the site has no map and no walls, and so nothing to localise by.
func (c *Costmap) Blank() bool { return c.Site.Map == nil && len(c.Site.Walls) == 0 }

// AppendEdges adds the points along walls and unknown space within a box.
func (c *Costmap) AppendEdges(points []geom.Point, box geom.Box) []geom.Point {
	return c.edges.appendWithin(points, box)
}

// AppendFences adds the points along the borders of keep-out zones within a box.
func (c *Costmap) AppendFences(points []geom.Point, box geom.Box) []geom.Point {
	return c.fences.appendWithin(points, box)
}

// Zone returns the least traversable zone over a cell, or nil.
func (c *Costmap) Zone(cell grid.Cell) *site.Zone {
	if i, ok := c.Clearance.Index(cell); c.zones != nil && ok && c.zones[i] > 0 {
		return &c.all[c.zones[i]-1]
	}
	return nil
}

// Traversability is 1 on ordinary floor, less in a poor zone, and 0 where the
// robot's centre may not go.
func (c *Costmap) Traversability(cell grid.Cell) float64 {
	if !c.Site.Bounds.Contains(cell.Centre()) {
		return 0
	}
	if zone := c.Zone(cell); zone != nil {
		return zone.Traversability
	}
	return 1
}

// KeepOutDepth returns how far a point is within a keep-out zone, in metres, or 0.
func (c *Costmap) KeepOutDepth(p geom.Point) float64 {
	if _, within := c.Site.Forbids(p); within {
		return c.FenceClearance.At(p)
	}
	return 0
}

// SpeedLimit returns how fast the robot may go at a point, in m/s.
func (c *Costmap) SpeedLimit(p geom.Point) float64 {
	return min(c.Model.Speed.Linear, c.Site.SpeedLimit(p, c.topSpeed))
}

func (c *Costmap) paintMask() {
	if c.Site.KeepOut == nil {
		return
	}
	for value := 1; value <= grid.Full; value++ {
		c.all = append(c.all,
			site.Zone{Name: site.KeepOutZone, Traversability: float64(grid.Full-value) / grid.Full})
	}

	for i, cell := range c.Clearance.Cells {
		if value := c.Site.KeepOut.ValueAt(cell.Centre()); value > 0 {
			if zone := len(c.Site.Zones) + value; c.all[zone-1].Traversability < c.Traversability(cell) {
				c.zones[i] = uint16(zone)
			}
		}
	}
}

// paintZone fills a zone's polygon, row by row.
func (c *Costmap) paintZone(index int) {
	zone, window := c.Site.Zones[index], c.Clearance.Window
	rows := grid.Covering(geom.BoxAround(zone.Polygon...))
	top := min(rows.First.Y+rows.Height, window.First.Y+window.Height)

	for y := max(rows.First.Y, window.First.Y); y < top; y++ {
		borders := crossings(zone.Polygon, grid.Cell{Y: y}.Centre().Y)
		for pair := range slices.Chunk(borders, 2) {
			first := max(int(math.Round(pair[0]/grid.Pitch)), window.First.X)
			end := min(int(math.Round(pair[1]/grid.Pitch)), window.First.X+window.Width)

			for x := first; x < end; x++ {
				cell := grid.Cell{X: x, Y: y}
				if zone.Traversability < c.Traversability(cell) {
					i, _ := window.Index(cell)
					c.zones[i] = uint16(index + 1)
				}
			}
		}
	}
}

// crossings returns, in order, the x at which a polygon's edges cross a row.
func crossings(polygon geom.Polygon, y float64) []float64 {
	var xs []float64
	for i := range polygon {
		if edge := polygon.Edge(i); (edge.From.Y > y) != (edge.To.Y > y) {
			xs = append(xs, edge.From.Towards(edge.To, (y-edge.From.Y)/(edge.To.Y-edge.From.Y)).X)
		}
	}
	slices.Sort(xs)
	return xs
}
