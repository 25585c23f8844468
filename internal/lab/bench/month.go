package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/api/config"
	"github.com/milou-robot/milou/internal/api/httpclient"
	"github.com/milou-robot/milou/internal/api/remote"
	"github.com/milou-robot/milou/internal/api/server"
	"github.com/milou-robot/milou/internal/api/service"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/api/webhook"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/internal/view/replay/rolling"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

const day = 24 * time.Hour

// Month holds the settings of a service that is left to run. Deliveries between random places are ordered
// over HTTP round the clock, while one client follows the events and one webhook takes them.
type Month struct {
	Scenario *scenario.Scenario // its site and robots; its missions are left out
	Days     int
	Orders   int  // a day
	Full     bool // drive with the whole stack, and not in the coarse world
	Seed     uint64
	Progress Progress
}

// clerk is a run.Operator round a service. It orders the deliveries, and measures at the end of each day.
type clerk struct {
	*service.Service
	Month
	state  string
	client *remote.Client
	random *rand.Rand
	report *Report
	end    func(error)

	ordered, days int
	orderAt       time.Duration
	ordering      chan error // nil unless an order is under way
	achieved      atomic.Int64
}

// Run runs the service in this process, and reports its memory and its disk at the end of each day.
func (m Month) Run() (_ *Report, err error) {
	if len(m.Scenario.Site.Places) < 2 {
		return nil, errors.New("the site needs two places to deliver between")
	}
	c := &clerk{Month: m, random: rand.New(rand.NewPCG(m.Seed, 0)), report: monthReport()}
	if c.state, err = os.MkdirTemp("", "milou-month-"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(c.state)) }()

	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // the sender would try again
	}))
	defer receiver.Close()

	s := *m.Scenario
	s.Missions = nil
	if err := c.start(&s, receiver); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.Close()) }()

	ctx, end := context.WithCancelCause(context.Background())
	defer end(nil)
	c.end = end
	go func() { end(c.client.Follow(ctx, 0, c.count, func() {})) }()

	options := run.Options{}
	if !m.Full {
		options = run.Coarse(s.Site, s.Robot.Model)
	}
	options.Seed, options.State = m.Seed, c.state
	options.Watched, options.Observers = true, []func(local.Message){c.See}
	options.Operator, options.Endless, options.Interrupt = c, true, ctx.Done()
	result, err := run.Run(&s, options)
	if cause := context.Cause(ctx); err != nil || !errors.Is(cause, context.Canceled) {
		return nil, errors.Join(err, cause)
	}
	c.report.Collisions = result.Collisions
	return c.report, nil
}

func monthReport() *Report {
	inMB := asMean("%.2f MB")
	return newReport("Memory is the live heap of the whole process, after a collection.",
		metric{name: "ordered", heading: "ordered", print: asMean("%.0f")},
		metric{name: "achieved", heading: "achieved", print: asMean("%.0f")},
		metric{name: "memory", heading: "memory", print: inMB},
		metric{name: "goroutines", heading: "goroutines", print: asMean("%.0f")},
		metric{name: "history", heading: "history", print: inMB},
		metric{name: "recording", heading: "recording", print: inMB},
		metric{name: "other_files", heading: "journal and the rest", print: inMB})
}

func (c *clerk) start(s *scenario.Scenario, receiver *httptest.Server) (err error) {
	address, err := url.Parse(receiver.URL)
	if err != nil {
		return err
	}
	hook := webhook.Hook{Name: "ward", URL: address, Secret: []byte("of a benchmark"),
		Client: receiver.Client()}
	c.Service, err = service.Start(service.Options{
		Config: config.Config{Server: server.Options{Address: "0", State: c.state},
			Webhooks: []webhook.Hook{hook}},
		Site: s.Site, Scene: telemetry.NewSimulatedScene("month", s), Starts: s.Start(),
	})
	if err == nil {
		c.client, err = remote.New(httpclient.Options{URL: c.Server.URL})
	}
	return err
}

func (c *clerk) count(event *v1.Event) {
	if event.Type == v1.MissionEnded && event.Mission.Status == msgs.MissionAchieved {
		c.achieved.Add(1)
	}
}

// Join implements run.Operator. Simulated staff answer the prompts.
func (c *clerk) Join(
	ports []bus.Port, send func(msgs.MissionGoal, func(error)),
	amend func(msgs.AmendRequest, func(msgs.AmendResponse)),
) {
	c.Service.Join(ports, send, amend)
	for _, port := range ports {
		sim.Staff(port, c.Scenario.World)
	}
}

// Attend implements run.Operator. The clock stands while an order is under way, since it runs far faster than
// any client.
func (c *clerk) Attend(now time.Duration) (goOn bool) {
	c.Service.Attend(now)
	if c.ordering != nil {
		select {
		case err := <-c.ordering:
			c.ordering = nil
			if err != nil {
				c.end(err)
			}
		case <-time.After(time.Millisecond):
			return len(c.Scenario.Mates) > 0 // a team must talk before it answers
		}
	}

	switch {
	case c.days == c.Days:
	case now >= time.Duration(c.days+1)*day:
		c.measure()
	case now >= c.orderAt:
		c.order()
		c.orderAt += exponential(c.random, day/time.Duration(c.Orders))
	}
	return true
}

func (c *clerk) order() {
	places := c.Scenario.Site.PlaceNames()
	from := c.random.IntN(len(places))
	origin := places[from]
	places = slices.Delete(places, from, from+1)
	written, _ := json.Marshal(map[string]any{ // it has only texts and a number
		"job": "deliver", "with": map[string]string{"from": origin, "to": places[c.random.IntN(len(places))]},
		"importance": c.random.IntN(4), "deadline": "1h",
	})

	c.ordered++
	id, done := fmt.Sprint("order-", c.ordered), make(chan error, 1)
	c.ordering = done
	go func() {
		_, _, err := c.client.Order(context.Background(), id, written)
		done <- err
	}()
}

func (c *clerk) measure() {
	const settle, megabyte = 300 * time.Millisecond, 1e6

	time.Sleep(settle) // for the writers to catch up with the simulation
	runtime.GC()
	runtime.GC() // the first only moves what pools hold
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	history, recording := sizeOf(filepath.Join(c.state, eventlog.Folder)), sizeOf(filepath.Join(c.state,
		rolling.Folder))

	c.days++
	c.report.addFigures(fmt.Sprint("day ", c.days), "service", 1, float64(c.ordered),
		float64(c.achieved.Load()),
		float64(memory.HeapAlloc)/megabyte, float64(runtime.NumGoroutine()), history/megabyte, recording/megabyte,
		(sizeOf(c.state)-history-recording)/megabyte)
	c.Progress(c.days, c.Days)
	if c.days == c.Days {
		c.end(nil)
	}
}

// sizeOf returns the bytes of all the files in a folder. A file that goes meanwhile does not count.
func sizeOf(folder string) (bytes float64) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				bytes += float64(info.Size())
			}
		}
		return nil
	})
	return bytes
}
