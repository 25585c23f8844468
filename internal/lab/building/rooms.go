package building

import (
	"math/rand/v2"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

// Kind is a kind of building with rooms on both sides of a corridor. Each pair of numbers is a range to
// draw from, in metres.
type Kind struct {
	width, depth, corridor, door [2]float64

	unequal   bool         // each room has a width of its own
	bathroom  geom.Point   // the size of a closed room in the corner by the corridor; zero for none
	furniture []geom.Point // the size of each piece in a room: along its wall, and out from it
}

// The kinds of building. The rooms of a ward or a hotel are all of one size.
var (
	Ward = Kind{
		width: [2]float64{3.8, 5}, depth: [2]float64{4.5, 6},
		corridor: [2]float64{2, 2.6}, door: [2]float64{1.1, 1.3},
		furniture: []geom.Point{ // two beds, a cupboard, two lockers and a chair
			{X: 1, Y: 2.1}, {X: 1, Y: 2.1}, {X: 1.2, Y: 0.6}, {X: 0.5, Y: 0.5}, {X: 0.5, Y: 0.5}, {X: 0.6, Y: 0.6},
		},
	}
	Hotel = Kind{
		width: [2]float64{3.6, 4.2}, depth: [2]float64{5.5, 6.5},
		corridor: [2]float64{1.5, 1.9}, door: [2]float64{0.95, 1.05},
		bathroom: geom.Point{X: 1.7, Y: 2},
		furniture: []geom.Point{ // a bed, a desk, a wardrobe, a bedside table and an armchair
			{X: 1.6, Y: 2}, {X: 1.2, Y: 0.55}, {X: 1, Y: 0.6}, {X: 0.45, Y: 0.4}, {X: 0.7, Y: 0.7},
		},
	}
	Office = Kind{
		width: [2]float64{3, 6.5}, depth: [2]float64{4, 5.5},
		corridor: [2]float64{1.6, 2.2}, door: [2]float64{0.95, 1.1},
		unequal: true,
		furniture: []geom.Point{ // two desks, a bookcase, a cabinet and a chair
			{X: 1.6, Y: 0.8}, {X: 0.8, Y: 1.6}, {X: 1.8, Y: 0.4}, {X: 0.5, Y: 0.6}, {X: 0.55, Y: 0.55},
		},
	}
)

const (
	// A side of the corridor has from minRooms to maxRooms rooms.
	minRooms, maxRooms = 3, 6

	// connectedShare is the chance that a door joins two neighbouring rooms, and so gives a second way in.
	connectedShare = 0.25

	// jamb is the wall between a door and the nearest corner, in metres.
	jamb = 0.4
)

// The walls that furniture stands against, as seen from the corridor.
const (
	backWall = iota
	leftWall
	rightWall
	furnishedWalls
)

// layout is the walls, doors and furniture of a generated building.
type layout struct {
	walls, doors []geom.Segment
	furniture    []piece
}

// room is the size of a room and of its doors, in metres. In a room's own frame, x runs along the corridor
// from the room's corner, and y runs away from the corridor.
type room struct{ width, depth, door float64 }

// layOut draws a building. The middle of its corridor is at the origin of a frame. One side is the other
// turned by half a turn, so that rooms look alike across the corridor too.
func (k Kind) layOut(frame geom.Pose, sameFurniture bool, random *rand.Rand) (l layout) {
	draw := func(span [2]float64) float64 { return uniform(random, span[0], span[1]) }

	corridor, length := draw(k.corridor), 0.0
	rooms := slices.Repeat([]room{{draw(k.width), draw(k.depth), draw(k.door)}},
		minRooms+random.IntN(maxRooms-minRooms+1))
	for i := range rooms {
		if k.unequal {
			rooms[i].width = draw(k.width)
		}
		length += rooms[i].width
	}

	furniture := k.furnish(rooms[0], random)
	for _, side := range []geom.Pose{frame, frame.Then(halfTurn)} {
		corner := side.Then(geom.NewPose(-length/2, corridor/2, 0))
		l.addWall(corner, geom.Point{Y: -corridor}, geom.Point{})

		for i, r := range rooms {
			l.addRoom(corner, r, k.bathroom, i > 0 && random.Float64() < connectedShare)
			if !sameFurniture || k.unequal {
				furniture = k.furnish(r, random)
			}
			for _, box := range furniture {
				l.furniture = append(l.furniture, newBox(corner, box))
			}
			corner = corner.Then(geom.NewPose(r.width, 0, 0))
		}
		l.addWall(corner, geom.Point{}, geom.Point{Y: rooms[0].depth})
	}
	return l
}

func (l *layout) addWall(frame geom.Pose, through ...geom.Point) {
	for i := 1; i < len(through); i++ {
		l.walls = append(l.walls,
			geom.Segment{From: frame.FromLocal(through[i-1]), To: frame.FromLocal(through[i])})
	}
}

// addWallWithDoor adds a wall that has a door of some width near its end.
func (l *layout) addWallWithDoor(frame geom.Pose, from, to geom.Point, width float64) {
	back := from.Sub(to).Unit()
	first, second := to.Add(back.Scale(jamb+width)), to.Add(back.Scale(jamb))
	l.addWall(frame, from, first)
	l.addWall(frame, second, to)
	l.doors = append(l.doors, geom.Segment{From: frame.FromLocal(first), To: frame.FromLocal(second)})
}

// addRoom adds a room's walls, except the one that it shares with the next room. A connected room has a
// door to the room before it.
func (l *layout) addRoom(frame geom.Pose, r room, bathroom geom.Point, connected bool) {
	l.addWallWithDoor(frame, geom.Point{}, geom.Point{X: r.width}, r.door)
	l.addWall(frame, geom.Point{Y: r.depth}, geom.Point{X: r.width, Y: r.depth})
	if connected {
		l.addWallWithDoor(frame, geom.Point{}, geom.Point{Y: r.depth}, r.door)
	} else {
		l.addWall(frame, geom.Point{}, geom.Point{Y: r.depth})
	}
	if bathroom != (geom.Point{}) {
		l.addWall(frame, geom.Point{X: bathroom.X}, bathroom, geom.Point{Y: bathroom.Y})
	}
}

// furnish stands the kind's furniture against the side and back walls of a room, clear of where doors may
// be. It leaves out a piece for which it finds no place.
func (k Kind) furnish(r room, random *rand.Rand) (boxes []geom.Box) {
	const tries = 50

	inset := jamb + r.door/2
	doorways := []geom.Point{{X: r.width - inset}, {Y: r.depth - inset}, {X: r.width, Y: r.depth - inset}}
	var backs []int // the wall that each box stands against
	fits := func(box geom.Box, back int) bool {
		for i, other := range boxes {
			if box.Meets(other) || backs[i] != back && box.Grow(aisle).Meets(other) {
				return false
			}
		}
		bathroom := geom.Box{Max: k.bathroom}
		if k.bathroom != (geom.Point{}) && back != leftWall {
			bathroom = bathroom.Grow(aisle) // the way into the room leads round it
		}
		return !box.Meets(bathroom) && !slices.ContainsFunc(doorways, box.Grow(doorRoom).Contains)
	}

	for _, size := range k.furniture {
		for range tries {
			back := random.IntN(furnishedWalls)
			if box := r.against(back, size, random.Float64()); fits(box, back) {
				boxes, backs = append(boxes, box), append(backs, back)
				break
			}
		}
	}
	return boxes
}

// against returns the box of a piece that stands a share of the way along a wall.
func (r room) against(wall int, size geom.Point, share float64) geom.Box {
	if wall != backWall {
		size.X, size.Y = size.Y, size.X
	}
	floor := geom.Box{Max: geom.Point{X: r.width, Y: r.depth}}.Grow(-wallThickness / 2)
	slack := floor.Size().Sub(size)
	offsets := [...]geom.Point{
		backWall:  {X: share * slack.X, Y: slack.Y},
		leftWall:  {Y: share * slack.Y},
		rightWall: {X: slack.X, Y: share * slack.Y},
	}
	corner := floor.Min.Add(offsets[wall])
	return geom.Box{Min: corner, Max: corner.Add(size)}
}
