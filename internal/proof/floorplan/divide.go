package floorplan

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// Plan is the areas that one robot can reach from its start, which is in area 0. An area spans the floors
// that a dependable lift joins. If a lift is a barrier, its shaft between two stops is an area, like a
// doorway. So a ride passes the areas of the floors between, at which the lift may leave the robot.
//
// A plan takes every zone to be two-way. CheckOneWay says whether that is safe.
type Plan struct {
	regions.Plan

	building *Building
	start    Position
	barriers []Barrier
	pieces   []piece
	merged   []int // for each area of the pieces and the shafts, its number in the plan
}

// piece is a part of one floor that is connected without lifts.
type piece struct {
	*regions.Plan
	floor *site.Site
	first int // the number of its first area, among those of all pieces and shafts
}

// Divide cuts all that can be reached from a position into areas, at some doors and lifts.
func (b *Building) Divide(start Position, barriers []Barrier) *Plan {
	p := &Plan{building: b, start: start, barriers: barriers}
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
	p.merge()
	return p
}

func (p *Plan) reachesCabin(stop site.Stop) bool {
	_, area := p.berth(Cabin(&stop).Place())
	return area != regions.Nowhere
}

// addPiece adds the areas that can be reached from a position without a lift.
func (p *Plan) addPiece(from Position) {
	b := p.building
	part := b.twoWayAtlas(from.Floor).Divide(from.Point, b.doorsOn(from.Floor, p.barriers))
	first := len(p.Areas)
	p.pieces = append(p.pieces, piece{part, b.Site.On(from.Floor), first})
	for _, area := range part.Areas {
		area.Next = slices.Clone(area.Next)
		for i := range area.Next {
			area.Next[i] += first
		}
		p.Areas = append(p.Areas, area)
	}
}

// addShaft adds what a lift leads to, and an area between each two of its stops that have room for the robot.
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
		_, cabin := p.berth(Cabin(&stop).Place())
		if cabin == regions.Nowhere {
			continue
		}
		if below != regions.Nowhere {
			shaft := len(p.Areas)
			p.Areas = append(p.Areas, regions.Area{Doors: barred, Next: []int{below, cabin}})
			p.Areas[below].Next = append(p.Areas[below].Next, shaft)
			p.Areas[cabin].Next = append(p.Areas[cabin].Next, shaft)
		}
		below = cabin
	}
}

// merge makes one area of any neighbours that no barrier tells apart.
func (p *Plan) merge() {
	apart := p.Areas
	p.Areas, p.merged = nil, slices.Repeat([]int{regions.Nowhere}, len(apart))
	for seed, area := range apart {
		if p.merged[seed] != regions.Nowhere {
			continue
		}
		p.merged[seed] = len(p.Areas)
		for queue := []int{seed}; len(queue) > 0; queue = queue[1:] {
			for _, next := range apart[queue[0]].Next {
				if p.merged[next] == regions.Nowhere && apart[next].Doors == area.Doors {
					p.merged[next] = len(p.Areas)
					queue = append(queue, next)
				}
			}
		}
		p.Areas = append(p.Areas, regions.Area{Doors: area.Doors})
	}

	for i, area := range apart {
		whole := &p.Areas[p.merged[i]]
		for _, next := range area.Next {
			if p.merged[next] != p.merged[i] && !slices.Contains(whole.Next, p.merged[next]) {
				whole.Next = append(whole.Next, p.merged[next])
			}
		}
	}
}

// berth is like Berth, but numbers the area among those of the pieces.
func (p *Plan) berth(place msgs.Place) (at geom.Point, area int) {
	at = geom.Point{X: place.X, Y: place.Y}
	for _, part := range p.pieces {
		if part.floor != p.building.Site.On(place.Floor) {
			continue
		}
		if at, area = part.Berth(place); area != regions.Nowhere {
			return at, part.first + area
		}
	}
	return at, regions.Nowhere
}

// Berth returns the position at which the robot stops for a place, and the area of that position.
func (p *Plan) Berth(place msgs.Place) (Position, int) {
	at, area := p.berth(place)
	if area != regions.Nowhere {
		area = p.merged[area]
	}
	return Position{place.Floor, at}, area
}

// AreaAt returns the area that a robot stands in.
func (p *Plan) AreaAt(at Position) int {
	for _, part := range p.pieces {
		if part.floor != p.building.Site.On(at.Floor) {
			continue
		}
		if area := part.AreaAt(at.Point); area != regions.Nowhere {
			return p.merged[part.first+area]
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

// FloorsOf names the floors that an area lies on. It is empty for a site with no floors.
func (p *Plan) FloorsOf(area int) (floors []string) {
	for _, floor := range p.building.Site.Floors {
		if slices.ContainsFunc(p.pieces, func(part piece) bool {
			return part.floor == floor && slices.Contains(p.merged[part.first:part.first+len(part.Areas)], area)
		}) {
			floors = append(floors, floor.Floor)
		}
	}
	return floors
}
