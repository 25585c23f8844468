package rmf

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
)

// draft is the site that is being made.
type draft struct {
	floors            []*floor
	lifts             []site.Lift
	chargers, parking []string
}

// floor is the site's form of a level.
type floor struct {
	level  *level
	bounds geom.Box
	walls  []geom.Segment
	places []site.Place
	doors  []site.Door
	zones  []site.Zone

	lanes  []geom.Segment // they are not written, but show where robots are meant to get through
	shafts []shaft
}

// draw makes the site of a building whose positions are in metres.
func draw(b *building, said *remarks) *draft {
	d := &draft{}
	for _, l := range b.levels {
		if len(l.vertices) == 0 {
			said.leavef("level %s: nothing is drawn on it", l.name)
			continue
		}
		d.floors = append(d.floors, &floor{level: l, walls: l.segments(l.walls), lanes: l.segments(l.lanes)})
	}

	for _, l := range b.lifts {
		if lift, usable := placeLift(l, d.floors, said); usable {
			d.lifts = append(d.lifts, lift)
		}
	}
	if len(d.lifts) > 0 {
		said.notef(`the file has no speed for its lifts, so the default holds; give each lift its "takes"`)
	}
	d.addPlaces(said)
	d.addDoors(said)

	zones := d.registerOfLifts()
	for _, f := range d.floors {
		f.buildShafts()
		f.walls = tidy(f.walls)
		f.bound(said)
		f.fence(zones, said)
		f.checkWalls(said)
	}
	return d
}

// registerOfLifts returns a register in which the lifts and their doors have their names. No door or zone may
// have one of those.
func (d *draft) registerOfLifts() *register {
	names := newRegister()
	for _, lift := range d.lifts {
		names.given[lift.Name] = true
		for _, stop := range lift.Stops {
			names.given[lift.DoorName(stop.Floor)] = true
		}
	}
	return names
}

func (d *draft) addPlaces(said *remarks) {
	names := newRegister()
	for _, f := range d.floors {
		for _, v := range f.level.vertices {
			names.inFile[v.name] = true
		}
	}

	for _, f := range d.floors {
		for _, v := range f.level.vertices {
			name := placeName(v, f.level.name, names, said)
			if name == "" {
				continue
			}
			f.places = append(f.places, site.Place{Name: name, At: v.Point})
			if f.inShaft(v.Point) {
				said.notef("place %s lies in a lift, where no robot stays; send none there", name)
				continue
			}
			if v.charger {
				d.chargers = append(d.chargers, name)
			}
			if v.parking {
				d.parking = append(d.parking, name)
			}
		}
	}
}

// placeName returns the name of the place at a vertex. It is empty if the vertex is no place.
func placeName(v vertex, level string, names *register, said *remarks) (name string) {
	switch {
	case v.name != "":
		name = names.keep(v.name, level)
		if name != v.name {
			said.notef("another place is named %s, so the one on %s at %s is %s", v.name, level, position(v.Point),
				name)
		}
	case v.charger:
		name = names.coin("charger", level)
		said.notef("the charger on %s at %s has no name, so it is %s", level, position(v.Point), name)
	case v.parking:
		name = names.coin("parking", level)
		said.notef("the parking spot on %s at %s has no name, so it is %s", level, position(v.Point), name)
	}
	return name
}

func (d *draft) addDoors(said *remarks) {
	names := d.registerOfLifts()
	for _, f := range d.floors {
		for _, drawn := range f.level.doors {
			names.inFile[drawn.name] = true
		}
	}
	for _, f := range d.floors {
		for _, drawn := range f.level.doors {
			f.addDoor(drawn, names, said)
		}
	}
}

func (f *floor) addDoor(drawn door, names *register, said *remarks) {
	door, on := site.Door{Segment: f.level.segment(drawn.edge), Automatic: drawn.actuated}, f.level.name
	at := position(door.Middle())
	switch {
	case door.Length() < 2*grid.Pitch:
		said.leavef("the door on %s at %s: it has no width", on, at)
		return
	case drawn.name == "":
		door.Name, door.Automatic = names.coin("door", on), false
		said.notef("the door on %s at %s has no name to ask for it by, so it is %s, and is not automatic",
			on, at, door.Name)
	default:
		door.Name = names.keep(drawn.name, on)
		if door.Name != drawn.name {
			door.RMFName = drawn.name
			said.notef("a lift or another door is named %s, so the door on %s at %s is %s",
				drawn.name, on, at, door.Name)
		}
	}

	var opened bool
	if f.walls, opened = openDoorway(f.walls, door.Segment); opened {
		said.notef("a wall was drawn across door %s, and now has a gap for it", door.Name)
	}
	f.doors = append(f.doors, door)
}

// checkWalls tells of walls that are missing, or that stand where robots are meant to drive.
func (f *floor) checkWalls(said *remarks) {
	if len(f.level.walls) == 0 {
		said.notef(`level %s has no walls, so robots take it for open ground and have nothing to localise by;`+
			` give it a "map" in place of its "bounds"`, f.level.name)
	}

	var blocked []geom.Segment
	for _, lane := range f.lanes {
		if slices.ContainsFunc(f.walls, lane.Cuts) {
			blocked = append(blocked, lane)
		}
	}
	if len(blocked) > 0 {
		said.notef("on %s, walls stand across %s, the first from %s to %s; robots do not pass there",
			f.level.name, text.Count(len(blocked), "lane"), position(blocked[0].From), position(blocked[0].To))
	}
}

func position(p geom.Point) string { return text.Position(p.X, p.Y) }
