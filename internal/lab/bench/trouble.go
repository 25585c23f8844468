package bench

import (
	"fmt"
	"math/rand/v2"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
)

// offices returns a floor with two corridors that are joined at their ends, and rooms on
// and between them. Some doors have a short way round, some a long one and some none.
func offices() *site.Site {
	const room, depth, corridor, door = 5.0, 4.0, 2.0, 1.0 // m
	const rooms = 5                                        // in each row

	s := &site.Site{Bounds: geom.Box{Max: geom.Point{X: rooms*room + 2*corridor, Y: 3*depth + 2*corridor}}}
	s.Walls = s.Bounds.Outline().Edges()
	wall := func(from, to geom.Point, withDoor bool) {
		if !withDoor {
			s.Walls = append(s.Walls, geom.Segment{From: from, To: to})
			return
		}
		half := to.Sub(from).Unit().Scale(door / 2)
		first, second := from.Towards(to, 0.4).Sub(half), from.Towards(to, 0.4).Add(half)
		s.Walls = append(s.Walls, geom.Segment{From: from, To: first}, geom.Segment{From: second, To: to})
		s.Doors = append(s.Doors,
			site.Door{Name: fmt.Sprint(len(s.Doors) + 1), Segment: geom.Segment{From: first, To: second}})
	}

	for row := range 3 {
		low := float64(row) * (depth + corridor)
		for i := range rooms + 1 {
			x := corridor + float64(i)*room
			wall(geom.Point{X: x, Y: low}, geom.Point{X: x, Y: low + depth}, i == 1 || i == 4)
			if i < rooms && row > 0 {
				wall(geom.Point{X: x, Y: low}, geom.Point{X: x + room, Y: low}, row == 2 || i != 2)
			}
			if i < rooms && row < 2 {
				wall(geom.Point{X: x, Y: low + depth}, geom.Point{X: x + room, Y: low + depth}, row == 0 || i != 3)
			}
		}
	}
	return s
}

// addTrouble shuts a door on a route, or puts a crowd or a heap of clutter on it. It returns which.
func addTrouble(j *journey, space *freeSpace, route polyline, random *rand.Rand) (kind string) {
	const (
		heap    = 3   // obstacles
		crowd   = 5   // people
		milling = 2.0 // m that the people stray from the route
	)

	var doors []int
	for i, door := range j.Site.Doors {
		for k := 1; k < len(route); k++ {
			if door.Crosses(geom.Segment{From: route[k-1], To: route[k]}) {
				doors = append(doors, i)
			}
		}
	}

	at, choice := random.IntN(len(route)), random.IntN(3)
	switch {
	case choice == 0 && len(doors) > 0:
		j.World.Events = []scenario.DoorEvent{{Door: doors[random.IntN(len(doors))], Shut: true}}
		return "a shut door"

	case choice == 1:
		for try := 0; try < 100*crowd && len(j.World.People) < crowd; try++ {
			var path []geom.Point
			for range 12 {
				off := geom.Point{X: uniform(random, -milling, milling), Y: uniform(random, -milling, milling)}
				p := route[at].Add(off)
				if space.At(p) > 2*scenario.PersonRadius && space.Sees(route[at], p) {
					path = append(path, p)
				}
			}
			if len(path) > 1 {
				j.World.People = append(j.World.People, randomPerson(path, random))
			}
		}
		return "a crowd"

	default:
		for range heap {
			near := min(max(at+random.IntN(9)-4, 0), len(route)-1)
			if piece := randomClutter(route, near, random); space.leavesRoomAtEnds(route, piece) {
				j.World.Obstacles = append(j.World.Obstacles, piece)
			}
		}
		return "clutter"
	}
}
