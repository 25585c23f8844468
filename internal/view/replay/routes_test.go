package replay_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/view/replay"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

const hall = `
site:
  bounds: [0, 0, 8, 4]
  walls: [[0, 0, 8, 0], [8, 0, 8, 4], [8, 4, 0, 4], [0, 4, 0, 0]]
  places: {west: {at: [1, 2]}, east: {at: [7, 2]}}
`

func recordText(t *testing.T, text string) []byte {
	t.Helper()
	file, err := load.Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	scene := telemetry.NewScene("s.yaml", file.Scenario.Site, file.Scenario.Robots())
	recorder := replay.NewRecorder(&out, scene, 1)
	_, err = run.Run(file.Scenario, run.Options{Seed: 1, Observers: []func(local.Message){recorder.See}})
	if err != nil || recorder.Close() != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestADecisionIsShownWithTheRouteThatItLeadsTo(t *testing.T) {
	recording := recordText(t, hall+`robots: [{model: nomad200, start: [3, 2, 0]}]
missions:
  - {name: far, task: {goto: east}}
  - {name: urgent, release: 2s, importance: 9, deadline: 15s, task: {goto: west}}`)

	for _, r := range []*replay.Run{open(t, recording), open(t, recording[:len(recording)-1])} {
		var ends []float64
		for _, e := range r.History.Entries {
			frame, err := r.Frame(time.Duration(math.Round(1000*float64(e.Time))) * time.Millisecond)
			if route := frame.Robots[0].Route; err == nil && e.Kind == telemetry.Decision && len(route) > 0 {
				ends = append(ends, math.Round(float64(route[len(route)-1][0])))
			}
		}
		if !slices.Equal(ends, []float64{7, 1, 7}) {
			t.Errorf("the routes end at x = %v", ends)
		}
	}
}

func TestAMissionThatPassesToAnotherRobotIsNeitherCancelledNorMissed(t *testing.T) {
	r := open(t, recordText(t, hall+`
robots: [{name: ann, model: nomad200, start: [4, 3, 0]}, {name: bob, model: nomad200, start: [1, 1, 0]}]
missions: [{name: post, task: {goto: east}}]
world: {events: [{at: 2s, stop: true, robot: ann}]}`))

	missed, _ := r.Explain(replay.Question{Missed: true})
	x, _ := r.Explain(replay.Question{Mission: "post"})
	var page strings.Builder
	err := x.Print(&page)
	if err != nil || len(missed.Entries) > 0 || strings.Contains(page.String(), "cancel") {
		t.Errorf("%v, %+v\n%s", err, missed.Entries, &page)
	}
	for _, line := range []string{
		"ann: post is taken on", "ann: post passes to bob", "bob: post is taken over from ann",
		"bob: post: achieved",
	} {
		if !strings.Contains(page.String(), line) {
			t.Errorf("there is no %q in\n%s", line, &page)
		}
	}
}
