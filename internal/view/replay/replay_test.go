package replay_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/view/replay"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

const crowded = `
site:
  bounds: [0, 0, 9, 4]
  walls: [[0, 0, 9, 0], [0, 4, 9, 4]]
  places: {West: {at: [1, 2]}, East: {at: [8, 2]}}
robots: [{model: p3dx, start: [4, 2, 0]}]
missions:
  - {name: small, deadline: 12s, task: {goto: West}}
  - {name: great, importance: 5, deadline: 15s, task: {goto: East}}
world: {people: [{path: [[1, 3.5], [8, 3.5]]}]}
`

// record returns a recording, and the frame that a live console showed at each second.
func record(t *testing.T) (recording []byte, frames []string) {
	t.Helper()
	file, err := load.Parse("s.yaml", []byte(crowded))
	if err != nil {
		t.Fatal(err)
	}

	var out bytes.Buffer
	scene := telemetry.NewScene("s.yaml", file.Scenario.Site, file.Scenario.Robots())
	recorder := replay.NewRecorder(&out, scene, 1)
	live := telemetry.NewState(scene.Names(), 0)
	_, err = run.Run(file.Scenario, run.Options{Seed: 1, Watched: true, Observers: []func(local.Message){
		recorder.See, func(m local.Message) {
			if m.Time > time.Duration(len(frames))*time.Second {
				frames = append(frames, encode(live.Frame(scene)))
			}
			live.See(m)
		},
	}})
	if err != nil || recorder.Close() != nil {
		t.Fatal(err)
	}
	return out.Bytes(), frames
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func open(t *testing.T, recording []byte) *replay.Run {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run.milou")
	if err := os.WriteFile(path, recording, 0o600); err != nil {
		t.Fatal(err)
	}
	run, err := replay.Open(path, func(float64) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run.Close() })
	return run
}

func TestAReplayShowsWhatWasShownLiveWithItsIndexOrWithout(t *testing.T) {
	recording, frames := record(t)
	whole, unindexed := open(t, recording), open(t, recording[:len(recording)-1])
	cut := open(t, recording[:len(recording)/2])
	if encode(whole.History) != encode(unindexed.History) || whole.Flaw+unindexed.Flaw != "" {
		t.Errorf("%s\n%s", encode(whole.History), encode(unindexed.History))
	}
	if cut.Flaw == "" || cut.Length < whole.Length/4 || len(frames) < 10 {
		t.Errorf("of %v, %v is left: %s", whole.Length, cut.Length, cut.Flaw)
	}

	for _, run := range []*replay.Run{whole, unindexed, cut} {
		for second := range int(run.Length.Seconds()) {
			frame, err := run.Frame(time.Duration(second) * time.Second)
			if err != nil || encode(frame) != frames[second] {
				t.Fatalf("at %d s: %v\n%s\n%s", second, err, encode(frame), frames[second])
			}
		}
	}
}

func TestAMissedMissionIsExplainedByWhatWonOverIt(t *testing.T) {
	recording, _ := record(t)
	run := open(t, recording)
	explain := func(q replay.Question) string {
		var text strings.Builder
		x, err := run.Explain(q)
		if err != nil {
			return err.Error()
		}
		_ = x.Print(&text)
		return strings.Join(strings.Fields(text.String()), " ")
	}

	for _, c := range []struct {
		question     replay.Question
		want, absent string
	}{
		{replay.Question{Missed: true}, "small: expired because its deadline of 12 s passed", "trigger"},
		{replay.Question{Missed: true}, "goto East for great", "great: achieved"},
		{replay.Question{Mission: "small"}, "small does not fit the timetable", "great: achieved"},
		{replay.Question{At: new(time.Second)}, "> goto East for great 6.00", "expired"},
		{replay.Question{Mission: "smal"}, `did you mean "small"`, "goto"},
	} {
		if got := explain(c.question); !strings.Contains(got, c.want) || strings.Contains(got, c.absent) {
			t.Errorf("%+v: %s", c.question, got)
		}
	}
}
