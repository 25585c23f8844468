package webhook_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/api/webhook"
	"github.com/milou-robot/milou/internal/store/eventlog"
)

const key = "a key of twenty-four b.."

// What a receiver can do besides answering with a status.
const dead, hung = 0, 1

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// receiver checks each request as the specification says. It knows an event by its text, or else by its type.
type receiver struct {
	t *testing.T

	mu     sync.Mutex
	answer func(event string) int
	taken  []string
	ids    map[string]string // by body
}

func newReceiver(t *testing.T, status int) *receiver {
	return &receiver{t: t, ids: map[string]string{}, answer: func(string) int { return status }}
}

func (r *receiver) set(answer func(event string) int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *receiver) hook(name string, events ...string) webhook.Hook {
	return webhook.Hook{
		Name: name, URL: must(url.Parse("https://me:hunter2@ward.example/hunter2?key=hunter2")),
		Secret: []byte(key), Events: events, Client: &http.Client{Transport: r},
	}
}

func (r *receiver) RoundTrip(request *http.Request) (*http.Response, error) {
	switch status := r.receive(request.Header, must(io.ReadAll(request.Body))); status {
	case dead:
		return nil, errors.New("connection refused")
	case hung:
		<-request.Context().Done()
		return nil, request.Context().Err()
	case http.StatusTooManyRequests:
		return &http.Response{StatusCode: status, Header: http.Header{"Retry-After": {"600"}}}, nil
	default:
		return &http.Response{StatusCode: status}, nil
	}
}

func (r *receiver) receive(header http.Header, body []byte) (status int) {
	r.mu.Lock()
	defer r.mu.Unlock()

	id, mac := header.Get("webhook-id"), hmac.New(sha256.New, []byte(key))
	fmt.Fprintf(mac, "%s.%d.%s", id, time.Now().Unix(), body)
	if header.Get("webhook-signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) ||
		header.Get("webhook-timestamp") != fmt.Sprint(time.Now().Unix()) || strings.Contains(id, ".") {
		r.t.Error("badly signed:", header)
	}
	for otherBody, otherID := range r.ids {
		if (otherBody == string(body)) != (otherID == id) {
			r.t.Error("an id must stand for one event:", id, otherID)
		}
	}
	r.ids[string(body)] = id

	var event v1.Event
	must(0, json.Unmarshal(body, &event))
	if event.Text == "" {
		event.Text = event.Type
	}
	status = r.answer(event.Text)
	if status/100 == 2 {
		r.taken = append(r.taken, event.Text)
	}
	return status
}

// expect waits, and checks what has been taken since the last call.
func (r *receiver) expect(after time.Duration, want string) {
	r.t.Helper()
	time.Sleep(after)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := strings.Join(r.taken, " "); got != want {
		r.t.Errorf("got %q, want %q", got, want)
	}
	r.taken = nil
}

func works(string) int { return http.StatusNoContent }

func add(log *eventlog.Log, kind string, texts ...string) {
	for _, text := range texts {
		must(0, log.Append([]v1.Event{{Type: kind, Text: text, At: time.Now()}}))
	}
}

func start(log *eventlog.Log, state string, hooks ...webhook.Hook) *webhook.Sender {
	return must(webhook.Start(log, hooks, state, zap.NewNop()))
}

func TestADeadReceiverHoldsUpNoOtherAndLaterGetsAllInOrder(t *testing.T) {
	for _, trouble := range []int{dead, hung, 302, 400, 410, 500} {
		synctest.Test(t, func(t *testing.T) {
			log, good, bad := eventlog.InMemory(), newReceiver(t, 200), newReceiver(t, trouble)
			add(log, v1.LoadOn, "before")
			core, logged := observer.New(zap.InfoLevel)
			hooks := []webhook.Hook{bad.hook("bad", v1.LoadOn), good.hook("good")}
			sender := must(webhook.Start(log, hooks, "", zap.New(core)))
			defer sender.Close()

			add(log, v1.LoadOn, "a", "b")
			add(log, v1.LoadOff, "c")
			good.expect(0, "a b c")
			bad.expect(time.Hour, "")
			status := sender.Status()[0]
			if status.Pending != 2 || status.LastError == "" || status.Failures < 40 || status.Failures > 90 {
				t.Errorf("%+v", status)
			}

			bad.set(works)
			bad.expect(2*time.Minute, "a b")
			if now := sender.Status()[0]; now.Pending != 0 || now.LastError != "" || now.Skipped != 0 {
				t.Errorf("%+v", now)
			}
			if all := fmt.Sprint(logged.All(), status); logged.Len() != 2 || strings.Contains(all, "hunter2") {
				t.Error(all)
			}
		})
	}
}

func TestRetryAfterIsKeptTo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, r := eventlog.InMemory(), newReceiver(t, http.StatusTooManyRequests)
		defer start(log, "", r.hook("ward")).Close()
		add(log, v1.LoadOn, "a")
		r.expect(0, "")
		r.set(works)
		r.expect(599*time.Second, "")
		r.expect(time.Second, "a")
	})
}

func TestAnEventThatAloneIsRefusedGivesWayToASnapshot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, r := eventlog.InMemory(), newReceiver(t, 200)
		r.set(func(event string) int { return map[bool]int{true: 422, false: 200}[event == "odd"] })
		sender := start(log, "", r.hook("ward"))
		defer sender.Close()

		add(log, v1.LoadOn, "a", "odd", "b")
		r.expect(9*time.Minute, "a")
		r.expect(3*time.Minute, "snapshot b")
		if status := sender.Status()[0]; status.Skipped != 1 || status.Pending != 0 {
			t.Errorf("%+v", status)
		}
	})
}

func TestAHookGoesOnAfterARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, r, state := eventlog.InMemory(), newReceiver(t, dead), t.TempDir()
		cursor := filepath.Join(state, webhook.Folder, "ward.json")
		sender := start(log, state, r.hook("ward"))
		beforeCrash := must(os.ReadFile(cursor))
		add(log, v1.LoadOn, "a")
		sender.Close()

		r.set(works)
		add(log, v1.LoadOn, "b")
		sender = start(log, state, r.hook("ward"))
		r.expect(0, "a b")
		add(log, v1.LoadOn, "last")
		sender.Close()
		r.expect(0, "last")

		for _, c := range []struct{ contents, want string }{
			{string(must(os.ReadFile(cursor))), ""},
			{string(beforeCrash), "a b last"},
			{"damaged", "snapshot"},
			{`{"after": 9000000000000000}`, "snapshot"},
			{`{"after": 7}`, "snapshot a b last"},
		} {
			must(0, os.WriteFile(cursor, []byte(c.contents), 0o600))
			sender = start(log, state, r.hook("ward"))
			r.expect(2*time.Second, c.want)
			if saved := string(must(os.ReadFile(cursor))); saved != fmt.Sprintf("{\"after\":%d}\n", log.Last()) {
				t.Error("the cursor must be saved while the hook runs:", saved)
			}
			sender.Close()
		}
	})
}

func TestAReceiverIsToldOfEventsThatExpiredWhileItWasDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, r := eventlog.InMemory(), newReceiver(t, dead)
		defer start(log, "", r.hook("ward", v1.LoadOn)).Close()
		add(log, v1.LoadOn, "expires")
		synctest.Wait()
		for day := range eventlog.DefaultDays {
			must(0, log.Append([]v1.Event{{Type: v1.LoadOff, At: time.Now().AddDate(0, 0, day+1)}}))
		}
		add(log, v1.LoadOn, "kept")
		r.set(works)
		r.expect(time.Minute, "snapshot kept")
	})
}
