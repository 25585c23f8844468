package api_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/api/httpclient"
	"github.com/milou-robot/milou/internal/api/remote"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/msgs"
)

func connect(t *testing.T, address string) *remote.Client {
	t.Helper()
	client, err := remote.New(httpclient.Options{URL: address})
	must(t, err)
	client.Patience = patience
	return client
}

// sender returns the sender of a list of missions, and where its lines will be.
func sender(t *testing.T, missions string) (*missionclient.Sender, *strings.Builder) {
	t.Helper()
	file, err := load.Parse("m.yaml", []byte("missions:\n"+missions))
	must(t, err)
	lines := &strings.Builder{}
	return missionclient.New(file.Missions, func(line string) { lines.WriteString(line + "\n") }), lines
}

func statuses(s *missionclient.Sender) (all string) {
	for _, result := range s.Results() {
		all += result.Name + " " + result.Status + ", "
	}
	return all
}

func TestASenderWhoseAnswersAreLostOrdersEachMissionOnce(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	target, _ := url.Parse(r.root)
	proxy := httputil.NewSingleHostReverseProxy(target)
	var orders atomic.Int32
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request,
		_ error) {
		w.WriteHeader(http.StatusBadGateway)
	}
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.Request.Method == http.MethodPut && orders.Add(1)%2 == 1 {
			return errors.New("lost")
		}
		return nil
	}
	front := httptest.NewServer(proxy)
	defer front.Close()

	s, lines := sender(t, `
  - {name: first, id: a, task: {goto: Ward}}
  - {name: second, id: b, needs: first, task: {goto: Lab}}
  - {name: bad, id: c, task: {goto: Attic}}`)
	must(t, connect(t, front.URL).Send(t.Context(), s))
	if got := statuses(s); got != "first achieved, second achieved, bad rejected, " ||
		!strings.Contains(lines.String(), `unknown place "Attic"`) {
		t.Errorf("%s\n%s", got, lines)
	}
	r.expectHistory("type=mission.ordered", "mission.ordered local, mission.ordered local")
}

func TestASenderDetachesOrCancelsWhenInterrupted(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	client := connect(t, r.root+"api/v1/")

	s, lines := sender(t, `  - {name: left, id: a, release: "2027-03-29 08:00", task: {goto: Lab}}`)
	s.Detach = true
	must(t, client.Send(t.Context(), s))
	if statuses(s) != "left scheduled, " || !strings.Contains(lines.String(), "is expected to finish in") {
		t.Errorf("%s\n%s", statuses(s), lines)
	}

	s, lines = sender(t, `  - {name: delayed, id: c, release: 100h, task: {goto: Lab}}`)
	s.Detach = true
	must(t, client.Send(t.Context(), s))
	if m := get[v1.Mission](r,
		"missions/c"); m.ReleasedAt.Sub(m.OrderedAt).Round(time.Minute) != 100*time.Hour {
		t.Errorf("got %+v\n%s", m, lines)
	}

	s, _ = sender(t, `  - {name: dropped, id: b, release: "2027-12-01 08:00", task: {goto: Lab}}`)
	ctx, interrupt := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- client.Send(ctx, s) }()
	r.until("the order", func() bool { status, _ := r.try("GET", "missions/b", ""); return status == 200 })
	interrupt()
	must(t, <-done)
	if statuses(s) != "dropped cancelled, " {
		t.Error(statuses(s))
	}
}

func TestCommandsFindTheirMissionPromptAndLoadByName(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	client, ctx := connect(t, r.root), t.Context()
	client.By = "Ann"
	expect := func(want string) func(string, error) {
		return func(got string, err error) {
			t.Helper()
			if !strings.Contains(fmt.Sprint(got, err), want) {
				t.Errorf("got %q, %v; want %s", got, err, want)
			}
		}
	}

	r.expect("PUT missions/1", `{"name": "swabs", `+delivery[1:], 201)
	r.await("1", func(m *v1.Mission) bool { return m.Prompt != nil })
	expect("no robot shows")(client.Answer(ctx, msgs.ReplyRequest{Answer: msgs.Answer{Prompt: "other"}}))
	expect(`"Loaded" is the answer`)(client.Answer(ctx, msgs.ReplyRequest{}))
	expect("swabs is changed")(client.Amend(ctx, msgs.AmendRequest{Mission: "swabs", SetImportance: true}))
	expect("carries a load")(client.Amend(ctx, msgs.AmendRequest{Mission: "swabs", Cancel: true}))
	expect("no pending mission")(client.Amend(ctx, msgs.AmendRequest{Mission: "..", Cancel: true}))
	expect("off the books")(client.Clear(ctx, msgs.ClearRequest{Load: "swabs", Went: "by hand"}))
	expect("milou is paused")(client.Pause(ctx, msgs.PauseRequest{Paused: true}))
	expect("d is closed until")(client.Close(ctx, msgs.CloseRequest{Name: "d"}))
	expect("the mode is work")(client.SetMode(ctx, msgs.ModeRequest{}))

	books, err := client.Loads(ctx)
	if err != nil || len(books.Loads) != 0 || books.Cleared[0].ClearedBy != "Ann (local)" {
		t.Errorf("got %+v, %v", books, err)
	}
}

func TestAnErrorOfTLSHasItsRemedy(t *testing.T) {
	t.Parallel()
	plain, secure := httptest.NewServer(http.NotFoundHandler()), httptest.NewUnstartedServer(nil)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer plain.Close()
	defer secure.Close()

	for address, remedy := range map[string]string{
		secure.URL: "--ca", "http" + secure.URL[5:]: "https://", "https" + plain.URL[4:]: "has no TLS",
	} {
		if _, err := connect(t, address).Mission(t.Context(), "m"); !strings.Contains(fmt.Sprint(err), remedy) {
			t.Errorf("%s: %v", address, err)
		}
	}
}
