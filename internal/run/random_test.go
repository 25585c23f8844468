package run_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/proof/conformance"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

const yard = `
site:
  bounds: [0, 0, 16, 10]
  places: {A: {at: [1, 1]}, B: {at: [15, 1]}, C: {at: [15, 9]}, D: {at: [1, 9]},
    E: {at: [8, 5]}, F: {at: [6, 2]}}
robots: [{model: nomad200, start: [8, 1, 0]}]
skills: {scan: {takes: 15s}, grip: {takes: 5s, timeout: 20s}, dock: {takes: 4s}, undock: {takes: 2s}}
limit: 12h
`

// missionGenerator writes random missions, in YAML, that use every feature.
type missionGenerator struct{ *rand.Rand }

// sometimes returns the formatted text with a chance of one in times, and otherwise nothing.
func (g missionGenerator) sometimes(times int, format string, args ...any) string {
	if g.IntN(times) > 0 {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func (g missionGenerator) task(depth int) string {
	opens := g.IntN(200)
	extras := g.sometimes(12, ", window: [%d, %d]", opens, opens+20+g.IntN(400)) +
		g.sometimes(8, ", quality: 0.5")
	if depth > 0 {
		parts := make([]string, 1+g.IntN(3))
		for i := range parts {
			parts[i] = g.task(g.IntN(depth))
		}
		kind := []string{"sequence", "sequence", "all", "any"}[g.IntN(4)]
		return fmt.Sprintf("{%s: [%s]%s%s}", kind, strings.Join(parts, ", "), extras,
			g.sometimes(8, ", emergency: %s", g.task(0)))
	}

	extras += g.sometimes(12, ", loads: true") + g.sometimes(12, ", unloads: true")
	switch g.IntN(6) {
	case 0:
		return fmt.Sprintf("{wait: %d%s}", g.IntN(60), extras)
	case 1, 2:
		return fmt.Sprintf("{do: %s, retries: %d%s}", []string{"scan", "grip"}[g.IntN(2)], g.IntN(2), extras)
	default:
		return fmt.Sprintf("{goto: %c%s%s}", 'A'+g.IntN(6), g.sometimes(4, ", service: %d", g.IntN(30)), extras)
	}
}

func (g missionGenerator) scenario() string {
	text, world := yard, "skills: {grip: {fails: [2, 3, 7], hangs: [5]}, scan: {takes: [10, 22]}}"
	if g.IntN(3) == 0 {
		text += "maintain: {battery: {driving: 15m, standing: 1h, charging: 5m," +
			" dock: F, do: dock, undo: undock}}\n"
		world += fmt.Sprintf(", battery: {charge: %d%%}", 30+g.IntN(70))
	}
	text += "world: {" + world + "}\nmissions:\n"

	release, linkable := 0, []int(nil)
	for i := range 1 + g.IntN(12) {
		release += g.IntN(2) * g.IntN(90)
		rest := g.sometimes(6, ", every: %d, times: 3", 210+g.IntN(300))
		if rest == "" && len(linkable) > 0 {
			rest = g.sometimes(3, ", %s: m%d", []string{"needs", "after"}[g.IntN(2)],
				linkable[g.IntN(len(linkable))])
		}
		if !strings.Contains(rest, "every") {
			linkable = append(linkable, i)
		}
		change := []string{"cancel: true", "importance: 9", "deadline: 100"}[g.IntN(3)]
		text += fmt.Sprintf("  - {name: m%d, importance: %d, release: %d%s%s%s, task: %s}\n", i, g.IntN(5),
			release,
			g.sometimes(2, ", deadline: %d", 40+g.IntN(400)), rest,
			g.sometimes(5, ", changes: [{at: %d, %s}]", release+g.IntN(150), change), g.task(g.IntN(4)))
	}
	return text
}

// invariantChecker checks a run against what the manual promises, from its messages alone.
type invariantChecker struct {
	*scenario.Scenario
	pose     msgs.Pose
	progress map[string]msgs.Progress
	firstAt  map[string]float64 // when each mission first had a step done
	faults   []string
}

func (s *invariantChecker) see(message local.Message) {
	switch body := message.Body.(type) {
	case sim.Truth:
		s.pose = body.Pose
	case msgs.Timetable:
		for i, a := range body.Activities {
			if a.End < a.Start || i > 0 && a.Start < body.Activities[i-1].End || body.Slack < -1e-3 {
				s.faults = append(s.faults, fmt.Sprintf("the timetable is not feasible: %+v", body))
			}
		}
	case msgs.MissionFeedback:
		done := body.Progress.Done
		if len(done) > len(s.progress[body.ID].Done) {
			s.checkPlace(body.ID, done)
			if s.firstAt[body.ID] == 0 {
				s.firstAt[body.ID] = message.Time.Seconds()
			}
		}
		s.progress[body.ID] = body.Progress
	}
}

// checkPlace checks that a wait or a do took place where the goto before it ended.
func (s *invariantChecker) checkPlace(id string, done []int32) {
	m := s.Missions[slices.IndexFunc(s.Missions, func(m scenario.Mission) bool { return m.Name == id })]
	tree, _ := task.New(m.Task, s.Site)
	last := int(done[len(done)-1])

	for _, step := range slices.Backward(done) {
		node := tree.Nodes[step]
		if node.Kind == msgs.TaskGoto && (int(step) == last || tree.Precedes(int(step), last)) {
			if dx, dy := s.pose.Position.X-node.Place.X, s.pose.Position.Y-node.Place.Y; dx*dx+dy*dy > 0.1 {
				s.faults = append(s.faults, fmt.Sprintf("%s did step %d away from %s", id, last, node.Place))
			}
			return
		}
	}
}

func (s *invariantChecker) conclude(result *run.Result) {
	ends := map[string]run.Mission{}
	for i, end := range result.Missions {
		m, first := s.Missions[i], s.firstAt[end.Name]
		ends[end.Name] = end
		if end.Status == run.Unfinished || end.Status == sim.MissionMissed ||
			(end.Status == msgs.MissionAchieved) != (end.Reason == "") {
			s.faults = append(s.faults, fmt.Sprintf("%+v", end))
		}

		for _, other := range slices.Concat(m.Needs, m.ComesAfter) {
			needed := len(m.Needs) > 0 && ends[other].Status != msgs.MissionAchieved
			if first > 0 && (ends[other].Finished > first || needed) {
				s.faults = append(s.faults, fmt.Sprintf("%s began at %g, and %+v", m.Name, first, ends[other]))
			}
		}
	}
	s.faults = append(s.faults, result.Breaches...)
}

// playConforming plays a scenario, and checks that the run conforms to the model of the architecture.
func playConforming(t *testing.T, s *scenario.Scenario, options run.Options, text string) *run.Result {
	t.Helper()
	checker := conformance.New(s)
	options.Observers = append(options.Observers, checker.See)
	result, err := run.Run(s, options)
	if err != nil {
		t.Fatal(err)
	}
	if report, err := checker.Report(); err != nil || !report.Conforms {
		t.Fatalf("seed %d: %v, %+v\n%s", options.Seed, err, report.Fault, text)
	}
	return result
}

func TestRandomMissionsAllEndWithinTheirLinksWindowsAndReserve(t *testing.T) {
	t.Parallel()
	var roads *sim.Roads
	statuses := map[string]int{}

	for seed := range uint64(*scenarios) {
		text := missionGenerator{rand.New(rand.NewPCG(seed, 2))}.scenario()
		file, err := load.Parse("random.yaml", []byte(text))
		if err != nil { // a window may miss the deadline, or the window that it is within
			statuses["refused"]++
			continue
		}
		if roads == nil {
			roads = roadsOf(file.Scenario)
		}

		s := &invariantChecker{Scenario: file.Scenario, progress: map[string]msgs.Progress{},
			firstAt: map[string]float64{}}
		result := playConforming(t, s.Scenario, run.Options{Seed: seed, Roads: roads,
			Observers: []func(local.Message){s.see}}, text)
		s.conclude(result)
		if len(s.faults) > 0 {
			t.Fatalf("seed %d: %s\n%s", seed, s.faults[0], text)
		}
		for _, m := range result.Missions {
			statuses[m.Status]++
		}
	}

	t.Log(statuses)
	if len(statuses) < 4 || statuses[msgs.MissionAchieved] < 2**scenarios {
		t.Errorf("the missions were too alike: %v", statuses)
	}
}

var scenarios = flag.Int("scenarios", 50, "how many random scenarios to play")
