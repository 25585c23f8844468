package load

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
)

const (
	maxObstacles = 10_000
	maxEvents    = 100_000
	maxPeople    = 1000
)

var eventKinds = append([]string{"close", "open", "carry", "spin", "kill", "partition", "heal", "lift"},
	operationKinds...)

// eventSettings lists, for each further key of an event, the kinds of event that it goes with.
var eventSettings = map[string][]string{
	"robot": {"carry", "spin", scenario.Stop, scenario.Pause, scenario.Mode, scenario.Closure,
		scenario.Reopen},
	"floor": {"carry"},
	"is":    {"lift"},
	"for":   append([]string{"lift"}, lastingOperations...),
}

// world reads the part of "world" that does not depend on the robots. readCarries, readSpins
// and readTeamFaults read the rest, once the robots are known.
func (r *reader) world(v yamlfile.Value, s *scenario.Scenario) {
	v.Only("map", "walls", "obstacles", "people", "events", "noise", "battery", "skills", "radio", "turns",
		"prompts", "clock", "floors", "lifts")
	readSimulatedLifts(v, s)
	readStaff(v.Key("prompts"), s)
	readWrongClock(v.Key("clock"), s)
	readBatteryAndSkills(v, s)
	readTurns(v.Key("turns"), s.Site)
	world := &s.World
	world.Building = r.trueFloors(v, s.Site)
	world.Noiseless = !v.Key("noise").BoolOr(true)

	for _, item := range v.Key("obstacles").List(maxObstacles) {
		obstacle, floor := readObstacle(item), readFloor(item, s.Site, "this obstacle")
		obstacle.Floor = floor.Floor
		world.Obstacles = append(world.Obstacles, obstacle)

		box := geom.BoxAround(obstacle.Circle.Centre).Grow(obstacle.Circle.Radius)
		if obstacle.Polygon != nil {
			box = geom.BoxAround(obstacle.Polygon...)
		}
		if !box.Meets(floor.Bounds) {
			item.Warnf("this obstacle lies outside the site")
		}
	}

	for _, item := range v.Key("people").List(maxPeople) {
		world.People = append(world.People, readPerson(item, s))
	}

	for _, item := range v.Key("events").List(maxEvents) {
		settings := slices.Sorted(maps.Keys(eventSettings))
		action, door := item.Only(slices.Concat([]string{"at"}, settings, eventKinds)...).OneOf(eventKinds...)
		for _, key := range settings {
			if kinds := eventSettings[key]; item.Has(key) && !slices.Contains(kinds, action) {
				item.Key(key).Failf(`%q goes with %s, and not with %s; remove it`,
					key, text.List(kinds, "or"), action)
			}
		}
		if action != "close" && action != "open" {
			continue // other kinds of event are read once the robots are known
		}
		world.Events = append(world.Events, scenario.DoorEvent{
			At:   readAt(item.Key("at"), s),
			Door: doorIndex(door, s.Site),
			Shut: action == "close",
		})
	}
	slices.SortStableFunc(world.Events, func(a, b scenario.DoorEvent) int {
		return cmp.Compare(a.At, b.At)
	})
}

// trueFloors is like building, for a site that may have floors.
func (r *reader) trueFloors(v yamlfile.Value, mapped *site.Site) *site.Site {
	if len(mapped.Floors) > 0 && (v.Has("map") || v.Has("walls")) {
		v.Failf(`the site has floors; give the true map or walls as in "floors: {%s: {map: today.yaml}}"`,
			mapped.Floors[0].Floor)
	}
	if !v.Has("floors") {
		return r.building(v, mapped)
	}

	building := mapped.Copy()
	building.Floors = slices.Clone(mapped.Floors)
	for _, entry := range v.Key("floors").Entries(maxFloors) {
		floor := floorNamed(entry.Key, mapped)
		if truth := r.building(entry.Value.Only("map", "walls"), floor); truth != nil && !v.Failed() {
			building.Floors[mapped.Level(floor.Floor)] = truth
		}
	}
	return building
}

// building reads the true map and walls. Each replaces only its own part of the site. It returns nil if
// the world gives neither.
func (r *reader) building(v yamlfile.Value, mapped *site.Site) *site.Site {
	trueMap, trueWalls := v.Key("map"), v.Key("walls")
	if !trueMap.Given() && !trueWalls.Given() {
		return nil
	}

	building := &site.Site{Floor: mapped.Floor, Map: mapped.Map, Walls: mapped.Walls, Bounds: mapped.Bounds}
	if trueWalls.Given() {
		building.Walls = readWalls(trueWalls)
	}
	if trueMap.Given() {
		r.extent(building, v)
		if building.AwaitsMap {
			trueMap.Failf("the true map cannot come from a topic; name a map file")
		}
		if !building.Bounds.Meets(mapped.Bounds) {
			trueMap.Failf("this map lies outside the site; check its origin and resolution")
		}
	}
	return building
}

// readCarries reads the "carry" events, each of which is checked against its robot's body.
func readCarries(events yamlfile.Value, s *scenario.Scenario) {
	for _, item := range events.List(maxEvents) {
		if item.Has("carry") {
			to := item.Key("carry")
			carry := scenario.Carry{At: readAt(item.Key("at"), s), To: pose(to)}
			carry.Robot = eventRobot(item, "is carried", s)
			if item.Failed() {
				return
			}
			carry.Floor = readFloor(item, s.Site, "that pose").Floor
			view := s.ForRobot(max(0, slices.Index(s.Names(), carry.Robot)))
			checkFreePose(to, "is set down", carry.To, view.On(carry.Floor))
			s.World.Carries = append(s.World.Carries, carry)
		}
	}
	slices.SortStableFunc(s.World.Carries, func(a, b scenario.Carry) int { return cmp.Compare(a.At, b.At) })
}

// readSpins reads the "spin" events.
func readSpins(events yamlfile.Value, s *scenario.Scenario) {
	for _, item := range events.List(maxEvents) {
		if !item.Has("spin") {
			continue
		}
		spin := scenario.Spin{At: readAt(item.Key("at"), s), Lasts: item.Key("spin").Duration()}
		if spin.Lasts == 0 {
			item.Key("spin").Failf(`say how long the wheels spin, as in "spin: 2s"`)
		}
		spin.Robot = eventRobot(item, "spins its wheels", s)
		s.World.Spins = append(s.World.Spins, spin)
	}
	slices.SortStableFunc(s.World.Spins, func(a, b scenario.Spin) int { return cmp.Compare(a.At, b.At) })
}

// eventRobot reads which robot an event happens to. An event in a team must name one. The verb says what
// happens, for the message.
func eventRobot(event yamlfile.Value, verb string, s *scenario.Scenario) string {
	name := robotName(event.Key("robot"), s.Names())
	if name == "" && len(s.Mates) > 0 {
		event.Failf(`say which robot %s, as in "robot: %s"`, verb, s.Robot.Name)
	}
	return name
}

func readPerson(v yamlfile.Value, s *scenario.Scenario) scenario.Person {
	const maxPersonSpeed, maxPersonRadius = 3, 1 // m/s and m

	v.Only("path", "speed", "radius", "distracted", "appears", "vanishes", "floor")
	s = s.On(readFloor(v, s.Site, "this person").Floor)
	person := scenario.Person{
		Floor:      s.Site.Floor,
		Speed:      v.Key("speed").NumberOr(scenario.PersonSpeed, 0.01, maxPersonSpeed),
		Radius:     v.Key("radius").NumberOr(scenario.PersonRadius, 0.05, maxPersonRadius),
		Distracted: v.Key("distracted").BoolOr(false),
	}
	person.Appears, person.Vanishes = readPresence(v, "a person")

	walls := s.Building().Solids()
	for _, item := range v.Key("path").List(maxCorners) {
		p := pointWithin(item, s.Site)
		if !v.Failed() && walls.Touches(robot.Body{Radius: person.Radius}, geom.Pose{Point: p}) {
			item.Failf("a person at (%g, %g) would be in a wall; keep the path %g m from walls", p.X, p.Y,
				person.Radius)
		}
		person.Path = append(person.Path, p)
	}
	if len(person.Path) < 2 {
		v.Key("path").Failf("a person needs a path of at least 2 points, as in path: [[1, 1], [5, 1]]")
	}
	return person
}

func readPresence(v yamlfile.Value, of string) (appears, vanishes time.Duration) {
	appears, vanishes = v.Key("appears").DurationOr(0), v.Key("vanishes").DurationOr(scenario.Never)
	if vanishes <= appears {
		v.Key("vanishes").Failf("%s must vanish after appearing; give a later time", of)
	}
	return appears, vanishes
}

func readObstacle(v yamlfile.Value) (obstacle scenario.Obstacle) {
	v.Only("circle", "polygon", "appears", "vanishes", "floor")
	obstacle.Appears, obstacle.Vanishes = readPresence(v, "an obstacle")

	if kind, shape := v.OneOf("circle", "polygon"); kind == "polygon" {
		obstacle.Polygon = polygon(shape)
	} else {
		items := shape.Tuple("x", "y", "radius")
		obstacle.Circle = geom.Circle{
			Centre: pointOf(items[0], items[1]),
			Radius: items[2].Number(0.001, maxRadius),
		}
	}
	return obstacle
}

func doorIndex(v yamlfile.Value, s *site.Site) int {
	index := slices.Index(s.DoorNames(), v.Name())
	if index < 0 {
		v.Failf("%s", text.Unknown("door", v.Name(), s.DoorNames()))
	}
	return index
}

// readBatteryAndSkills reads the ground truth about the simulated battery and skills.
func readBatteryAndSkills(v yamlfile.Value, s *scenario.Scenario) {
	battery := v.Key("battery").Only("charge", "driving", "standing", "charging")
	if reserve := s.Site.Reserve; reserve != nil {
		s.World.Battery = readBattery(battery, reserve.Battery)
		s.World.Discharged = 1 - battery.Key("charge").ShareOr(1)
	} else if battery.Given() {
		battery.Failf(`the robot has no battery to look after; describe it under "maintain" first`)
	}

	if v.Key("skills").Given() {
		s.World.Skills = map[string]scenario.SimulatedSkill{}
	}
	for _, entry := range v.Key("skills").Entries(maxNamed) {
		checkSkill(entry.Key, s.Site)
		s.World.Skills[entry.Key.Name()] = readSimulatedSkill(entry.Value)
	}
}

func readSimulatedSkill(v yamlfile.Value) (c scenario.SimulatedSkill) {
	takes := oneOrMore(v.Only("takes", "fails", "hangs").Key("takes"), 2)
	if len(takes) > 0 {
		c.MinTakes, c.MaxTakes = positiveDuration(takes[0], 0), positiveDuration(takes[len(takes)-1], 0)
		if c.MaxTakes < c.MinTakes {
			v.Key("takes").Failf("a range is [least, most]")
		}
	}

	c.Fails, c.Hangs = readNumbered(v.Key("fails")), readNumbered(v.Key("hangs"))
	return c
}

// readNumbered reads which of some calls or prompts are meant.
func readNumbered(list yamlfile.Value) (numbers []int) {
	if list.IsScalar() && list.Name() == "always" {
		return []int{scenario.EveryCall}
	}
	if list.IsScalar() {
		list.Failf(`list them by number, as in [1, 3], or write "always"`)
	}
	for _, item := range list.List(maxEvents) {
		numbers = append(numbers, item.Int(1, maxEvents))
	}
	return numbers
}
