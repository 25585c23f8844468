package run_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// wing has the places of yard. B lies behind a door and a poor way round, and C behind a door alone.
const wing = `
site:
  bounds: [0, 0, 16, 10]
  walls: [[11, 0, 11, 0.4], [11, 1.6, 11, 3], [11, 4.2, 11, 8], [11, 9.2, 11, 10], [11, 6, 16, 6],
    [0, 7, 2, 7], [3.2, 7, 5, 7], [5, 7, 5, 10],
    [0, 0, 16, 0], [16, 0, 16, 10], [16, 10, 0, 10], [0, 10, 0, 0]]
  doors: {b: {from: [11, 0.4], to: [11, 1.6]}, c: {from: [11, 8], to: [11, 9.2]},
    d: {from: [2, 7], to: [3.2, 7]}}
  zones: {boxes: {polygon: [[10, 2.6], [12, 2.6], [12, 4.6], [10, 4.6]], traversability: 0.3}}
  places: {A: {at: [1, 1]}, B: {at: [15, 1]}, C: {at: [15, 9]}, D: {at: [1, 9]},
    E: {at: [8, 5]}, F: {at: [6, 2]}}
`

// errands writes a scenario of random missions or plain trips, with doors that shut and an evacuation. Door d
// is never shut.
func (g missionGenerator) errands(trips bool) string {
	var events []string
	for range g.IntN(4) {
		door, at := "bc"[g.IntN(2)], g.IntN(200)
		events = append(events,
			fmt.Sprintf("{at: %d, close: %c}, {at: %d, open: %c}", at, door, at+20+g.IntN(200), door))
	}
	if at := g.IntN(150); g.IntN(3) == 0 {
		events = append(events, fmt.Sprintf("{at: %d, mode: evacuate}, {at: %d, mode: work}", at, at+60))
	}

	text := wing + g.scenario()[strings.Index(yard, "robots:"):]
	text = strings.Replace(text, "world: {", "world: {events: ["+strings.Join(events, ", ")+"], ", 1)
	if !trips {
		return text
	}
	text, _, _ = strings.Cut(text, "missions:")
	text += "missions:\n"
	for i, release := 0, 0; i < 10; i, release = i+1, release+g.IntN(30) {
		text += fmt.Sprintf("  - {name: m%d, release: %d%s%s, task: {goto: %c}}\n", i, release,
			g.sometimes(3, ", importance: %d", g.IntN(4)), g.sometimes(3, ", deadline: %d", 60+g.IntN(200)),
			'A'+g.IntN(6))
	}
	return text
}

const timeInWords = `((?:[\d.]+ (?:h|min|s)\b ?)+)`

var (
	quotedTimes  = regexp.MustCompile(`(?:done in|needs) ` + timeInWords + `.*, against ` + timeInWords)
	quotedWorths = regexp.MustCompile(`earn (\S+), against (\S+)`)
	quotedFinish = regexp.MustCompile(`gets (\S+) done in ` + timeInWords)
	closedDoor   = regexp.MustCompile(`(\S+) (\S+) (?:(?:is|looks) closed|looked closed ` +
		timeInWords + `ago)`)

	// standsAnyway matches what may be said for a choice that is neither worth more nor quicker.
	standsAnyway = regexp.MustCompile(`too little to|only just turned away|is nearer than` +
		`|for no gain in worth|would earn no more|surer to be on time|pay better`)

	// comparesOptions matches the reasons that rest on a comparison.
	comparesOptions = regexp.MustCompile(`→|against| first`)
)

func parseWords(words string) (seconds float64) {
	span, _ := time.ParseDuration(strings.NewReplacer("min", "m", " ", "").Replace(words))
	return span.Seconds()
}

// reasonChecker checks each reason against its decision's options and the world's events.
type reasonChecker struct {
	*scenario.Scenario
	finish map[string]float64 // by mission, the last time that a reason has quoted for it
	seen   map[string]int     // how often each kind of claim was checked
	faults []string
}

func (c *reasonChecker) check(kind string, holds bool, about any) {
	c.seen[kind]++
	if !holds {
		c.faults = append(c.faults, fmt.Sprintf("%s: %+v", kind, about))
	}
}

func (c *reasonChecker) see(message local.Message) {
	switch body := message.Body.(type) {
	case msgs.Decision:
		c.checkFigures(&body)
		c.checkOptions(&body)
		c.checkDoors(message.Time, body.Reason)
	case msgs.Agenda:
		for _, d := range body.Desires {
			if body.Mode == msgs.ModeEvacuate {
				c.check("no forecast in an evacuation", math.IsInf(d.ExpectedFinish, 1) && d.Misfit != "", d)
			} else if quoted, ok := c.finish[d.Name]; ok {
				c.check("a quoted finish is the forecast", math.Abs(d.ExpectedFinish-quoted) < 2+quoted/100, d)
			}
		}
		clear(c.finish)
	}
}

func (c *reasonChecker) checkFigures(d *msgs.Decision) {
	c.check("there is a reason", d.Reason != "", d)
	if m := quotedTimes.FindStringSubmatch(d.Reason); m != nil {
		c.check("times favour the choice", parseWords(m[1]) < parseWords(m[2]), d)
	} else if m := quotedWorths.FindStringSubmatch(d.Reason); m != nil {
		won, _ := strconv.ParseFloat(m[1], 64)
		lost, _ := strconv.ParseFloat(m[2], 64)
		c.check("worths favour the choice", won > lost, d)
	} else if strings.Contains(d.Reason, "against") {
		c.check("the figures are understood", false, d)
	}
	if m := quotedFinish.FindStringSubmatch(d.Reason); m != nil {
		c.finish[m[1]] = parseWords(m[2])
	}
}

// checkOptions checks that a choice which the best other option beats says why it stands.
func (c *reasonChecker) checkOptions(d *msgs.Decision) {
	isChosen := func(o msgs.Option) bool { return o.Mission == d.Mission && o.Step == d.Step }
	at := slices.IndexFunc(d.Options, isChosen)
	if at < 0 || len(d.Options) < 2 || d.Outcome == msgs.DecisionSwitch ||
		!comparesOptions.MatchString(d.Reason) || slices.ContainsFunc(d.Options[at+1:], isChosen) {
		return
	}
	chosen, rival := d.Options[at], d.Options[0]
	if at == 0 {
		rival = d.Options[1]
	}
	if chosen.Value <= rival.Value && chosen.Cost > rival.Cost+1 {
		c.check("a beaten choice says why it stands", standsAnyway.MatchString(d.Reason), d)
	}
}

// checkDoors checks that what is called closed is a door, and was truly shut when the reason says.
func (c *reasonChecker) checkDoors(now time.Duration, reason string) {
	const recent, lag = 15.0, 2.0 // s

	for _, m := range closedDoor.FindAllStringSubmatch(reason, -1) {
		from, to := now.Seconds()-recent-lag, now.Seconds()
		if m[3] != "" {
			from, to = to-parseWords(m[3])-lag, to-parseWords(m[3])+lag
		}
		shut := false
		for _, e := range c.World.Events {
			if c.Site.Doors[e.Door].Name == m[2] && e.At.Seconds() <= to && (e.Shut || e.At.Seconds() < from) {
				shut = e.Shut
			}
		}
		c.check("a closed door was shut", m[1] == "door" && shut, fmt.Sprint(now, " ", reason))
	}
}

func TestReasonsSupportTheirChoicesAndAreTrue(t *testing.T) {
	t.Parallel()
	var roads *sim.Roads
	seen := map[string]int{}

	for seed := range uint64(*scenarios) {
		text := missionGenerator{rand.New(rand.NewPCG(seed, 3))}.errands(seed%3 > 0)
		file, err := load.Parse("random.yaml", []byte(text))
		if err != nil && seed%3 > 0 {
			t.Fatal(err)
		} else if err != nil { // a window may miss the deadline, or the window that it is within
			continue
		}
		if roads == nil {
			roads = roadsOf(file.Scenario)
		}

		c := &reasonChecker{Scenario: file.Scenario, seen: seen, finish: map[string]float64{}}
		options := run.Options{Seed: seed, Roads: roads, Observers: []func(local.Message){c.see}}
		if seed%24 == 2 { // these have plain trips, and the doors are then found by sonar
			options.Roads = nil
		}
		if _, err := run.Run(file.Scenario, options); err != nil {
			t.Fatal(err)
		}
		if len(c.faults) > 0 {
			t.Errorf("seed %d: %s\n%s", seed, c.faults[0], text)
		}
	}

	t.Log(seen)
	if len(seen) < 7 {
		t.Errorf("some kinds of claim never came up: %v", seen)
	}
}
