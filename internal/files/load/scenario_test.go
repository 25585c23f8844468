package load_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const clean = `site:
  bounds: [0, 0, 20, 12]  # a comment
  walls:
    - [12, 0, 12, 7]
  places:
    Café: {at: [16, 8], radius: 0.5}
    101: {at: [2, 8]}
  doors:
    main: {from: [12, 7], to: [12, 8.2]}
  zones:
    back: {polygon: [[8, 0], [20, 0], [20, 2], [8, 2]], traversability: 0.2}
robots:
  - name: milou
    model: nomad200
    start: [1, 1, 0]
missions:
  - name: samples
    importance: 3
    robot: milou
    release: 5s
    deadline: 10m
    task:
      sequence:
        - all:
            - goto: Café
            - goto: 101
        - any:
            - goto: {at: [3, 4]}
        - wait: 1.5
world:
  obstacles:
    - circle: [9, 1, 0.2]
  events:
    - {at: 200s, open: main}
    - {at: 0s, close: main}
assume:
  may_close: [main]
limit: 15m
`

func parse(t *testing.T, text string) *scenario.Scenario {
	t.Helper()
	file, err := load.Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenario
}

func edited(t *testing.T, text, old, replacement string) string {
	t.Helper()
	if !strings.Contains(text, old) {
		t.Fatalf("the sample has no %q", old)
	}
	return strings.Replace(text, old, replacement, 1)
}

// write puts files in a new folder, and returns the path of the first.
func write(t *testing.T, namesAndTexts ...string) string {
	t.Helper()
	folder := t.TempDir()
	for i := 0; i < len(namesAndTexts); i += 2 {
		path := filepath.Join(folder, namesAndTexts[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(namesAndTexts[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, namesAndTexts[0])
}

func expectError(t *testing.T, err error, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestAScenarioIsReadWhole(t *testing.T) {
	s := parse(t, clean)

	wantMission := scenario.Mission{Release: 5 * time.Second, MissionGoal: msgs.MissionGoal{
		Name: "samples", Importance: 3, Deadline: 10 * time.Minute, Robot: "milou",
		Task: []msgs.TaskNode{
			{Kind: "sequence"},
			{Kind: "all"},
			{Kind: "goto", Parent: 1, Place: msgs.Place{Name: "Café"}},
			{Kind: "goto", Parent: 1, Place: msgs.Place{Name: "101"}},
			{Kind: "any"},
			{Kind: "goto", Parent: 4, Place: msgs.Place{X: 3, Y: 4, Radius: 0.3}},
			{Kind: "wait", Wait: 1500 * time.Millisecond},
		},
	}}
	wantWorld := scenario.World{
		Obstacles: []scenario.Obstacle{
			{Circle: geom.Circle{Centre: geom.Point{X: 9, Y: 1}, Radius: 0.2}, Vanishes: scenario.Never},
		},
		Events: []scenario.DoorEvent{{Shut: true}, {At: 200 * time.Second}},
	}

	got := []any{s.Missions, s.World, s.Limit, s.GiveUpAfter, s.Site.Zones[0].Traversability}
	want := []any{[]scenario.Mission{wantMission}, wantWorld, 15 * time.Minute, 5 * time.Minute, 0.2}
	if diff := cmp.Diff(want, got, apartFromSpelling); diff != "" {
		t.Error(diff)
	}
}

// apartFromSpelling leaves out a mission's JSON, which keeps the spelling of the file.
var apartFromSpelling = cmpopts.IgnoreFields(scenario.Mission{}, "Written")

func TestAFileAsPeopleSaveOrTypeItIsTheSame(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}

	for name, text := range map[string]string{
		"CRLF":                  strings.ReplaceAll(clean, "\n", "\r\n"),
		"a byte-order mark":     "\ufeff" + clean,
		"UTF-16":                utf16,
		"document marks":        "%YAML 1.2\n---\n" + clean + "...\n",
		"no last newline":       strings.TrimSpace(clean),
		"trailing blanks":       strings.ReplaceAll(clean, "\n", "  \n\n"),
		"no-break spaces":       strings.ReplaceAll(clean, " ", "\u00a0"),
		"a decomposed accent":   edited(t, clean, "goto: Café", "goto: Cafe\u0301"),
		"a quoted number":       edited(t, clean, "goto: 101", `goto: "101"`),
		"an exponent":           edited(t, clean, "radius: 0.5", "radius: 5e-1"),
		"a leading zero":        edited(t, clean, "[16, 8]", "[016, 08]"),
		"bare seconds":          edited(t, clean, "10m", "600"),
		"a spelt-out unit":      edited(t, clean, "10m", "10 min"),
		"degrees":               edited(t, clean, "[1, 1, 0]", "[1, 1, 0deg]"),
		"an anchor and a merge": edited(t, clean, "{at: [2, 8]}", "{<<: &spot {at: [2, 8]}}"),
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(
				parse(t, clean),
				parse(t, text),
				cmpopts.IgnoreUnexported(site.Site{}), apartFromSpelling,
			); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBadInputNamesTheLineAndTheCause(t *testing.T) {
	for _, c := range []struct {
		old, replacement string
		line             int
		cause            string
	}{
		{"deadline:", "dedline:", 21, `unknown key "dedline"; did you mean "deadline"?`},
		{"missions:", "mision:", 16, `did you mean "missions"?`},
		{"goto: Café", "goto: cafe", 25, `unknown place "cafe"; did you mean "Café"?`},
		{"close: main", "close: mian", 35, `unknown door "mian"; did you mean "main"?`},
		{"[main]", "[warehouse]", 37, `unknown door "warehouse"; use main`},
		{"nomad200", "nomad", 14, `did you mean "nomad200"?`},
		{"nomad200", "mine.yaml", 14, "cannot open the robot file mine.yaml"},
		{"robot: milou", "robot: milu", 19, `unknown robot "milu"`},
		{"[1, 1, 0]", "[11.9, 1, 0]", 15, "starts in a wall"},
		{"[1, 1, 0]", "[9, 1.3, 0]", 15, "starts in an obstacle"},
		{"[1, 1, 0]", "[12, 7.6, 0]", 15, "starts in the shut door main"},
		{"[8, 0], [20, 0], [20, 2], [8, 2]], traversability: 0.2", "[0, 0], [3, 0], [0, 3]], traversability: 0",
			15, "starts in the forbidden zone back"},
		{"goto: {at: [3, 4]}", "goto: [3, 4]", 28, "as in {at: [3, 4]}"},
		{"{at: [2, 8]}", "[2, 8]", 7, `a position goes under "at"`},
		{"      sequence:\n", "", 23, `put the list under "sequence:"`},
		{"bounds: [0, 0, 20, 12]", "bounds: [0, 0, 20, 12]\n  keep_to: middle", 3, `write "left" or "right"`},
		{"bounds: [0, 0, 20, 12]", "bounds: [0, 0, 20, 12]\n  ask_for_way: chime", 3, "chime"},
		{"bounds: [0, 0, 20, 12]", "map: floor.pgm", 2, "name the YAML file"},
		{"[1, 1, 0]", "[-1, 1, 0]", 15, "out of bounds"},
		{"[1, 1, 0]", "[1, 1, 90]", 15, "for degrees write 90deg"},
		{"{at: [2, 8]}", "{at: [2, 8], yaw: 90}", 7, "for degrees write 90deg"},
		{"{at: [2, 8]}", "{at: [2, 8], yaw_tolerance: 0.1}", 7, `add "yaw"`},
		{"{at: [2, 8]}", "{at: [2, 8], yaw: 0, yaw_tolerance: 0}", 7, "the least tolerance"},
		{"close: main", "carry: [11.9, 1, 0]", 35, "is set down in a wall"},
		{"  events:", "  people: [{path: [[1, 2]]}]\n  events:", 33, "at least 2 points"},
		{"  events:", "  people: [{path: [[1, 2], [12, 1]]}]\n  events:", 33, "would be in a wall"},
		{"  events:", "  people: [{path: [[1, 2], [3, 2]], speed: 5}]\n  events:", 33, "from 0.01 to 3"},
		{"  places:", "  masks: {keep_out: a.yaml}\n  places:", 5, `did you mean "keepout"?`},
		{"  places:", "  masks: {keepout: a.pgm}\n  places:", 5, "name the YAML file"},
		{"  places:", "  masks: {speed: {mask: a.yaml, type: absolute}}\n  places:", 5,
			"needs a base and a multiplier"},
		{"[1, 1, 0]", "[1, 1]", 15, "should be [x, y, yaw]"},
		{"[1, 1, 0]", "1, 1, 0", 15, "lists take [brackets]"},
		{"[16, 8]", "[.nan, 8]", 6, "a finite number"},
		{"[16, 8]", "[NaN, 8]", 6, "a finite number"},
		{"[16, 8]", "[16,5, 8]", 6, "points for decimals"},
		{"[16, 8]", "[160, 8]", 6, "out of bounds"},
		{"wait: 1.5", "wait:1.5", 29, "put a space after the colon"},
		{"radius: 0.5", "radius: -1", 6, "from 0.02 to 1000"},
		{"[0, 0, 20, 12]", "[0, 0, 1e6, 1e6]", 2, "too large to hold"},
		{"[0, 0, 20, 12]", "[0, 20, 0, 12]", 2, "each max must be above its min"},
		{"  bounds:", "  map: m.yaml\n  bounds:", 3, "give just one"},
		{"[20, 2], [8, 2]", "[8, 2], [20, 2]", 11, "crosses itself"},
		{"traversability: 0.2", "traversability: 20", 11, "from 0 to 1"},
		{"importance: 3", "importance: -1", 18, "from 0 to"},
		{"10m", "soon", 21, "a duration such as 90s"},
		{"10m", "0s", 21, "no time at all"},
		{"wait: 1.5", "wait: -2s", 29, "from 0s"},
		{"wait: 1.5", "wait: .inf", 29, "a duration"},
		{"- wait: 1.5", "- {wait: 1, goto: 101}", 29, "give just one"},
		{"- wait: 1.5", "- all: []", 29, "list at least one task"},
		{"101:", "Café:", 7, "rename or remove one"},
		{"    model", "\tmodel", 14, "spaces, not tabs"},
		{"Café:", "Caf\xe9:", 6, "saved as UTF-8"},
		{"name: samples", `name: "a\nb"`, 17, "on one line"},
		{"missions:", "  - {model: p3dx, start: [3, 3, 0]}\nmissions:", 16,
			`each robot of a team needs a "name"`},
		{"world:", "  - {name: samples, task: {wait: 1}}\nworld:", 30, `two missions are named "samples"`},
		{"limit:", "---\nlimit:", 39, "a second YAML document"},
		{"limit: 15m", "limit: *long", 38, "no anchor"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			text := edited(t, clean, c.old, c.replacement)
			for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
				_, err := load.Parse("s.yaml", []byte(saved))
				expectError(t, err, fmt.Sprintf("s.yaml:%d:", c.line), c.cause)
			}
		})
	}
}

func TestWhatIsLegalButSurelyASlipGetsAWarning(t *testing.T) {
	for want, change := range map[string][2]string{
		`s.yaml:9:12: door "main" lies on a wall`: {"[12, 0, 12, 7]", "[12, 0, 12, 12]"},
		"s.yaml:20:14: the release is after":      {"release: 5s", "release: 5h"},
		"s.yaml:21:5: the deadline is empty":      {"deadline: 10m", "deadline:"},
		"s.yaml:32:7: this obstacle lies outside": {"[9, 1, 0.2]", "[90, 1, 0.2]"},
	} {
		file, err := load.Parse("s.yaml", []byte(edited(t, clean, change[0], change[1])))
		if err != nil || len(file.Warnings) != 1 {
			t.Fatalf("got %v and %v, want %s", file.Warnings, err, want)
		}
		expectError(t, file.Warnings[0], want)
	}
}

func TestTheDefaultLimitLeavesTimeForWaits(t *testing.T) {
	s := parse(t, edited(t, edited(t, clean, "limit: 15m", ""), "wait: 1.5", "wait: 2h"))
	if want := 3*time.Hour + 10*time.Minute + 5*time.Second; s.Limit != want {
		t.Errorf("the limit is %v, want %v", s.Limit, want)
	}
}

func TestAMapInPlaceOfASiteIsNamedAsSuch(t *testing.T) {
	_, err := load.Read(write(t, "run.yaml", "site: m.yaml\nrobots: []\n", "m.yaml", mapYAML))
	expectError(t, err, "run.yaml:1:", "write site: {map: m.yaml}")
}

func TestFilesPastTheLimitsAreRefused(t *testing.T) {
	aliases := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		aliases += fmt.Sprintf("a%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9)+"x")
	}

	for cause, text := range map[string]string{
		"the file is empty":        "# nothing\n",
		"larger than 4 MiB":        strings.Repeat("# padding\n", 500_000),
		"nested more than 64 deep": "site: " + strings.Repeat("[", 100_000),
		"which is the limit; flat": strings.Repeat("- ", 10_000) + "x",
		"aliases make this":        aliases,
		"more than 2000 nodes": edited(t, clean, "- wait: 1.5",
			strings.Repeat("- all: [{wait: 1}]\n        ", 1500)),
	} {
		_, err := load.Parse("s.yaml", []byte(text))
		expectError(t, err, cause)
	}
}

func TestPathsAreRelativeToTheFileThatHoldsThem(t *testing.T) {
	path := write(t,
		"run.yaml", "site: plans/site.yaml\nrobots: [{model: turtlebot4, start: [0.5, 0.5, 0]}]\n",
		"plans/site.yaml", "map: maps/m.yaml\ndoors: {d: {from: [1, 0], to: [1, 1], closed: true}}\n",
		"plans/maps/m.yaml", mapYAML,
		"plans/maps/m.pgm", "P2 2 1 255 254 254")

	file, err := load.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if s := file.Scenario; s.Site.Map.Width != 2 || len(file.Sources) != 4 || !s.World.Events[0].Shut {
		t.Errorf("read %+v from %v", s, file.Sources)
	}
}

func FuzzAnyTextGivesAFileOrAProblem(f *testing.F) {
	f.Add(clean)
	f.Add(mapYAML)
	f.Add(robotYAML)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := load.Parse(filepath.Join("nowhere", "s.yaml"), []byte(text))
		read := file.Scenario != nil || file.Site != nil || file.Robot != nil || file.Map != nil
		if read == (err != nil) {
			t.Errorf("got %+v and %v", file, err)
		}
	})
}
