package bench

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/proof/verify"
)

// wardRooms is the number of rooms of the ward. They lie in a row, and each has two places, and a
// door to a corridor on either side.
const wardRooms = 10

// wardCase is a scenario to verify on the ward, in which ten doors may shut.
type wardCase struct {
	name      string
	bothSides bool   // both doors of five rooms may shut, and not one door of every room
	missions  string // as YAML
	rules     string // if there are any, their goal replaces the first mission's task
}

func eachPlace(format, link string) string {
	parts := make([]string, 2*wardRooms)
	for i := range parts {
		parts[i] = strings.ReplaceAll(format, "#", fmt.Sprint("P", i))
	}
	return strings.Join(parts, link)
}

func wardCases() []wardCase {
	gotos := eachPlace("{goto: #}", ", ")
	anyOrder := "[{name: m, task: {all: [" + gotos + "]}}]"
	rounds := "rule done <- true | " + eachPlace("visit_#", "; ") + "; believe done\n" +
		eachPlace("action visit_# = goto #", "\n")
	for room := range wardRooms {
		rounds += fmt.Sprintf("\nrule done <- shut(south%d) and false | wait 1s", room)
	}

	return []wardCase{
		{name: "any order, proved", missions: anyOrder},
		{name: "any order, refuted", bothSides: true, missions: anyOrder},
		{name: "20 missions, proved", missions: "[" + eachPlace("{name: #, task: {goto: #}}", ", ") + "]"},
		{name: "every order, proved",
			missions: anyOrder + "\nproperties: [{eventually: achieved(m), within: 20}]"},
		{name: "rules that watch the doors", missions: anyOrder, rules: rounds},
	}
}

func (c wardCase) scenario() string {
	var walls, places, doors, mayClose []string
	for room := range wardRooms {
		x := 2 + 4*room
		walls = append(walls, fmt.Sprintf("[%d, 2, %[1]d, 6], [%d, 2, %[2]d, 6]", x, x+4))
		places = append(places, fmt.Sprintf("P%d: {at: [%d, 4]}, P%d: {at: [%d, 4]}", 2*room, x+1, 2*room+1, x+3))

		for y, side := range map[int]string{2: "south", 6: "north"} {
			walls = append(walls, fmt.Sprintf("[%d, %d, %d.4, %[2]d], [%[4]d.6, %[2]d, %[5]d, %[2]d]", x, y, x+1,
				x+2, x+4))
			doors = append(doors, fmt.Sprintf("%s%d: {from: [%d.4, %d], to: [%d.6, %[4]d]}", side, room, x+1, y,
				x+2))
			if c.bothSides && room >= wardRooms/2 || !c.bothSides && side == "south" {
				mayClose = append(mayClose, fmt.Sprint(side, room))
			}
		}
	}

	list := func(items []string) string { return strings.Join(slices.Sorted(slices.Values(items)), ", ") }
	return fmt.Sprintf(`site: {bounds: [0, 0, %d, 8], walls: [%s], places: {%s}, doors: {%s}}
robots: [{model: nomad200, start: [1, 1, 0]}]
assume: {may_close: [%s]}
missions: %s`, 4*wardRooms+4, list(walls), list(places), list(doors), list(mayClose), c.missions)
}

// Verify times the verifier, on one core.
func Verify(progress func(done, total int)) (*Report, error) {
	const enough = 10_000 // with fewer states, a figure per state means nothing

	perState := func(r Row) string {
		if r.N < enough {
			return "-"
		}
		return fmt.Sprintf("%.0f", r.Mean)
	}
	report := newReport("The site has 20 places and 10 doors that may shut. The time counts all from reading"+
		" the scenario to the verdicts.\nThe bytes are those of the heap that hold the graph.",
		metric{name: "proved", heading: "proved", print: asMean("%.0f")},
		metric{name: "states", heading: "states", print: asMean("%.0f")},
		metric{name: "moves", heading: "moves", print: asMean("%.0f")},
		metric{name: "seconds", heading: "seconds", print: asMean("%.2f")},
		metric{name: "states_per_second", heading: "states a second", print: perState},
		metric{name: "moves_per_second", heading: "moves a second", print: perState},
		metric{name: "bytes_per_state", heading: "bytes a state", print: perState})

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for i, c := range wardCases() {
		progress(i, len(wardCases()))
		if err := c.measure(report); err != nil {
			return nil, err
		}
	}
	return report, nil
}

func (c wardCase) measure(report *Report) error {
	began := time.Now()
	file, err := load.Parse("ward.yaml", []byte(c.scenario()))
	if err == nil && c.rules != "" {
		s := file.Scenario
		s.Missions[0].Task, s.Missions[0].Goals = nil, []string{"done"}
		s.Site.Rules, _, err = apl.Parse(c.rules)
	}
	if err != nil {
		return err
	}
	layout, err := transition.NewLayout(file.Scenario)
	if err != nil {
		return err
	}

	before := heapBytes()
	outcome, graph, err := verify.Explore(layout, layout.Site.Rules, verify.Options{Limit: verify.DefaultLimit})
	seconds, states := time.Since(began).Seconds(), float64(outcome.States)
	bytes := heapBytes() - before
	runtime.KeepAlive(graph)

	report.addFigures(c.name, "verify", outcome.States, oneIf(outcome.Verdict == verify.Holds), states,
		float64(outcome.Moves), seconds, states/seconds, float64(outcome.Moves)/seconds, bytes/states)
	return err
}
