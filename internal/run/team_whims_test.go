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

var crew = []string{"ann", "bob", "cy"}

// joint writes a task with the features of teams and of accumulation.
func (w whim) joint(depth int, shared bool) string {
	if shared && depth < 2 && w.IntN(4) == 0 {
		return fmt.Sprintf("{robot: %s, sequence: [%s]}", crew[w.IntN(3)], w.joint(depth, false))
	}
	if depth == 0 && w.IntN(4) == 0 {
		return "{do: scan, takes: {5s: 70%, 25s: 30%}, quality: {1: 70%, 0.5: 20%, 0: 10%}, cost: 0.1}"
	}
	if depth == 0 {
		return w.task(0)
	}

	if label := w.Uint32(); shared && w.IntN(4) == 0 {
		return fmt.Sprintf("{all: [{robot: %s, goto: E, enables: l%d}, {sequence: [goto: F, {do: grip, label:"+
			" l%d}]}]}",
			crew[w.IntN(3)], label, label)
	}
	parts := make([]string, 1+w.IntN(3))
	for i := range parts {
		parts[i] = w.joint(w.IntN(depth), shared)
	}
	kind := []string{"sequence", "all", "any", "sum", "max", "min"}[w.IntN(6)]
	for i := 0; kind == "sum" && i < len(parts); i++ {
		parts[i] = fmt.Sprintf("{sequence: [%s], quality: 0.4}", strings.ReplaceAll(parts[i], "sum:", "all:"))
	}
	return fmt.Sprintf("{%s: [%s]%s}", kind, strings.Join(parts, ", "), w.sometimes(4, ", quality: 0.6"))
}

func (w whim) team() string {
	text := strings.Replace(yard, "robots: [{model: nomad200, start: [8, 1, 0]}]", `robots:
  - {name: ann, model: nomad200, start: [8, 1, 0]}
  - {name: bob, model: nomad200, start: [3, 5, 0]}
  - {name: cy, model: nomad200, start: [12, 8, 0]}`, 1)
	text = strings.Replace(text, "limit: 12h", "limit: 2h", 1)
	text += fmt.Sprintf("control: {strategy: %s, reconsider: %s, unit: %d}\n",
		meta.Strategies[w.IntN(4)], meta.Commitments[w.IntN(3)], w.IntN(2))

	cut := w.IntN(200)
	text += fmt.Sprintf("world: {skills: {grip: {fails: [3]}}%s, events: [%s%s]}\nmissions:\n",
		w.sometimes(2, ", radio: {loss: 30%%, repeat: 10%%, delay: 500ms}"),
		w.sometimes(3, "{at: %d, partition: bob}, {at: %d, heal: true}, ", cut, cut+1+w.IntN(90)),
		w.sometimes(3, "{at: %d, kill: %s}", 1+w.IntN(200), crew[w.IntN(3)]))

	for i, release := 0, 0; i < 8; i, release = i+1, release+w.IntN(2)*w.IntN(60) {
		change := []string{"cancel: true", "importance: 9", "deadline: 100"}[w.IntN(3)]
		rest := w.sometimes(3, ", robot: %s", crew[w.IntN(3)]) +
			w.sometimes(2, ", deadline: %d", 40+w.IntN(400)) +
			w.sometimes(6, ", changes: [{at: %d, %s}]", release+w.IntN(150), change)
		if i > 0 {
			rest += w.sometimes(8, ", needs: m0")
		}
		if i > 0 && !strings.Contains(rest, "needs") {
			rest += w.sometimes(8, ", every: 400, times: 2")
		}
		text += fmt.Sprintf("  - {name: m%d, importance: %d, release: %d%s, task: {sequence: [%s]}}\n",
			i, w.IntN(5), release, rest, w.joint(w.IntN(4), true))
	}
	return text
}

func TestRandomMissionsOfATeamAllEndAsTheJudgeSeesThem(t *testing.T) {
	t.Parallel()
	var roads *sim.Roads
	statuses := map[string]int{}

	for seed := range uint64(*whims / 2) {
		text := whim{rand.New(rand.NewPCG(seed, 3))}.team()
		file, err := load.Parse("whim.yaml", []byte(text))
		if err != nil {
			statuses["refused"]++
			continue
		}
		if roads == nil {
			roads = roadsOf(file.Scenario)
		}

		result := conforming(t, file.Scenario, run.Options{Seed: seed, Roads: roads}, text)
		for _, m := range result.Missions {
			statuses[m.Status]++
			if m.Status == run.Unfinished && !strings.HasSuffix(m.Reason, "is dead") ||
				m.Status == sim.MissionMissed || (m.Status == msgs.MissionAchieved) != (m.Reason == "") {
				t.Errorf("seed %d: %+v\n%s", seed, m, text)
			}
		}
	}

	if t.Log(statuses); len(statuses) < 4 || statuses[msgs.MissionAchieved] < *whims {
		t.Errorf("the missions were too alike: %v", statuses)
	}
}
