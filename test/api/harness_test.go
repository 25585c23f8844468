// Package api_test uses the HTTP API of a simulated run, as a client would.
package api_test

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/api/config"
	"github.com/milou-robot/milou/internal/api/desk"
	"github.com/milou-robot/milou/internal/api/service"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/console"
	"github.com/milou-robot/milou/internal/files/load"
	building "github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/run/reload"
	played "github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

const (
	site = `
site:
  bounds: [0, 0, 10, 4]
  walls: [[0, 0, 10, 0], [0, 4, 10, 4], [5, 0, 5, 1.4], [5, 2.6, 5, 4]]
  places: {Ward: {at: [3, 3]}, Lab: {at: [8, 2]}, Store: {at: [3, 1]}}
  doors: {d: {from: [5, 1.4], to: [5, 2.6]}}
  timezone: Europe/Paris
starts: 2027-03-26 08:00
`
	alone = site + "robots: [{model: turtlebot4, start: [1, 2, 0]}]\n"
	pair  = site + "robots: [{name: ada, model: turtlebot4, start: [1, 2, 0]}," +
		" {name: bo, model: turtlebot4, start: [9, 3, 0]}]\n"

	// A delivery's prompts wait for as long as any test may take.
	delivery = `{"job": "deliver", "with": {"from": "Ward", "to": "Lab", "timeout": "1000h"}}`

	// A mission for later stays pending.
	later = `{"task": {"goto": "Store"}, "release": "2027-12-01 08:00"}`

	patience = time.Minute
)

// robot is a service on a simulated run.
type robot struct {
	*testing.T
	root  string
	token string
	end   func() *run.Result
}

// setup says how a run is made.
type setup struct {
	scenario string
	path     string // of a scenario's file, in place of its text. Its site can be reloaded
	config   config.Config
	full     bool // the robot has its real navigator and skills
	adjust   func(*run.Options, *service.Service)
}

func start(t *testing.T, s setup) *robot {
	t.Helper()
	file, err := load.Parse("s.yaml", []byte(s.scenario))
	if s.path != "" {
		file, err = load.Read(s.path)
	}
	must(t, err)
	reread := func() (*building.Site, []string, error) {
		again, err := load.Read(s.path)
		if err != nil {
			return nil, nil, err
		}
		return again.Scenario.Site, again.Sources, nil
	}
	scenario, pace := file.Scenario, console.NewPace()
	must(t, pace.SetSpeed(200))
	pace.Start()

	s.config.Server.Address, s.config.Recording.Off = "0", true
	web, err := service.Start(service.Options{
		Config: s.config, Site: scenario.Site, Scene: telemetry.NewSimulatedScene("s.yaml", scenario), Pace: pace,
		Starts: scenario.Start(), File: desk.SiteFile{Path: s.path, Read: reread},
	})
	must(t, err)

	options := run.Options{}
	if !s.full {
		options = run.Coarse(scenario.Site, scenario.Robot.Model)
	}
	interrupt, results := make(chan struct{}), make(chan *run.Result)
	options.Seed, options.State, options.Interrupt = 1, s.config.Server.State, interrupt
	options.Operator, options.Endless, options.Observers = web, true, []func(local.Message){web.See}
	if s.path != "" {
		options.Reload = &run.Reload{Files: reload.FilesAt(file.Sources), Read: reread}
		options.Reloaded = func(s *played.Scenario) {
			web.SetSite(s.Site,
				telemetry.NewSimulatedScene("s.yaml", s))
		}
	}
	if s.adjust != nil {
		s.adjust(&options, web)
	}
	go func() {
		result, err := run.Run(scenario, options)
		if err := cmp.Or(err, web.Close()); err != nil {
			t.Error(err)
		}
		results <- result
	}()

	r := &robot{T: t, root: web.Server.URL}
	r.end = sync.OnceValue(func() *run.Result {
		http.DefaultClient.CloseIdleConnections()
		close(interrupt)
		return <-results
	})
	t.Cleanup(func() { r.end() })
	r.until("health", func() bool { status, _ := r.try("GET", "/healthz", ""); return status == 200 })
	return r
}

// kept returns the configuration of a service with a state folder.
func kept(state string) (c config.Config) {
	c.Server.State = state
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *robot) open(ctx context.Context, method, path, body string, headers ...string) *http.Response {
	r.Helper()
	if !strings.HasPrefix(path, "/") {
		path = "/api/v1/" + path
	}
	request, err := http.NewRequestWithContext(ctx, method, r.root+path[1:], strings.NewReader(body))
	must(r.T, err)
	request.Header.Set("Content-Type", "application/json")
	if r.token != "" {
		request.Header.Set("Authorization", "Bearer "+r.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	must(r.T, err)
	return response
}

func (r *robot) try(method, path, body string) (status int, text string) {
	r.Helper()
	response := r.open(r.Context(), method, path, body)
	defer func() { _ = response.Body.Close() }()
	read, err := io.ReadAll(response.Body)
	must(r.T, err)
	return response.StatusCode, string(read)
}

// expect makes a request, written as in "GET missions", whose answer must have a status and some words.
func (r *robot) expect(request, body string, status int, words ...string) string {
	r.Helper()
	method, path, _ := strings.Cut(request, " ")
	got, text := r.try(method, path, body)
	for _, word := range words {
		if !strings.Contains(text, word) {
			r.Fatalf("%s %s: %d %s lacks %s", request, body, got, text, word)
		}
	}
	if got != status {
		r.Fatalf("%s %s: %d %s, want %d", request, body, got, text, status)
	}
	return text
}

func get[T any](r *robot, path string) T {
	r.Helper()
	return decode[T](r, r.expect("GET "+path, "", 200))
}

func decode[T any](r *robot, text string) (value T) {
	r.Helper()
	must(r.T, json.Unmarshal([]byte(text), &value))
	return value
}

func (r *robot) until(what string, holds func() bool) {
	r.Helper()
	for began := time.Now(); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Since(began) > patience {
			r.Fatal("gave up waiting for", what)
		}
	}
}

// await returns a mission once something holds of it.
func (r *robot) await(id string, holds func(*v1.Mission) bool) (m *v1.Mission) {
	r.Helper()
	r.until("mission "+id, func() bool { m = get[*v1.Mission](r, "missions/"+id); return holds(m) })
	return m
}

// answer waits for a mission's prompt at a place, and answers it.
func (r *robot) answer(id, place, query, body string) {
	r.Helper()
	m := r.await(id, func(m *v1.Mission) bool { return m.Prompt != nil && m.Prompt.Place == place })
	r.expect("POST prompts/"+url.PathEscape(m.Prompt.ID)+"/answer"+query, body, 200)
}

// events reads a stream up to and including the first event of a type.
func (r *robot) events(query, last string, headers ...string) (events []v1.Event) {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	response := r.open(ctx, "GET", "events?"+query, "", headers...)
	defer func() { _ = response.Body.Close() }()

	head := ""
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		data, is := strings.CutPrefix(lines.Text(), "data: ")
		if !is {
			head += lines.Text()
			continue
		}
		var e v1.Event
		must(r.T, json.Unmarshal([]byte(data), &e))
		if want := fmt.Sprintf("id: %devent: %s", e.Number, e.Type); strings.TrimLeft(head, ":") != want {
			r.Fatalf("%q comes before %s", head, data)
		}
		events, head = append(events, e), ""
		if e.Type == last {
			return events
		}
	}
	r.Fatalf("no %s came after %s", last, story(events))
	return nil
}

// story lists the types of events, each with its place and who caused it.
func story(events []v1.Event) string {
	var lines []string
	for _, e := range events {
		lines = append(lines, strings.Join(strings.Fields(e.Type+" "+e.Place+" "+e.By), " "))
	}
	return strings.Join(lines, ", ")
}

func (r *robot) expectHistory(query, want string) {
	r.Helper()
	got := ""
	for began := time.Now(); got != want && time.Since(began) < patience/4; time.Sleep(5 * time.Millisecond) {
		got = story(get[v1.Page[v1.Event]](r, "history?"+query).Items)
	}
	if got != want {
		r.Errorf("the history has\n%s, want\n%s", got, want)
	}
}
