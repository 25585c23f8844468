package api_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/api/webhook"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/store/eventlog"
)

// runUnwatched runs a robot on a state folder with no service, as when the console node is down.
func runUnwatched(t *testing.T, scenario, state string) {
	t.Helper()
	file, err := load.Parse("s.yaml", []byte(scenario+"limit: 10m\n"))
	must(t, err)
	options := run.Coarse(file.Scenario.Site, file.Scenario.Robot.Model)
	options.State = state
	_, err = run.Run(file.Scenario, options)
	must(t, err)
}

func TestAFollowerResumesAcrossARestartAndLearnsWhatHappenedMeanwhile(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	r := start(t, setup{scenario: alone, config: kept(state)})
	r.expect("PUT missions/swabs", delivery, 201)
	r.answer("swabs", "Ward", "", "")
	before := r.events("after=0", v1.LoadOn)
	r.end()

	runUnwatched(t, alone, state) // simulated staff receive the load
	r = start(t, setup{scenario: alone, config: kept(state)})
	last := before[len(before)-1].Number
	all := slices.Concat(before, r.events("after=1", v1.MissionEnded, "Last-Event-ID", fmt.Sprint(last)))
	for i, e := range all {
		if e.Number != all[0].Number+uint64(i) {
			t.Fatalf("event %d of %s has the number %d", i, story(all), e.Number)
		}
	}
	r.expectHistory("type=mission.ordered,mission.ended,prompt.answered,load", "mission.ordered local,"+
		" prompt.answered Ward local, load.on Ward, prompt.answered Lab the simulated staff, load.off Lab,"+
		" mission.ended")
	r.expect("PUT missions/swabs", delivery, 200, `"status":"achieved"`, `"to":"Lab"`)
}

func TestAFollowerOfAnotherHistoryIsToldToTakeASnapshot(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	last := r.events("", v1.Ready)[0].Number
	for _, number := range []string{"1", fmt.Sprint(last + 50), "nonsense"} {
		if got := r.events("", v1.Snapshot, "Last-Event-ID", number); len(got) != 1 || got[0].Number != last {
			t.Errorf("after %s: %+v", number, got)
		}
	}
	r.expectHistory("cursor=1", "snapshot, service.started")

	r.expect("PUT missions/m", later, 201)
	text := r.expect(fmt.Sprintf("GET events?limit=1&after=%d", last), "", 200, "event: mission.ordered")
	if strings.Count(text, "data: ") != 1 {
		t.Error(text)
	}
}

func TestResultsFromBeforeTheHistoryAreKnownButAreNoNews(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	runUnwatched(t, alone+"missions: [{id: old, task: {goto: Ward}}]\n", state)
	for starts := 1; starts <= 2; starts++ {
		r := start(t, setup{scenario: alone, config: kept(state)})
		r.expect("GET missions?status=achieved", "", 200, `"id":"old"`)
		r.expectHistory("", strings.TrimSuffix(strings.Repeat("service.started, ", starts), ", "))
		r.end()
	}
}

func TestAMissionWhoseJournalIsGoneIsLostAndCanBeOrderedAgain(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	r := start(t, setup{scenario: alone, config: kept(state)})
	r.expect("PUT missions/m", later, 201)
	r.end()
	must(t, os.Remove(filepath.Join(state, "journal.db")))
	must(t, os.WriteFile(filepath.Join(state, eventlog.Folder, "checkpoint.json"), []byte(`{"entr`), 0o600))

	r = start(t, setup{scenario: alone, config: kept(state)})
	r.expect("GET missions/m", "", 200, `"status":"lost"`, "order it again")
	r.expect("PUT missions/m", later, 201, `"status":"waiting"`)
	r.expect("GET missions?status=pending", "", 200, `"id":"m"`)
}

func TestAWebhookGetsWhatItMissedWhileItsReceiverWasDown(t *testing.T) {
	t.Parallel()
	bodies := make(chan string, 10)
	receiver := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	}))
	defer receiver.Close()

	config := kept(t.TempDir())
	config.Webhooks = []webhook.Hook{{
		Name: "ward", URL: &url.URL{Scheme: "http", Host: receiver.Listener.Addr().String()},
		Secret: []byte("a secret"), Events: []string{v1.MissionEnded}, Client: &http.Client{},
	}}
	r := start(t, setup{scenario: alone, config: config})
	r.expect("PUT missions/m", `{"task": {"goto": "Ward"}}`, 201)
	r.await("m", (*v1.Mission).Ended)
	r.until("the metric", func() bool {
		_, text := r.try("GET", "/metrics", "")
		return strings.Contains(text, `milou_webhook_pending{hook="ward"} 1`)
	})

	receiver.Start()
	if e := decode[v1.Event](r, <-bodies); e.Mission.ID != "m" || e.Mission.Status != "achieved" {
		t.Errorf("got %+v", e)
	}
}
