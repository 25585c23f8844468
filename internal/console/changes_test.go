package console_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/console"
	"github.com/milou-robot/milou/internal/view/replay"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

var pair = &telemetry.Scene{Robots: []telemetry.Robot{{Name: "ada"}, {Name: "bob"}}}

// bobLearns returns the message in which the second robot publishes its changes.
func bobLearns(at time.Duration, gone, added []int32) local.Message {
	return local.Message{
		Time: at, From: "navigator", Space: "bob", Endpoint: bus.Endpoint(msgs.MapChangesTopic),
		Kind: local.Publication, Body: msgs.MapChanges{CellSize: 0.1, Gone: gone, Added: added},
	}
}

func expectChanges(t *testing.T, routes http.Handler, query string, want telemetry.Changes) {
	t.Helper()
	reply := httptest.NewRecorder()
	routes.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/api/changes?"+query, nil))

	var got telemetry.Changes
	if err := json.Unmarshal(reply.Body.Bytes(), &got); err != nil || reply.Code != http.StatusOK {
		t.Fatal(query, reply.Body, err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(query, diff)
	}
}

func TestALiveConsoleServesEachRobotsChangesInStrips(t *testing.T) {
	live := console.NewLive(pair, nil, nil)
	live.See(bobLearns(time.Second, []int32{3, 1, 2, 2, 2, 1, 5, 1}, []int32{-4, -4}))
	live.SetScene(pair)

	expectChanges(t, live.Routes(), "robot=0", telemetry.Changes{})
	expectChanges(t, live.Routes(), "robot=7", telemetry.Changes{})
	expectChanges(t, live.Routes(), "robot=1", telemetry.Changes{
		Learned: 1, CellSize: 0.1,
		Gone: []telemetry.Strip{{2, 1, 2}, {5, 1, 1}, {2, 2, 1}}, Added: []telemetry.Strip{{-4, -4, 1}},
	})
}

func TestAReplayServesTheChangesOfItsTimeHoweverMany(t *testing.T) {
	const maxCells = 200_000

	var row []int32
	for i := range int32(maxCells) {
		row = append(row, i, 0)
	}
	var recorded bytes.Buffer
	recorder := replay.NewRecorder(&recorded, pair, 1)
	recorder.See(bobLearns(30*time.Second, nil, []int32{1, 1}))
	recorder.See(bobLearns(60*time.Second, row, nil))
	recorder.See(bobLearns(90*time.Second, nil, nil))

	path := filepath.Join(t.TempDir(), "run.milou")
	if recorder.Close() != nil || os.WriteFile(path, recorded.Bytes(), 0o600) != nil {
		t.Fatal("cannot write the recording")
	}
	run, err := replay.Open(path, func(float64) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run.Close() })

	for query, want := range map[string]telemetry.Changes{
		"robot=1&t=29": {},
		"robot=1&t=45": {Learned: 30, CellSize: 0.1, Added: []telemetry.Strip{{1, 1, 1}}},
		"robot=1&t=60": {Learned: 60, CellSize: 0.1, Gone: []telemetry.Strip{{0, 0, maxCells}}},
		"robot=1&t=90": {},
	} {
		expectChanges(t, console.Replay(run), query, want)
	}
}
