package rmf_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/rmf"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
)

// inn has two halls of 10 m by 6 m, each with a gap of 2 m in its east wall and a lift 0.3 m beyond that. The
// ground floor is drawn at 0.1 m a pixel. The attic is drawn at 0.05 m, shifted, and turned a quarter turn.
const inn = `
name: inn
reference_level_name: ground
levels:
  attic:
    elevation: 4
    fiducials: [[200, 0, a], [200, 200, b], [80, 200, c]]
    vertices:
      - [200, 0, 0, ""]
      - [200, 200, 0, ""]
      - [160, 200, 0, ""]
      - [120, 200, 0, ""]
      - [80, 200, 0, ""]
      - [80, 0, 0, ""]
      - [180, 40, 0, bed]
      - [140, 226, 0, "", {lift_cabin: [1, hoist]}]
    walls: [[0, 1, {}], [1, 2, {}], [3, 4, {}], [4, 5, {}], [5, 0, {}]]
  ground:
    elevation: 0
    drawing: {filename: missing.png}
    fiducials: [[0, 0, a], [100, 0, b], [100, 60, c]]
    measurements: [[0, 1, {distance: [3, 10]}]]
    vertices:
      - [0, 0, 0, ""]
      - [100, 0, 0, ""]
      - [100, 20, 0, ""]
      - [100, 40, 0, ""]
      - [100, 60, 0, ""]
      - [0, 60, 0, ""]
      - [40, 0, 0, ""]
      - [40, 60, 0, ""]
      - [41, 20, 0, ""]
      - [41, 32, 0, ""]
      - [10, 10, 0, store, {is_charger: [4, true], is_parking_spot: [4, false]}]
      - [70, 50, 0, desk, {is_parking_spot: [4, true]}]
    walls: [[0, 1, {}], [1, 2, {}], [3, 4, {}], [4, 5, {}], [5, 0, {}], [6, 7, {}]]
    doors: [[8, 9, {name: [1, gate], plugin: [1, normal]}]]
    lanes: [[8, 11, {bidirectional: [4, false], speed_limit: [3, 0.2]}]]
    models: [{name: sofa, x: 60, y: 10}]
lifts:
  hoist:
    x: 113
    y: 30
    yaw: 0
    width: 2
    depth: 2
    reference_floor_name: ground
    doors:
      west: {x: -1.1, y: 0, width: 1.2}
      north: {x: 0.2, y: 1, width: 1}
    level_doors: {ground: [west], attic: [west]}
`

// yard is one level of 10 m by 6 m with no east wall. A post far beyond it widens the bounds.
const yard = `
coordinate_system: cartesian_meters
levels:
  L1:
    vertices:
      - [0, 0, 0, ""]
      - [10, 0, 0, ""]
      - [10, 6, 0, ""]
      - [0, 6, 0, ""]
      - [1, 1, 0, shed]
      - [4, 2, 0, ""]
      - [6, 2, 0, ""]
      - [5, 4, 0, ""]
      - [14, -3, 0, ""]
      - [14, 9, 0, ""]
    walls: [[0, 1, {}], [2, 3, {}], [3, 0, {}], [8, 9, {}]]
    floors: [{vertices: [0, 1, 2]}, {vertices: [3, 2, 0]}]
    holes: [{vertices: [5, 6, 7]}]
`

// edit replaces the first of each pair of texts with the second.
func edit(t *testing.T, text string, pairs ...string) string {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("no %q to replace", pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func imported(t *testing.T, text string, edits ...string) *rmf.Import {
	t.Helper()
	made, err := rmf.Read("b.building.yaml", strings.NewReader(edit(t, text, edits...)))
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func expectAt(t *testing.T, what string, got geom.Point, x, y float64) {
	t.Helper()
	if got.Distance(geom.Point{X: x, Y: y}) > 0.02 {
		t.Errorf("%s is at %v, want (%g, %g)", what, got, x, y)
	}
}

func expectPlace(t *testing.T, s *site.Site, name string, x, y float64) {
	t.Helper()
	place, _ := s.Place(name)
	expectAt(t, name, place.At, x, y)
}

func expectSaid(t *testing.T, said []string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(strings.Join(said, "\n"), want) {
			t.Errorf("%q is not in %q", want, said)
		}
	}
}

// joined reports whether a point can get from one spot to another without crossing a wall or a zone's side.
func joined(floor *site.Site, from, to geom.Point) bool {
	const step = 0.17 // m; less than any gap that the tests leave open

	barriers := slices.Clone(floor.Walls)
	for _, zone := range floor.Zones {
		barriers = append(barriers, zone.Polygon.Edges()...)
	}
	free := func(p, q geom.Point) bool {
		return !slices.ContainsFunc(barriers, geom.Segment{From: p, To: q}.Crosses)
	}
	at := func(c [2]int) geom.Point {
		return from.Add(geom.Point{X: step*float64(c[0]) + 0.0013, Y: step*float64(c[1]) + 0.0017})
	}

	seen := map[[2]int]bool{{}: true}
	for open := [][2]int{{}}; len(open) > 0; open = open[1:] {
		c := open[0]
		if at(c).Distance(to) < step && free(at(c), to) {
			return true
		}
		for _, next := range [][2]int{{c[0] + 1, c[1]}, {c[0] - 1, c[1]}, {c[0], c[1] + 1}, {c[0], c[1] - 1}} {
			if !seen[next] && floor.Bounds.Grow(1).Contains(at(next)) && free(at(c), at(next)) {
				seen[next], open = true, append(open, next)
			}
		}
	}
	return false
}

func TestAnInnWithALift(t *testing.T) {
	made := imported(t, inn)
	s := made.Site
	if !slices.Equal(s.FloorNames(), []string{"ground", "attic"}) ||
		!slices.Equal(s.Parking, []string{"desk"}) ||
		!slices.Equal(made.Chargers, []string{"store"}) || !s.Doors[0].Automatic || s.Reserve != nil {
		t.Errorf("got\n%s", made.Text)
	}
	expectPlace(t, s, "store", 1, -1)
	expectPlace(t, s, "bed", 2, -1)
	expectSaid(t, made.LeftOut, "1 lane", "1 one-way rule", "1 speed limit", "1 model", "1 drawing")
	expectSaid(t, made.Notes, "a wall was drawn across door gate")

	for _, stop := range s.Lift("hoist").Stops {
		floor := s.On(stop.Floor)
		expectAt(t, "the cabin", stop.Cabin.Point, 11.3, -3)
		expectAt(t, "its door", stop.Door.Middle(), 10.3, -3)
		for _, place := range floor.Places {
			if !joined(floor, stop.Cabin.Point, place.At) {
				t.Errorf("no way from the lift to %s", place.Name)
			}
		}
		if joined(floor, stop.Cabin.Point, geom.Point{X: 11.5, Y: -0.5}) {
			t.Errorf("the lift leaks on %s", stop.Floor)
		}
	}
	if text := string(made.Text); strings.Contains(text, "front") || strings.Contains(text, "-0,") ||
		strings.Contains(text, "-0]") {
		t.Errorf("got\n%s", text)
	}
}

func TestTheChargersBecomeDocksOnceTheFiguresAreFilledIn(t *testing.T) {
	head, block, _ := strings.Cut(string(imported(t, inn).Text), "# maintain:")
	text := head + "maintain:" + strings.ReplaceAll(block, "\n# ", "\n")
	if _, err := load.Parse("site.yaml", []byte(text)); err == nil {
		t.Error("the block is taken with no figures")
	}
	text = edit(t, text, "driving:\n", "driving: 2h\n", "charging:\n", "charging: 1h\n")
	if file, err := load.Parse("site.yaml", []byte(text)); err != nil || file.Site.Reserve == nil {
		t.Errorf("%v in\n%s", err, text)
	}
}

func TestAWallAcrossALiftsDoorIsOpened(t *testing.T) {
	s := imported(t, inn, "[6, 7, {}]", "[6, 7, {}], [2, 3, {}]").Site
	cabin := s.Lifts[0].Stops[0].Cabin.Point
	if !joined(s.On("ground"), cabin, geom.Point{X: 7, Y: -5}) {
		t.Error("the lift is walled up")
	}
	if joined(s.On("ground"), cabin, geom.Point{X: 11.5, Y: -0.5}) {
		t.Error("the lift leaks")
	}
}

func TestATurnedLiftWithDoorsOnTwoSides(t *testing.T) {
	made := imported(t, inn, "yaw: 0", fmt.Sprint("yaw: ", math.Pi/2),
		"ground: [west]", "ground: [north, west]")
	lift := made.Site.Lift("hoist")
	expectAt(t, "the lower door", lift.Stops[0].Door.Middle(), 10.3, -2.8)
	expectAt(t, "the upper door", lift.Stops[1].Door.Middle(), 11.3, -4)
	expectSaid(t, made.LeftOut, "door west of lift hoist on ground")

	carried := lift.Carry(geom.NewPose(11, -3, 1), "ground", "attic")
	expectAt(t, "a robot that has ridden", carried.Point, 11, -3)
	if math.Abs(carried.Yaw-1) > 1e-3 {
		t.Errorf("the ride turns a robot to %g", carried.Yaw)
	}
}

func TestALiftAtAnyAngleAndGapIsReachedAndDoesNotLeak(t *testing.T) {
	const hall = `
coordinate_system: cartesian_meters
levels:
  L1: &hall
    vertices: [%s]
    walls: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]]
  L2: *hall
lifts:
  A: {x: %g, y: %g, yaw: %g, width: 2, depth: 1.6, doors: {d: {x: %g, y: -0.8, width: 1}},
      level_doors: {L1: [d], L2: [d]}}
`
	random := rand.New(rand.NewPCG(1, 2))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	for range 40 {
		// The hall is in the frame of the lift, but for a little skew.
		lift := geom.NewPose(between(-50, 50), between(-50, 50), between(-4, 4))
		frame := lift.Then(geom.NewPose(0, -0.8-between(-0.1, 0.4), between(-0.04, 0.04)))
		opening := max(0, between(-0.3, 1.3))
		vertices := ""
		for _, corner := range [][2]float64{{opening, 0}, {2, 0}, {2, -3}, {-2, -3}, {-2, 0}, {-opening, 0}} {
			p := frame.FromLocal(geom.Point{X: corner[0], Y: corner[1]})
			vertices += fmt.Sprintf("[%g, %g], ", p.X, p.Y)
		}

		made := imported(t, fmt.Sprintf(hall, vertices, lift.X, lift.Y, lift.Yaw, between(-0.4, 0.4)))
		floor, inside, outside := made.Site.On("L2"), geom.Point{Y: -2}, geom.Point{X: 1.8, Y: 0.6}
		if !joined(floor, lift.Point, frame.FromLocal(inside)) ||
			joined(floor, lift.Point, frame.FromLocal(outside)) {
			t.Fatalf("the lift is walled up or leaks in\n%s", made.Text)
		}
	}
}

func TestALiftWithOneStopIsOnlyAShaft(t *testing.T) {
	made := imported(t, inn, ", attic: [west]", "")
	expectSaid(t, made.LeftOut, "lift hoist: it has a door on fewer than two levels")
	for _, floor := range made.Site.Floors {
		if len(made.Site.Lifts) > 0 || joined(floor, geom.Point{X: 11.3, Y: -3}, geom.Point{X: 7, Y: -3}) {
			t.Errorf("the shaft is open on %s", floor.Floor)
		}
	}
}

func TestALevelWithoutFiducialsGoesByItsOwnMeasurement(t *testing.T) {
	own := []string{"fiducials: [[200, 0, a], [200, 200, b], [80, 200, c]]",
		"measurements: [[0, 1, {distance: [3, 10]}]]"}
	made := imported(t, inn, own...)
	expectPlace(t, made.Site, "bed", 9, -2)
	expectAt(t, "the cabin", made.Site.Lifts[0].Stops[1].Cabin.Point, 7, -11.3)
	expectSaid(t, made.Notes, "attic shares fewer than two fiducials")

	made = imported(t, inn, append(own, ", {lift_cabin: [1, hoist]}", "")...)
	expectSaid(t, made.LeftOut, "lift hoist on attic")
}

func TestNamesThatClashAreToldApart(t *testing.T) {
	made := imported(t, inn, "0, bed]", "0, store]", "0, desk,", "0, store_attic,",
		`[40, 0, 0, ""]`, `[40, 0, 0, "", {is_charger: [4, true]}]`,
		"[1, gate], plugin: [1, normal]}]", `[1, hoist]}], [0, 6, {name: [1, ""]}], [5, 7, {name: [1, store],`+
			` plugin: [1, none]}], [8, 8, {name: [1, slit]}]`)
	s := made.Site
	want := []string{"charger_ground", "store", "store_attic", "store_attic_2"}
	if !slices.Equal(s.PlaceNames(), want) {
		t.Errorf("places %q", s.PlaceNames())
	}
	var doors []string
	for _, door := range s.Doors {
		doors = append(doors, fmt.Sprint(door.Name, " ", door.Automatic, " ", door.RMFName))
	}
	want = []string{"hoist_ground true hoist", "door_ground false ", "store false "}
	if !slices.Equal(doors, want) {
		t.Errorf("doors %q", doors)
	}
	expectSaid(t, made.Notes, "is store_attic_2", "is hoist_ground")
	expectSaid(t, made.LeftOut, "it has no width")
}

func TestNamesStayText(t *testing.T) {
	for _, name := range []string{
		"007", "1e3", "no", "True", "null", "~", "<<", "08:30", "a: b", "# x", "*a", "&a", "[a, b]", `"`, `\n`,
		"it's", "- a", "Café 2", "会议室", "a\u2028b", "{rmf: x}", strings.Repeat("x", 100),
	} {
		quoted := fmt.Sprintf("%q", name)
		made := imported(t, inn, "0, bed]", "0, "+quoted+"]", "0, desk,", "0, "+quoted+",", "[1, gate]",
			"[1, "+quoted+"]", "  attic:", "  "+quoted+":", "attic: [west]", quoted+": [west]")
		s := made.Site
		var generic struct{ Parking []any }
		err := yaml.Unmarshal(made.Text, &generic)
		if err != nil || generic.Parking[0] != name || s.Parking[0] != name || s.Doors[0].Name != name ||
			s.Lifts[0].Stops[1].Floor != name || len(s.Places) != 3 {
			t.Errorf("%q: %v in\n%s", name, err, made.Text)
		}
	}
}

func TestRobotsAreKeptFromOpenEdgesAndHoles(t *testing.T) {
	made := imported(t, yard)
	s, shed := made.Site, geom.Point{X: 1, Y: 1}
	expectPlace(t, s, "shed", 1, 1)
	if len(s.Floors) > 0 || !slices.Equal(s.ZoneNames(), []string{"hole_L1", "edge_L1"}) || len(s.Walls) != 4 {
		t.Errorf("got\n%s", made.Text)
	}
	if _, forbidden := s.Forbids(geom.Point{X: 5, Y: 3}); !forbidden {
		t.Error("the hole may be entered")
	}
	if !joined(s, shed, geom.Point{X: 9.7, Y: 5}) || joined(s, shed, geom.Point{X: 12, Y: 3}) {
		t.Error("the fence is not along the open edge")
	}

	s = imported(t, yard, "    walls", "      - [12, 1, 0, \"\"]\n    lanes: [[4, 10, {}]]\n    walls").Site
	if !joined(s, shed, geom.Point{X: 12, Y: 1}) || len(s.Zones) != 2 {
		t.Error("the fence has no gap for the lane, or is gone")
	}
	made = imported(t, yard, `[14, 9, 0, ""]`, "[14, 9, 0, gatepost]")
	expectSaid(t, made.LeftOut, "place gatepost lies beyond them")
}

func TestPositionsOnTheEarthBecomeMetres(t *testing.T) {
	// At 60 degrees north, a thousandth of a degree is 55.80 m to the east, and 111.41 m to the north.
	const campus = "coordinate_system: %s\nlevels: {L1: {vertices: [[%v, %v, 0, a], [%v, %v, 0, b]]}}"
	tile := func(longitude, latitude float64) (x, y float64) {
		return 128 + longitude*128/180, 128 - 128/math.Pi*math.Asinh(math.Tan(latitude*math.Pi/180))
	}
	x0, y0 := tile(10, 60)
	x1, y1 := tile(10.001, 60.001)
	for _, text := range []string{
		fmt.Sprintf(campus, "wgs84", 10, 60, 10.001, 60.001), fmt.Sprintf(campus, "web_mercator", x0, y0, x1, y1),
	} {
		made := imported(t, text)
		expectPlace(t, made.Site, "b", 55.80, 111.41)
		expectSaid(t, made.Notes, "latitude 60.0000000, longitude 10.0000000", "has no walls")
	}
}

func TestALevelThatIsTooLargeIsCutDownToItsPlaces(t *testing.T) {
	made := imported(t, yard, "[14, 9, 0", "[900, 900, 0")
	expectSaid(t, made.LeftOut, "the outskirts of L1")
}

func TestBadFilesAreRefusedWithALineAndARemedy(t *testing.T) {
	for _, c := range []struct{ text, old, replacement, want string }{
		{yard, "cartesian_meters", "cartesian_metres", `:2:20: unknown coordinate system`},
		{yard, "cartesian_meters", "reference_image", ":4:3: level L1 has no measurement"},
		{yard, "levels:", "floors:", `:2:1: there are no "levels"`},
		{yard, "[8, 9, {}]", "[8, 10, {}]", ":16:53: there is no vertex 10"},
		{yard, "[5, 6, 7]", "[5, 6, -1]", ":18:31: there is no vertex -1"},
		{yard, "[1, 1, 0, shed]", "[1]", ":10:9: this should be a list, as in [x, y, z, name, parameters]"},
		{yard, "[1, 1, 0, shed]", "[1, .nan, 0, shed]", "should be a finite number"},
		{yard, "[1, 1, 0, shed]", "[1, 1, 0, shed, {is_charger: true}]", "as in [type, value]"},
		{yard, `[4, 2, 0, ""]`, "[900, 900, 0, far]", ":4:3: level L1: bounds of"},
		{yard, "holes: [", "holes: [[", "not valid YAML"},
		{edit(t, yard, "cartesian_meters", "wgs84"), "[14, 9,", "[14, 99,", "not on the earth"},
		{yard, "      - [0, 0", strings.Repeat("      - [1, 1, 0, a]\n", 5000) + "      - [0, 0", "5001 places"},
		{inn, "name: ground", "name: grund", `did you mean "ground"`},
		{inn, "[200, 200, b], [80, 200, c]", "[200, 200, x]", ":5:3: level attic has no measurement, and shares"},
		{inn, "[[0, 1, {distance", "[[0, 0, {distance", ":22:20: this measurement has no length"},
		{inn, "attic: [west]", "attic: [wets]", `unknown lift door "wets"`},
		{inn, "attic: [west]", "loft: [west]", `unknown level "loft"`},
		{inn, "    width: 2\n", "    width: 200\n", `:45:12: "width" should be from 0.7 to 7`},
		{inn, "[[0, 0, a]", "[" + strings.Repeat("[0, 0, a], ", 100) + "[0, 0, a]", "the limit is 100"},
	} {
		_, err := rmf.Read("b.building.yaml", strings.NewReader(edit(t, c.text, c.old, c.replacement)))
		problem, _ := errors.AsType[*yamlfile.Problem](err)
		if problem == nil || problem.Line == 0 || problem.File != "b.building.yaml" ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.replacement, err, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(inn)
	f.Add(yard)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := rmf.Read("b.building.yaml", strings.NewReader(text))
		if err != nil && strings.Contains(err.Error(), "makes no valid site") {
			t.Error(err)
		}
	})
}
