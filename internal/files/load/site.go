package load

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
)

// floorKeys are the keys of a site that describe one floor.
var floorKeys = []string{"map", "bounds", "walls", "places", "doors", "zones", "masks"}

var siteKeys = append([]string{
	"floors", "lifts", "parking", "evacuate_to", "skills", "maintain", "rules", "follow",
	"learn_map", "keep_to", "ask_for_way", "timezone", "jobs", "return_to",
}, floorKeys...)

// MapTopic is the value of a site's "map" that takes the map from the ROS 2 topic "map".
const MapTopic = "topic"

var imageTypes = []string{".pgm", ".png", ".bmp", ".jpg"}

const (
	maxWalls = 20_000
	maxNamed = 5000 // places, doors or zones

	// maxWallLength limits the total length of the walls, in metres.
	maxWallLength = 200_000

	// The smallest tolerances of a goal, in metres and radians.
	minRadius, minYawTolerance = 0.02, 0.03
)

// site reads a site. Some of its keys may also stand beside it, in the scenario. Doors that are
// marked closed are returned as events and not stored in the site, because the robot has to find
// them out for itself.
func (r *reader) site(v, beside yamlfile.Value) (*site.Site, []scenario.DoorEvent) {
	if v.IsScalar() {
		name := v
		if v = r.openNamed(name, "site"); likeliestKind(v) == &mapKeys {
			name.Failf("this is a map, not a site; write site: {map: %s}", name.Text("a path"))
		}
	}
	v.Only(siteKeys...)

	s := &site.Site{FixedMap: !v.Key("learn_map").BoolOr(true), TimeZone: readTimeZone(v.Key("timezone"))}
	var closings []scenario.DoorEvent
	if v.Has("floors") {
		closings = r.floors(v, s)
	} else {
		closings = r.floor(v, s)
	}
	readLifts(v.Key("lifts"), s)
	readSkillsAndMaintenance(s, v, beside)
	readStandings(v, s)
	readManners(s, v)
	checkFacilitySkills(v, s)
	for _, floor := range s.Floors {
		floor.FixedMap, floor.KeepTo, floor.Lifts = s.FixedMap, s.KeepTo, s.Lifts
	}
	readJobs(s, v, beside)
	s.AddPlanners(r.planners)
	if rules := inSiteOrBeside("rules", v, beside); rules.Given() {
		s.Rules = r.rules(rules, s)
	}
	if name := inSiteOrBeside("follow", v, beside); name.Given() {
		s.Policy = readSynthesisedPolicy(r.openNamed(name, "policy"), s)
	}
	return s, closings
}

// floor reads the geometry of a site, or of one of its floors. It returns the doors that are marked closed.
func (r *reader) floor(v yamlfile.Value, s *site.Site) (closings []scenario.DoorEvent) {
	s.Walls = readWalls(v.Key("walls"))
	if len(s.Walls) > 0 && !v.Has("map") && !v.Has("bounds") {
		s.Bounds = boundsOfWalls(v.Key("walls"), s.Walls)
	} else {
		r.extent(s, v)
	}

	for _, entry := range v.Key("places").Entries(maxNamed) {
		place := readPlace(entry.Value, s, "hours")
		place.Name, place.Hours = entry.Key.Name(), readHours(entry.Value.Key("hours"))
		s.Places = append(s.Places, place)
	}
	for i, entry := range v.Key("doors").Entries(maxNamed) {
		s.Doors = append(s.Doors, readDoor(entry, s))
		if entry.Value.Key("closed").BoolOr(false) {
			closings = append(closings, scenario.DoorEvent{Door: i, Shut: true})
		}
	}
	for _, entry := range v.Key("zones").Entries(maxNamed) {
		s.Zones = append(s.Zones, readZone(entry, s))
	}
	r.masks(v.Key("masks"), s)
	return closings
}

func readZone(entry yamlfile.Entry, s *site.Site) site.Zone {
	const minSpeed, maxSpeed = 0.03, 10 // m/s

	v := entry.Value.Only("polygon", "traversability", "one_way", "speed", "no_stopping")
	zone := site.Zone{
		Name: entry.Key.Name(), Floor: s.Floor, Polygon: polygon(v.Key("polygon")),
		Traversability: v.Key("traversability").NumberOr(1, 0, 1),
		Speed:          v.Key("speed").NumberOr(0, minSpeed, maxSpeed),
		NoStopping:     v.Key("no_stopping").BoolOr(false),
	}
	if heading := v.Key("one_way"); heading.Given() {
		written := heading.Text("a heading, as in 90deg")
		if _, isFlag := text.ParseFlag(written); isFlag && !strings.ContainsAny(written, "01") {
			heading.Failf("one_way is the heading in which the zone may be crossed, as in 90deg")
		}
		zone.OneWay = geom.Direction(angle(heading))
	}
	return zone
}

// readManners reads how robots are to behave among people. The site must have its skills.
func readManners(s *site.Site, v yamlfile.Value) {
	if side := v.Key("keep_to"); side.Given() {
		sides := map[string]site.Side{"left": site.Left, "right": site.Right}
		if s.KeepTo = sides[strings.ToLower(side.Text("left or right"))]; s.KeepTo == site.NoSide {
			side.Failf(`keep_to is a side of the corridor; write "left" or "right"`)
		}
	}
	if name := v.Key("ask_for_way"); name.Given() {
		s.AskForWay = name.Name()
		checkSkill(name, s)
		if skill, _ := s.Skill(s.AskForWay); skill.Drives {
			name.Failf("skill %s drives the robot; name one that only signals, such as a chime", skill.Name)
		}
	}
}

// extent reads a site's "map" or "bounds".
func (r *reader) extent(s *site.Site, v yamlfile.Value) {
	key, extent := v.OneOf("map", "bounds")
	if key == "map" && extent.IsScalar() && extent.Text("a path") == MapTopic {
		s.AwaitsMap = true
		return
	}

	if key == "map" {
		mapped := r.rosMap(r.openNamedMap(extent, "map")).Site()
		s.Map, s.Bounds, s.ServedBounds = mapped.Map, mapped.Bounds, mapped.ServedBounds
		if s.Map.Count(grid.Free) == 0 {
			extent.Failf("%s", NoFreeCell)
		}
	} else {
		items := extent.Tuple("xmin", "ymin", "xmax", "ymax")
		s.Bounds = geom.Box{Min: pointOf(items[0], items[1]), Max: pointOf(items[2], items[3])}
	}

	size := s.Bounds.Size()
	if size.X <= 0 || size.Y <= 0 {
		extent.Failf("bounds are [xmin, ymin, xmax, ymax]; each max must be above its min")
	}
	if err := grid.CheckExtent(s.Bounds); err != nil {
		extent.Failf("%v", err)
	}
}

// boundsOfWalls returns the bounds of a site that has walls alone, which are the box round those walls.
func boundsOfWalls(v yamlfile.Value, walls []geom.Segment) geom.Box {
	var ends []geom.Point
	for _, wall := range walls {
		ends = append(ends, wall.From, wall.To)
	}
	bounds := geom.BoxAround(ends...)

	if size := bounds.Size(); min(size.X, size.Y) < grid.Pitch {
		v.Failf(`the walls lie in one line, so they span no floor; add "bounds: [xmin, ymin, xmax, ymax]"`)
	}
	if err := grid.CheckExtent(bounds); err != nil {
		v.Failf("%v", err)
	}
	return bounds
}

// openNamedMap opens the map_server YAML file that a value names.
func (r *reader) openNamedMap(v yamlfile.Value, kind string) yamlfile.Value {
	if name := v.Text("the path of a " + kind + " file"); slices.Contains(imageTypes, filepath.Ext(name)) {
		v.Failf("%s is a %s's image; name the YAML file that goes with it", name, kind)
	}
	return r.openNamed(v, kind)
}

func readWalls(v yamlfile.Value) []geom.Segment {
	var walls []geom.Segment
	length := 0.0
	for _, item := range v.List(maxWalls) {
		ends := item.Tuple("x1", "y1", "x2", "y2")
		wall := geom.Segment{From: pointOf(ends[0], ends[1]), To: pointOf(ends[2], ends[3])}
		walls = append(walls, wall)

		if length += wall.Length(); length > maxWallLength {
			item.Failf("the walls so far are longer than the limit of %d km; the unit is metres",
				maxWallLength/1000)
		}
	}
	return walls
}

// readPlace reads a position with its tolerances. The caller reads any other keys that it allows.
func readPlace(v yamlfile.Value, s *site.Site, otherKeys ...string) site.Place {
	if v.IsList() {
		v.Failf("a position goes under \"at\", as in {at: [3, 4]}")
	}
	v.Only(append([]string{"at", "radius", "yaw", "yaw_tolerance"}, otherKeys...)...)
	place := site.Place{
		Floor:  s.Floor,
		At:     pointWithin(v.Key("at"), s),
		Radius: v.Key("radius").NumberOr(site.DefaultRadius, minRadius, maxRadius),
	}

	if v.Has("yaw") {
		place.Yaw, place.YawTolerance = geom.Wrap(angle(v.Key("yaw"))), site.DefaultYawTolerance
	}
	if v.Has("yaw_tolerance") {
		tolerance := v.Key("yaw_tolerance")
		place.YawTolerance = angle(tolerance)
		if !v.Has("yaw") {
			tolerance.Failf(`there is no heading to keep to; add "yaw", or remove this`)
		} else if place.YawTolerance < minYawTolerance {
			tolerance.Failf("the least tolerance is %g radians", minYawTolerance)
		}
	}

	if !v.Failed() && s.Map != nil && s.Map.StateAt(place.At) != grid.Free {
		v.Key("at").Warnf("(%g, %g) is not in the map's free space, so it may be unreachable",
			place.At.X, place.At.Y)
	}
	return place
}

func readDoor(entry yamlfile.Entry, s *site.Site) site.Door {
	v := entry.Value.Only("from", "to", "closed", "hours", "automatic")
	door := site.Door{
		Name:    entry.Key.Name(),
		Floor:   s.Floor,
		Hours:   readHours(v.Key("hours")),
		Segment: geom.Segment{From: pointWithin(v.Key("from"), s), To: pointWithin(v.Key("to"), s)},
	}
	readAutomatic(v.Key("automatic"), &door)

	if door.Length() < grid.Pitch {
		v.Failf("door %q has no width; from and to are its two posts", door.Name)
	}

	middle := door.From.Towards(door.To, 0.5)
	onWall := func(wall geom.Segment) bool { return wall.Distance(middle) < grid.Pitch }
	if slices.ContainsFunc(s.Walls, onWall) || s.Map != nil && s.Map.StateAt(middle) != grid.Free {
		v.Warnf("door %q lies on a wall, so it never opens; leave a gap for it", door.Name)
	}
	return door
}

func pointWithin(v yamlfile.Value, s *site.Site) geom.Point {
	p := point(v)
	checkWithin(v, p, s)
	return p
}

func checkWithin(v yamlfile.Value, p geom.Point, s *site.Site) {
	bounds, remedy := s.Bounds, `; move it, or give the site wider "bounds"`
	if s.Map != nil {
		bounds, remedy = s.Map.Extent(), ""
	}

	if !bounds.Contains(p) && !s.AwaitsMap {
		v.Failf("(%g, %g) is out of bounds; the site spans x %.6g to %.6g and y %.6g to %.6g%s",
			p.X, p.Y, bounds.Min.X, bounds.Max.X, bounds.Min.Y, bounds.Max.Y, remedy)
	}
}

// readSkillsAndMaintenance reads "skills" and "maintain", which stand in a site or beside it.
func readSkillsAndMaintenance(s *site.Site, inSite, beside yamlfile.Value) {
	for _, v := range []yamlfile.Value{inSite, beside} {
		for _, entry := range v.Key("skills").Entries(maxNamed) {
			s.Skills = append(s.Skills, readSkill(entry, s))
		}
	}

	maintain := inSiteOrBeside("maintain", inSite, beside).Only("battery", "keep_out")
	for _, item := range oneOrMore(maintain.Key("keep_out"), maxNamed) {
		forbidZone(item, s)
	}
	if maintain.Has("battery") {
		s.Reserve = readReserve(maintain.Key("battery"), s)
	}
}

// inSiteOrBeside returns the value of a key that may stand in a site or beside it, but not in both.
func inSiteOrBeside(key string, inSite, beside yamlfile.Value) yamlfile.Value {
	if !beside.Has(key) {
		return inSite.Key(key)
	}
	if inSite.Has(key) {
		beside.Key(key).Failf("%q is in the site too; keep one", key)
	}
	return beside.Key(key)
}
