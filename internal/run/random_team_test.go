package run_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

var robotNames = []string{"ann", "bob", "cy"}

// teamTask writes a random task that may ask for help and accumulate quality. If shared is set, parts
// of it may be given to other robots.
func (g missionGenerator) teamTask(depth int, shared bool) string {
	if shared && depth < 2 && g.IntN(4) == 0 {
		return fmt.Sprintf("{robot: %s, sequence: [%s]}", robotNames[g.IntN(3)], g.teamTask(depth, false))
	}
	if depth == 0 && g.IntN(4) == 0 {
		return "{do: scan, takes: {5s: 70%, 25s: 30%}, quality: {1: 70%, 0.5: 20%, 0: 10%}, cost: 0.1}"
	}
	if depth == 0 {
		return g.task(0)
	}

	if label := g.Uint32(); shared && g.IntN(4) == 0 {
		return fmt.Sprintf("{all: [{robot: %s, goto: E, enables: l%d}, {sequence: [goto: F, {do: grip, label:"+
			" l%d}]}]}",
			robotNames[g.IntN(3)], label, label)
	}
	parts := make([]string, 1+g.IntN(3))
	for i := range parts {
		parts[i] = g.teamTask(g.IntN(depth), shared)
	}
	kind := []string{"sequence", "all", "any", "sum", "max", "min"}[g.IntN(6)]
	for i := 0; kind == "sum" && i < len(parts); i++ {
		parts[i] = fmt.Sprintf("{sequence: [%s], quality: 0.4}", strings.ReplaceAll(parts[i], "sum:", "all:"))
	}
	return fmt.Sprintf("{%s: [%s]%s}", kind, strings.Join(parts, ", "), g.sometimes(4, ", quality: 0.6"))
}

func (g missionGenerator) teamScenario() string {
	text := strings.Replace(yard, "robots: [{model: nomad200, start: [8, 1, 0]}]", `robots:
  - {name: ann, model: nomad200, start: [8, 1, 0]}
  - {name: bob, model: nomad200, start: [3, 5, 0]}
  - {name: cy, model: nomad200, start: [12, 8, 0]}`, 1)
	text = strings.Replace(text, "limit: 12h", "limit: 2h", 1)
	text += fmt.Sprintf("control: {strategy: %s, reconsider: %s, unit: %d}\n",
		meta.Strategies[g.IntN(4)], meta.Commitments[g.IntN(3)], g.IntN(2))

	cut := g.IntN(200)
	text += fmt.Sprintf("world: {skills: {grip: {fails: [3]}}%s, events: [%s%s]}\nmissions:\n",
		g.sometimes(2, ", radio: {loss: 30%%, repeat: 10%%, delay: 500ms}"),
		g.sometimes(3, "{at: %d, partition: bob}, {at: %d, heal: true}, ", cut, cut+1+g.IntN(90)),
		g.sometimes(3, "{at: %d, kill: %s}", 1+g.IntN(200), robotNames[g.IntN(3)]))

	for i, release := 0, 0; i < 8; i, release = i+1, release+g.IntN(2)*g.IntN(60) {
		change := []string{"cancel: true", "importance: 9", "deadline: 100"}[g.IntN(3)]
		rest := g.sometimes(3, ", robot: %s", robotNames[g.IntN(3)]) +
			g.sometimes(2, ", deadline: %d", 40+g.IntN(400)) +
			g.sometimes(6, ", changes: [{at: %d, %s}]", release+g.IntN(150), change)
		if i > 0 {
			rest += g.sometimes(8, ", needs: m0")
		}
		if i > 0 && !strings.Contains(rest, "needs") {
			rest += g.sometimes(8, ", every: 400, times: 2")
		}
		text += fmt.Sprintf("  - {name: m%d, importance: %d, release: %d%s, task: {sequence: [%s]}}\n",
			i, g.IntN(5), release, rest, g.teamTask(g.IntN(4), true))
	}
	return text
}

func TestRandomMissionsOfATeamAllEndAsTheJudgeSeesThem(t *testing.T) {
	t.Parallel()
	var roads *sim.Roads
	statuses := map[string]int{}

	for seed := range uint64(*scenarios / 2) {
		text := missionGenerator{rand.New(rand.NewPCG(seed, 3))}.teamScenario()
		file, err := load.Parse("random.yaml", []byte(text))
		if err != nil {
			statuses["refused"]++
			continue
		}
		if roads == nil {
			roads = roadsOf(file.Scenario)
		}

		result := playConforming(t, file.Scenario, run.Options{Seed: seed, Roads: roads}, text)
		for _, m := range result.Missions {
			statuses[m.Status]++
			if m.Status == run.Unfinished && !strings.HasSuffix(m.Reason, "is dead") ||
				m.Status == sim.MissionMissed || (m.Status == msgs.MissionAchieved) != (m.Reason == "") {
				t.Errorf("seed %d: %+v\n%s", seed, m, text)
			}
		}
	}

	t.Log(statuses)
	if len(statuses) < 4 || statuses[msgs.MissionAchieved] < *scenarios {
		t.Errorf("the missions were too alike: %v", statuses)
	}
}
