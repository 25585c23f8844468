package load

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
)

const (
	defaultLiftTime = 8 * time.Second

	// The middle of a cabin is from minCabinDepth to maxCabinDepth metres behind its door.
	minCabinDepth, maxCabinDepth = 0.3, 5.0
)

// readLifts reads the lifts of a building that has its floors, and gives each floor the lifts' doors.
func readLifts(v yamlfile.Value, s *site.Site) {
	if v.Given() && len(s.Floors) == 0 {
		v.Failf(`a lift joins floors; put the site's map and places under "floors"`)
	}
	for _, entry := range v.Entries(maxLifts) {
		keys := entry.Value.Only("takes", "stops", "skills")
		lift := site.Lift{Name: entry.Key.Name(), Takes: positiveDuration(keys.Key("takes"), defaultLiftTime)}
		if slices.Contains(slices.Concat(s.DoorNames(), s.ZoneNames()), lift.Name) {
			entry.Key.Failf("a door or a zone is named %q too; rename one", lift.Name)
		}
		for _, at := range keys.Key("stops").Entries(maxFloors) {
			lift.Stops = append(lift.Stops, readStop(at.Value, &lift, floorNamed(at.Key, s)))
		}
		if len(lift.Stops) < 2 {
			entry.Value.Failf(`a lift needs two "stops" or more, each with its "cabin" and its "door"`)
		}
		slices.SortFunc(lift.Stops, func(a, b site.Stop) int { return s.Level(a.Floor) - s.Level(b.Floor) })
		readLiftSkills(keys.Key("skills"), &lift)
		s.Lifts = append(s.Lifts, lift)
	}
	if len(s.Floors) > 0 {
		s.Map, s.Bounds = s.Floors[0].Map, s.Floors[0].Bounds
	}
}

func readStop(v yamlfile.Value, lift *site.Lift, floor *site.Site) site.Stop {
	door := v.Only("cabin", "door", "front").Key("door").Only("from", "to")
	stop := site.Stop{
		Floor: floor.Floor, Cabin: geom.Pose{Point: point(v.Key("cabin"))},
		Door: geom.Segment{From: pointWithin(door.Key("from"), floor), To: pointWithin(door.Key("to"), floor)},
	}
	if floor.Map == nil { // a map may end at the door
		checkWithin(v.Key("cabin"), stop.Cabin.Point, floor)
	}
	if v.Failed() {
		return stop
	}

	middle := stop.Threshold().ToLocal(stop.Cabin.Point)
	onWall := func(wall geom.Segment) bool { return wall.Distance(stop.Threshold().Point) < grid.Pitch }
	switch {
	case stop.Door.Length() < grid.Pitch:
		door.Failf("the door has no width; from and to are its two posts")
	case middle.X < minCabinDepth || middle.Length() > maxCabinDepth:
		v.Key("cabin").Failf("this is the middle of the cabin; put it %g to %g m behind the door",
			minCabinDepth, maxCabinDepth)
	case slices.ContainsFunc(floor.Walls, onWall):
		door.Failf("the door of lift %s lies on a wall; leave a gap for it", lift.Name)
	}

	stop.Cabin.Yaw = geom.Wrap(stop.Threshold().Yaw + math.Pi)
	if v.Has("front") {
		stop.Cabin.Yaw = geom.Wrap(angle(v.Key("front")))
	}
	floor.Doors = append(floor.Doors,
		site.Door{Name: lift.DoorName(floor.Floor), Floor: floor.Floor, Segment: stop.Door, Lift: lift.Name})
	if floor.Map != nil && !v.Failed() {
		openCabin(floor, &stop)
	}
	return stop
}

// openCabin frees the cells of a cabin and of its door, on a map that was made while that door was shut.
func openCabin(floor *site.Site, stop *site.Stop) {
	const leaf = 0.2 // m to either side of the door's line

	threshold, outline := stop.Threshold(), stop.Outline()
	floor.Map = floor.Map.Holding(outline)
	m := floor.Map
	for y := range m.Height {
		for x := range m.Width {
			p, cell := m.Corner(x, y).Towards(m.Corner(x+1, y+1), 0.5), &m.Cells[y*m.Width+x]
			if *cell == grid.Free || p.Distance(stop.Cabin.Point) > 2*maxCabinDepth {
				continue
			}
			at := threshold.ToLocal(p)
			inDoor := math.Abs(at.X) <= leaf && math.Abs(at.Y) < stop.Door.Length()/2
			if inDoor || *cell == grid.Unknown && outline.Contains(p) {
				*cell = grid.Free
			}
		}
	}
	floor.Bounds = m.Explored()
}

// readSimulatedLifts reads where each lift starts and who else rides it, and the events in which one goes
// wrong.
func readSimulatedLifts(world yamlfile.Value, s *scenario.Scenario) {
	if len(s.Site.Lifts) > 0 {
		s.World.Lifts = map[string]scenario.SimulatedLift{}
	}
	for _, entry := range world.Key("lifts").Entries(maxLifts) {
		lift, v := liftNamed(entry.Key, s.Site), entry.Value.Only("at", "people")
		simulated := scenario.SimulatedLift{People: positiveDuration(v.Key("people"), 0)}
		if at := v.Key("at"); at.Given() {
			simulated.At = floorNamed(at, s.Site).Floor
			if lift.Stop(simulated.At) == nil {
				at.Failf("lift %s has no stop on %s", lift.Name, simulated.At)
			}
		}
		if !v.Failed() {
			s.World.Lifts[lift.Name] = simulated
		}
	}

	for _, item := range world.Key("events").List(maxEvents) {
		if !item.Has("lift") {
			continue
		}
		name, kind := liftNamed(item.Key("lift"), s.Site).Name, item.Key("is")
		fault := scenario.LiftFault{At: readAt(item.Key("at"), s), Until: scenario.Never, Kind: kind.Name()}
		if !slices.Contains(scenario.LiftFaults, fault.Kind) {
			kind.Failf("%s", text.Unknown("fault", fault.Kind, scenario.LiftFaults))
		}
		if lasts := positiveDuration(item.Key("for"), 0); lasts > 0 {
			fault.Until = fault.At + lasts
		}
		if item.Failed() {
			return
		}
		simulated := s.World.Lifts[name]
		simulated.Faults = append(simulated.Faults, fault)
		s.World.Lifts[name] = simulated
	}
}

func liftNamed(name yamlfile.Value, s *site.Site) *site.Lift {
	lift := s.Lift(name.Name())
	if lift == nil {
		name.Failf("%s", text.Unknown("lift", name.Name(), s.LiftNames()))
		return &site.Lift{}
	}
	return lift
}
