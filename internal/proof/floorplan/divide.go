package floorplan

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// Plan is the areas that one robot can reach from its start, which is in area 0. Each room lies on one floor.
// A lift makes neighbours of the areas at its neighbouring stops. If it is a barrier, its shaft between them
// is an area, like a doorway. So a ride passes the areas of the floors between, at which the lift may leave
// the robot.
//
// A plan takes every zone to be two-way. CheckOneWay says whether that is safe.
type Plan struct {
	regions.Plan

	building *Building
	start    Position
	barriers []Barrier
	pieces   []piece
	loops    map[int][]int // by room, the other rooms that a route may pass before it comes back
}

// piece is a part of one floor that is connected without lifts.
type piece struct {
	*regions.Plan
	floor *site.Site
	first int // the number of its first area in the plan
}

// Divide cuts all that can be reached from a position into areas, at some doors and lifts.
func (b *Building) Divide(start Position, barriers []Barrier) *Plan {
	p := &Plan{building: b, start: start, barriers: barriers, loops: map[int][]int{}}
	p.addPiece(start)

	joined := make([]bool, len(b.Site.Lifts))
	for grew := true; grew; {
		grew = false
		for i := range b.Site.Lifts {
			if lift := &b.Site.Lifts[i]; !joined[i] && slices.ContainsFunc(lift.Stops, p.reachesCabin) {
				p.addShaft(lift)
				joined[i], grew = true, true
			}
		}
	}
	return p
}

func (p *Plan) reachesCabin(stop site.Stop) bool {
	_, area := p.Berth(Cabin(&stop).Place())
	return area != regions.Nowhere
}

// addPiece adds the areas that can be reached from a position without a lift.
func (p *Plan) addPiece(from Position) {
	b := p.building
	part := b.twoWayAtlas(from.Floor).Divide(from.Point, b.doorsOn(from.Floor, p.barriers), b.Atlas(from.Floor))
	first := len(p.Areas)
	p.pieces = append(p.pieces, piece{part, b.Site.On(from.Floor), first})
	for self, area := range part.Areas {
		for _, room := range part.Loops(self) {
			p.loops[first+self] = append(p.loops[first+self], first+room)
		}
		area.Next = slices.Clone(area.Next)
		for i := range area.Next {
			area.Next[i] += first
		}
		p.Areas = append(p.Areas, area)
	}
}

// addShaft adds what a lift leads to, and joins those of its stops that have room for the robot.
func (p *Plan) addShaft(lift *site.Lift) {
	var barred regions.Doors
	if i := slices.IndexFunc(p.barriers, func(b Barrier) bool { return b.Name == lift.Name }); i >= 0 {
		barred = 1 << i
	}

	below := regions.Nowhere
	for _, stop := range lift.Stops {
		if !p.reachesCabin(stop) && p.building.Fits(&stop) {
			p.addPiece(Cabin(&stop))
		}
		_, cabin := p.Berth(Cabin(&stop).Place())
		if cabin == regions.Nowhere {
			continue
		}
		if below != regions.Nowhere && barred != 0 {
			p.Areas = append(p.Areas, regions.Area{Doors: barred})
			p.join(below, len(p.Areas)-1)
			below = len(p.Areas) - 1
		}
		if below != regions.Nowhere {
			p.join(below, cabin)
		}
		below = cabin
	}
}

func (p *Plan) join(a, b int) {
	if !slices.Contains(p.Areas[a].Next, b) {
		p.Areas[a].Next, p.Areas[b].Next = append(p.Areas[a].Next, b), append(p.Areas[b].Next, a)
	}
}

// Loops returns the other rooms through which a route may leave a room and come back to it. They are on the
// room's own floor, since the robot takes no lift to where it can drive.
func (p *Plan) Loops(room int) []int { return p.loops[room] }

// OnTheWay returns the first area of a journey, and then every room that the journey may pass. That includes
// the rooms of any shortcut, and of any detour once a door is found shut.
func (p *Plan) OnTheWay(from, to int) []int {
	between := p.Between(from, to)
	areas := append([]int{from}, slices.DeleteFunc(slices.Clone(between[1:]), p.IsDoorway)...)
	for _, area := range between {
		for _, room := range p.Loops(area) {
			if !slices.Contains(areas, room) {
				areas = append(areas, room)
			}
		}
	}
	return areas
}

// BehindBarrier reports whether a barrier lies on some path from the start to an area that visits no area
// twice.
func (p *Plan) BehindBarrier(area int) bool {
	return area > 0 && slices.ContainsFunc(p.Between(0, area), p.IsDoorway)
}

// Exposed reports whether a barrier may come between an area and a robot on its way there from the start.
func (p *Plan) Exposed(area int) bool {
	hasLoops := func(room int) bool { return len(p.Loops(room)) > 0 }
	return area != regions.Nowhere &&
		(p.BehindBarrier(area) || slices.ContainsFunc(p.Between(0, area), hasLoops))
}

// Berth returns the position at which the robot stops for a place, and the area of that position.
func (p *Plan) Berth(place msgs.Place) (at Position, area int) {
	at = Position{place.Floor, geom.Point{X: place.X, Y: place.Y}}
	for _, part := range p.pieces {
		if part.floor != p.building.Site.On(place.Floor) {
			continue
		}
		if at.Point, area = part.Berth(place); area != regions.Nowhere {
			return at, part.first + area
		}
	}
	return at, regions.Nowhere
}

// AreaAt returns the area that a robot stands in.
func (p *Plan) AreaAt(at Position) int {
	for _, part := range p.pieces {
		if part.floor != p.building.Site.On(at.Floor) {
			continue
		}
		if area := part.AreaAt(at.Point); area != regions.Nowhere {
			return part.first + area
		}
	}
	return regions.Nowhere
}

// Sees reports whether no wall is between a position and a point of its floor. It is false on a floor that
// the robot cannot reach.
func (p *Plan) Sees(from Position, to geom.Point) bool {
	floor := p.building.Site.On(from.Floor)
	i := slices.IndexFunc(p.pieces, func(part piece) bool { return part.floor == floor })
	return i >= 0 && p.pieces[i].Sees(from.Point, to)
}

// FloorOf names the floor of an area. It is empty for a shaft, and for a site with no floors.
func (p *Plan) FloorOf(area int) string {
	for _, part := range p.pieces {
		if area >= part.first && area < part.first+len(part.Areas) {
			return part.floor.Floor
		}
	}
	return ""
}
