// Package building makes true buildings that differ from their maps, for the benchmarks. It finds the
// furniture and doors on a real map, or generates rooms along a corridor, and then changes them. It uses
// none of the navigator's code, so that the navigator has no say in what it is tested on.
package building

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
)

const (
	// Of the furniture that changes, removedShare is taken away and the rest is moved.
	removedShare = 0.25

	// A piece moves from minMove to maxMove metres: from a nudge to across a room.
	minMove, maxMove = 0.1, 4.0

	// floorPerAddition is the floor for each new piece when all the furniture changes, in square metres.
	floorPerAddition = 40

	// A new piece has sides of minSide to maxSide metres: from a bin to a trolley.
	minSide, maxSide = 0.35, 1.2

	// shutShare is the chance that a door is shut.
	shutShare = 0.1

	// People leave doorRoom metres free round the middle of a door, and a way of aisle metres past a piece.
	doorRoom, aisle = 0.7, 1.0

	// wallThickness is that of a generated wall or a shut door on a raster, in metres.
	wallThickness = 0.1
)

// Building is a site together with what can change in it. Its methods change nothing.
type Building struct {
	Site *site.Site // what the robot is told

	furnished *grid.Occupancy // the floor as it was when it was mapped
	bare      *grid.Occupancy // the floor with no furniture
	axis      geom.Point      // the direction of most walls
	furniture []piece
	doors     []geom.Segment
	walls     []geom.Segment // the drawn walls without the furniture; nil if the site has a map
}

// Change returns a true building. The given share of the furniture is moved or removed, and new pieces are
// added in proportion. Whatever the share, some doors are shut and the whole is warped.
func (b *Building) Change(share float64, random *rand.Rand) *site.Site {
	warp := newWarp(random)
	floor, furniture := b.rearrange(share, random)

	var shut []geom.Segment
	for _, door := range b.doors {
		if random.Float64() < shutShare {
			shut = append(shut, door)
			paintWall(floor, door)
		}
	}

	if b.Site.Map != nil {
		return &site.Site{Bounds: b.Site.Bounds, Map: warp.raster(floor)}
	}
	return &site.Site{Bounds: b.Site.Bounds, Walls: warp.walls(slices.Concat(b.walls, shut, sides(furniture)))}
}

// rearrange changes a share of the furniture. It returns the floor, and all the pieces that stand on it.
func (b *Building) rearrange(share float64, random *rand.Rand) (*grid.Occupancy, []piece) {
	pieces := slices.Clone(b.furniture)
	random.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
	count := int(math.Round(share * float64(len(pieces))))
	lifted, standing := pieces[:count], pieces[count:]

	floor := without(b.furnished, lifted)
	put := func(p piece, found bool) {
		if found {
			p.paint(floor)
			standing = append(standing, p)
		}
	}
	for _, p := range lifted {
		if random.Float64() >= removedShare {
			put(b.move(p, floor, random))
		}
	}

	area := float64(b.bare.Count(grid.Free)) * b.bare.Resolution * b.bare.Resolution
	for range int(math.Ceil(share * area / floorPerAddition)) {
		put(b.newPiece(floor, random))
	}
	return floor, standing
}

// move finds another place for a piece in its room. Each doubling of the distance is as likely as the
// next, and a piece that moves further may turn further.
func (b *Building) move(p piece, floor *grid.Occupancy, random *rand.Rand) (_ piece, found bool) {
	const distances, directions = 5, 10 // how many of each are tried

	for range distances {
		distance := minMove * math.Pow(maxMove/minMove, random.Float64())
		for range directions {
			direction := geom.Direction(uniform(random, -math.Pi, math.Pi))
			moved := p.moved(direction.Scale(distance), uniform(random, -1, 1)*min(distance, math.Pi))
			if freeRun(b.bare, p.middle, direction, distance) >= distance && b.hasRoomFor(moved, floor) {
				return moved, true
			}
		}
	}
	return piece{}, false
}

// newPiece finds a place anywhere on the floor for a box of random size.
func (b *Building) newPiece(floor *grid.Occupancy, random *rand.Rand) (_ piece, found bool) {
	const tries = 200

	half := geom.Point{X: uniform(random, minSide, maxSide), Y: uniform(random, minSide, maxSide)}.Scale(0.5)
	bounds := b.Site.Bounds
	for range tries {
		at := geom.NewPose(uniform(random, bounds.Min.X, bounds.Max.X),
			uniform(random, bounds.Min.Y, bounds.Max.Y), uniform(random, 0, math.Pi))
		if floor.StateAt(at.Point) != grid.Free {
			continue
		}
		if p := newBox(at, geom.Box{Min: half.Scale(-1), Max: half}); b.hasRoomFor(p, floor) {
			return p, true
		}
	}
	return piece{}, false
}

// hasRoomFor reports whether a piece stands on free floor, clear of the doors, with a way past it.
func (b *Building) hasRoomFor(p piece, floor *grid.Occupancy) bool {
	surroundings := p.shape.Extent().Grow(doorRoom)
	var doors []geom.Point
	for _, door := range b.doors {
		if surroundings.Contains(door.Middle()) {
			doors = append(doors, door.Middle())
		}
	}

	axes := [2]geom.Point{b.axis, b.axis.Left()}
	var ahead, behind [2]float64 // m that the piece reaches from its middle along each axis
	for i, centre := range p.cells(floor) {
		inDoor := func(door geom.Point) bool { return door.Distance(centre) < doorRoom }
		if floor.Cells[i] != grid.Free || slices.ContainsFunc(doors, inDoor) {
			return false
		}
		for k, axis := range axes {
			along := centre.Sub(p.middle).Dot(axis)
			ahead[k], behind[k] = max(ahead[k], along), max(behind[k], -along)
		}
	}

	passable := func(direction geom.Point, reach float64) bool {
		return freeRun(floor, p.middle, direction, reach+aisle) >= reach+aisle
	}
	for k, axis := range axes {
		if !passable(axis, ahead[k]) && !passable(axis.Scale(-1), behind[k]) {
			return false
		}
	}
	return true
}

func uniform(random *rand.Rand, low, high float64) float64 { return low + (high-low)*random.Float64() }
