// Package site describes a building as the robot is told it: the map, and the
// names that users give to its parts. It may not know what is true of the
// building now, such as which doors are shut.
package site

import (
	"slices"
	"sync"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/model/raycast"
)

// DefaultRadius is the default goal tolerance, in metres: how near to a place counts as there.
const DefaultRadius = 0.3

// DefaultYawTolerance is the default tolerance of a goal's heading, in radians. It is the same as Nav2's.
const DefaultYawTolerance = 0.25

// Side is a side of a corridor, as seen in the direction of travel.
type Side int8

// The sides. The y axis points to the left.
const (
	Right Side = iota - 1
	NoSide
	Left
)

// Site is a building, or one floor of a building. Its lists keep the order of the file.
//
// A building with floors lists the places, doors and zones of them all, and has the map of the first. On
// gives the site of one floor, which is what a position must be compared with.
type Site struct {
	Floors []*Site // empty for a building that names no floor
	Floor  string  // the name of a floor's own site
	Lifts  []Lift

	Map    *grid.Occupancy // nil for a site that has drawn walls alone
	Bounds geom.Box        // where the robot's centre may go; not a wall
	Walls  []geom.Segment
	Places []Place
	Doors  []Door
	Zones  []Zone
	Masks

	// Parking names the places where idle robots stand, and Refuges those where robots go in an evacuation.
	Parking, Refuges []string

	// TimeZone is the zone of all times of day. If it is nil, they are in the computer's, or in UTC in
	// simulation.
	TimeZone *time.Location

	// Jobs are the site's own. ReturnTo names the place for a load that nobody takes; if empty, it goes back.
	Jobs     []Job
	ReturnTo string

	Skills  []Skill
	Reserve *Reserve // nil if the robot does not manage its battery

	// The knowledge sources that users give. Either may be nil.
	Rules  *apl.Program
	Policy *policy.Policy

	// ServedBounds is what Bounds would be if the map's unexplored grey were read as map_server reads it.
	// Stored experience may be named after it. It is zero unless the map comes from a file.
	ServedBounds geom.Box

	// FixedMap is set if the robot must not learn how the floor differs from the map and the walls. It is
	// for maps on which things that no sensor sees are painted as solid.
	FixedMap bool

	// KeepTo is the side of a corridor that robots keep to.
	KeepTo Side

	// AskForWay names the skill by which the robot asks people to let it by, if it has one.
	AskForWay string

	// AwaitsMap is set if the map is to come on a topic, and has not yet.
	AwaitsMap bool

	prepare sync.Once
	solids  raycast.Scene
}

// WithMap returns a copy of the site with another map. With a nil map the copy has no extent, and awaits
// a map.
func (s *Site) WithMap(m *grid.Occupancy) *Site {
	mapped := &Site{
		Map: m, Walls: s.Walls, Places: s.Places, Doors: s.Doors, Zones: s.Zones, AwaitsMap: m == nil,
		Masks: s.Masks, Skills: s.Skills, Reserve: s.Reserve, Rules: s.Rules, Policy: s.Policy,
		FixedMap: s.FixedMap, KeepTo: s.KeepTo, AskForWay: s.AskForWay,
		TimeZone: s.TimeZone, Jobs: s.Jobs, ReturnTo: s.ReturnTo,
		Floors: s.Floors, Floor: s.Floor, Lifts: s.Lifts, Parking: s.Parking, Refuges: s.Refuges,
	}
	if m != nil {
		mapped.Bounds = m.Explored()
	}
	return mapped
}

// WithDock returns a copy of the site for a robot with other docks. The site must have a reserve.
func (s *Site) WithDock(dock string, others ...string) *Site {
	reserve := *s.Reserve
	reserve.Dock, reserve.OtherDocks = dock, others

	own := s.Copy()
	own.Reserve = &reserve
	return own
}

// Copy returns a site that shares this one's map and lists.
func (s *Site) Copy() *Site {
	own := s.WithMap(s.Map)
	own.Bounds, own.ServedBounds, own.AwaitsMap = s.Bounds, s.ServedBounds, s.AwaitsMap
	return own
}

// Solids returns the walls and the map's occupied cells. They are prepared on
// the first call, after which the site must not change.
func (s *Site) Solids() raycast.Scene {
	s.prepare.Do(func() { s.solids = raycast.New(s.Map, s.Walls) })
	return s.solids
}

// Place is somewhere to go.
type Place struct {
	Name   string
	Floor  string
	At     geom.Point
	Radius float64 // m, the goal tolerance

	// The robot is to end facing Yaw, unless YawTolerance is 0. Both are in radians.
	Yaw, YawTolerance float64

	Hours calendar.Hours // when a robot may come
}

// Door is a segment across a gap, which may be shut.
type Door struct {
	Name  string
	Floor string
	geom.Segment

	Hours calendar.Hours // when a robot may pass

	Automatic bool   // it is shut until it is asked to open
	Lift      string // the lift that it belongs to, if any; only a floor's own site lists such doors

	// Skills work an automatic door. Without them, RMFName is what Open-RMF calls it, if that is not its Name.
	Skills  DoorSkills
	RMFName string
}

// Zone is an area that is hard to cross, or has rules of traffic.
type Zone struct {
	Name           string
	Floor          string
	Polygon        geom.Polygon
	Traversability float64 // 1 is ordinary floor; 0 is never entered

	OneWay     geom.Point // the direction in which it may be crossed; zero for any
	Speed      float64    // m/s at most; 0 for no limit
	NoStopping bool
}

// Place finds a place by name.
func (s *Site) Place(name string) (Place, bool) {
	for _, place := range s.Places {
		if place.Name == name {
			return place, true
		}
	}
	return Place{}, false
}

// PlaceAt finds the first place that a point of a floor is at, as AtPlace defines it.
func (s *Site) PlaceAt(floor string, p geom.Point) (Place, bool) {
	s = s.On(floor)
	for _, place := range s.Places {
		if s.AtPlace(p, place.At, place.Radius) {
			return place, true
		}
	}
	return Place{}, false
}

// PlaceNames lists the names of the places.
func (s *Site) PlaceNames() []string { return names(s.Places, func(p Place) string { return p.Name }) }

// DoorNames lists the names of the doors.
func (s *Site) DoorNames() []string { return names(s.Doors, func(d Door) string { return d.Name }) }

// ZoneNames lists the names of the zones.
func (s *Site) ZoneNames() []string { return names(s.Zones, func(z Zone) string { return z.Name }) }

// AllHours returns the opening hours of the places and doors that have any.
func (s *Site) AllHours() (all []calendar.Hours) {
	for _, p := range s.Places {
		all = append(all, p.Hours)
	}
	for _, d := range s.Doors {
		all = append(all, d.Hours)
	}
	return slices.DeleteFunc(all, func(h calendar.Hours) bool { return len(h) == 0 })
}

func names[T any](items []T, name func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = name(item)
	}
	return all
}

// Forbids names what keeps the robot from a point, as in "zone stairs", if anything does.
func (s *Site) Forbids(p geom.Point) (name string, forbidden bool) {
	for _, zone := range s.Zones {
		if zone.Traversability == 0 && zone.Polygon.Contains(p) {
			return "zone " + zone.Name, true
		}
	}
	if s.KeepsOut(p) {
		return "zone " + KeepOutZone, true
	}
	return "", false
}

// Edges returns points along all that the robot must keep away from: drawn
// walls, and the border of the map's free space.
func (s *Site) Edges() []geom.Point {
	var points []geom.Point
	if s.Map != nil {
		points = s.Map.Boundary(grid.Free, grid.Pitch)
	}
	for _, wall := range s.Walls {
		for p := range wall.Points(grid.Pitch) {
			points = append(points, p)
		}
	}
	return points
}

// Fences returns points along the borders of the keep-out mask, and of the zones that are never entered.
func (s *Site) Fences() (points []geom.Point) {
	if s.KeepOut != nil {
		points = s.KeepOut.Boundary(grid.Occupied, grid.Pitch)
	}
	for _, zone := range s.Zones {
		for i := 0; zone.Traversability == 0 && i < len(zone.Polygon); i++ {
			if border, some := s.Bounds.Grow(boundsMargin).Clip(zone.Polygon.Edge(i)); some {
				points = slices.AppendSeq(points, border.Points(grid.Pitch))
			}
		}
	}
	return points
}

// boundsMargin is how far clearance is measured beyond the bounds, in metres, so that a wall just outside
// them still counts.
const boundsMargin = 1.0

// Clearance returns the distance transform of the site's edges, which the caller passes in. It is 0
// wherever the map is not free.
func (s *Site) Clearance(edges []geom.Point) *grid.Clearance {
	clearance := &grid.Clearance{}
	clearance.Measure(grid.Covering(s.Bounds.Grow(boundsMargin)), edges)
	clearance.Trim()

	if s.Map != nil {
		for i, cell := range clearance.Cells {
			if s.Map.StateAt(cell.Centre()) != grid.Free {
				clearance.Metres[i] = 0
			}
		}
	}
	return clearance
}
