package rmf

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/text"
)

// The limits of size.
const (
	// In a building.
	maxLevels, maxLifts, maxLiftDoors = 100, 32, 16

	maxVertices = 50_000
	maxEdges    = 20_000 // walls, or lanes
	maxNamed    = 5000   // places, or doors

	// On a level.
	maxFiducials = 100
	maxCorners   = 1000 // of one polygon
	maxOutline   = 5000 // corners of all floors, or of all holes

	maxCoordinate = 1e7
)

// The least and the greatest side of a cabin, and the least width of its door, in metres.
const minCabin, maxCabin, minLiftDoor = 0.7, 7.0, 0.1

func readBuilding(top yamlfile.Value, said *remarks) *building {
	b := &building{source: top, system: pixels}
	if v := top.Key("coordinate_system"); v.Given() {
		if b.system = v.Name(); !slices.Contains(systems, b.system) {
			v.Failf("%s", text.Unknown("coordinate system", b.system, systems))
		}
	}

	omitted := omissions{}
	for _, entry := range top.Key("levels").Entries(maxLevels) {
		l := readLevel(entry)
		if slices.ContainsFunc(b.levels, func(other *level) bool { return other.name == l.name }) {
			entry.Key.Failf("two levels are named %q; rename one", l.name)
		}
		b.levels = append(b.levels, l)
		checkSize(b.levels)
		omitted.addLevel(entry.Value)
	}
	if !slices.ContainsFunc(b.levels, func(l *level) bool { return len(l.vertices) > 0 }) {
		top.Key("levels").Failf(`there are no "levels" with "vertices"; give a .building.yaml file from` +
			` Open-RMF's traffic editor`)
		return nil
	}

	b.reference = b.levelOr(top.Key("reference_level_name"), b.levels[0])
	slices.SortStableFunc(b.levels, func(l, m *level) int { return cmp.Compare(l.elevation, m.elevation) })
	for _, entry := range top.Key("lifts").Entries(maxLifts) {
		b.lifts = append(b.lifts, readLift(entry, b))
	}
	omitted.tell(top, said)
	return b
}

// checkSize fails at the last of some levels if together they are too large.
func checkSize(levels []*level) {
	var vertices, places, doors, walls, lanes int
	for _, l := range levels {
		vertices, doors = vertices+len(l.vertices), doors+len(l.doors)
		walls, lanes = walls+len(l.walls), lanes+len(l.lanes)
		for _, v := range l.vertices {
			if v.name != "" || v.charger || v.parking {
				places++
			}
		}
	}

	check := func(count, limit int, what string) {
		if count > limit {
			last := levels[len(levels)-1].source
			last.Failf("the levels so far have %d %s, and the limit is %d; split the building", count, what, limit)
		}
	}
	check(vertices, maxVertices, "vertices")
	check(places, maxNamed, "places")
	check(doors, maxNamed, "doors")
	check(walls, maxEdges, "walls")
	check(lanes, maxEdges, "lanes")
}

// levelOr returns the level that a value names, or a default if it names none.
func (b *building) levelOr(v yamlfile.Value, otherwise *level) *level {
	name := optionalName(v)
	if name == "" {
		return otherwise
	}
	var known []string
	for _, l := range b.levels {
		if l.name == name {
			return l
		}
		known = append(known, l.name)
	}
	v.Failf("%s", text.Unknown("level", name, known))
	return otherwise
}

func readLevel(entry yamlfile.Entry) *level {
	v := entry.Value
	l := &level{source: entry.Key, name: entry.Key.Name()}
	l.elevation = v.Key("elevation").NumberOr(0, -maxCoordinate, maxCoordinate)

	for _, item := range v.Key("vertices").List(maxVertices) {
		f := fields(item, "x", "y", "z", "name", "parameters")
		l.vertices = append(l.vertices, vertex{
			Point: point(f[0], f[1]), name: optionalName(f[3]),
			charger: parameter(f[4], "is_charger").BoolOr(false),
			parking: parameter(f[4], "is_parking_spot").BoolOr(false),
			cabinOf: optionalName(parameter(f[4], "lift_cabin")),
		})
	}
	for _, item := range v.Key("fiducials").List(maxFiducials) {
		f := fields(item, "x", "y", "name")
		l.fiducials = append(l.fiducials, fiducial{point(f[0], f[1]), optionalName(f[2])})
	}
	readEdges(v, l)
	l.floors, l.holes = readPolygons(v.Key("floors"), l), readPolygons(v.Key("holes"), l)
	return l
}

func readEdges(v yamlfile.Value, l *level) {
	each := func(key string, limit int, visit func(e edge, item, parameters yamlfile.Value)) {
		for _, item := range v.Key(key).List(limit) {
			f := fields(item, "from", "to", "parameters")
			visit(edge{readIndex(f[0], l), readIndex(f[1], l)}, item, f[2])
		}
	}
	each("walls", maxEdges, func(e edge, _, _ yamlfile.Value) { l.walls = append(l.walls, e) })
	each("lanes", maxEdges, func(e edge, _, _ yamlfile.Value) { l.lanes = append(l.lanes, e) })
	each("doors", maxNamed, func(e edge, _, parameters yamlfile.Value) {
		l.doors = append(l.doors, door{
			edge: e, name: optionalName(parameter(parameters, "name")),
			actuated: optionalName(parameter(parameters, "plugin")) != "none",
		})
	})
	each("measurements", maxEdges, func(e edge, item, parameters yamlfile.Value) {
		metres := parameter(parameters, "distance").NumberOr(0, 0, maxCoordinate)
		l.measurements = append(l.measurements, measurement{e, item, metres})
	})
}

func readPolygons(v yamlfile.Value, l *level) (polygons [][]int) {
	total := 0
	for _, item := range v.List(maxOutline) {
		var indices []int
		for _, corner := range item.Key("vertices").List(maxCorners) {
			indices = append(indices, readIndex(corner, l))
		}
		if total += len(indices); total > maxOutline {
			item.Failf("the polygons so far have more than %d corners, which is the limit", maxOutline)
		}
		polygons = append(polygons, indices)
	}
	return polygons
}

func readIndex(v yamlfile.Value, l *level) int {
	index := v.Int(-maxCoordinate, maxCoordinate)
	if index < 0 || index >= len(l.vertices) {
		v.Failf("there is no vertex %d, since level %s has %d, numbered from 0; draw this again in the traffic"+
			" editor", index, l.name, len(l.vertices))
	}
	return index
}

func readLift(entry yamlfile.Entry, b *building) *lift {
	v := entry.Value
	l := &lift{
		name: entry.Key.Name(), drawnOn: b.levelOr(v.Key("reference_floor_name"), b.reference),
		middle:  geom.Pose{Point: point(v.Key("x"), v.Key("y")), Yaw: v.Key("yaw").NumberOr(0, -1000, 1000)},
		width:   v.Key("width").Number(minCabin, maxCabin),
		depth:   v.Key("depth").Number(minCabin, maxCabin),
		lowest:  b.levelOr(v.Key("lowest_floor"), &level{elevation: math.Inf(-1)}).elevation,
		highest: b.levelOr(v.Key("highest_floor"), &level{elevation: math.Inf(1)}).elevation,
		doors:   map[*level][]liftDoor{},
	}

	var doors []liftDoor
	var names []string
	for _, d := range v.Key("doors").Entries(maxLiftDoors) {
		doors = append(doors, liftDoor{
			name: d.Key.Name(), at: point(d.Value.Key("x"), d.Value.Key("y")),
			width: d.Value.Key("width").Number(minLiftDoor, maxCabin),
		})
		names = append(names, d.Key.Name())
	}
	for _, served := range v.Key("level_doors").Entries(maxLevels) {
		on, items := b.levelOr(served.Key, nil), []yamlfile.Value{served.Value}
		if !served.Value.IsScalar() {
			items = served.Value.List(maxLiftDoors)
		}
		for _, item := range items {
			if i := slices.Index(names, item.Name()); i >= 0 {
				l.doors[on] = append(l.doors[on], doors[i])
			} else {
				item.Failf("%s", text.Unknown("lift door", item.Name(), names))
			}
		}
	}
	return l
}

// fields returns the items of a list, of which the first two must be there. It returns a value for each name,
// and passes over any further items, which a later version of the format may add.
func fields(v yamlfile.Value, names ...string) []yamlfile.Value {
	const required, maxFields = 2, 16

	var items []yamlfile.Value
	if v.IsList() {
		items = v.List(maxFields)
	}
	if len(items) < required {
		v.Failf("this should be a list, as in [%s]", strings.Join(names, ", "))
	}
	for len(items) < len(names) {
		items = append(items, v.Key(names[len(items)])) // a list has no keys, so this value is a missing one
	}
	return items
}

// parameter returns the value of a parameter, which the format writes as [type, value].
func parameter(parameters yamlfile.Value, name string) yamlfile.Value {
	v := parameters.Key(name)
	if !v.Given() {
		return v
	}
	return fields(v, "type", "value")[1]
}

func optionalName(v yamlfile.Value) string {
	if !v.Given() || strings.TrimSpace(v.Text("a name")) == "" {
		return ""
	}
	return v.Name()
}

func point(x, y yamlfile.Value) geom.Point {
	return geom.Point{X: x.Number(-maxCoordinate, maxCoordinate), Y: y.Number(-maxCoordinate, maxCoordinate)}
}
