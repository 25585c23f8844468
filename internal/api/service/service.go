// Package service wires up all that a running team offers over HTTP: the API, the console, webhooks, metrics,
// the history and the rolling recording. It is the same on every bus. Only Join, Add, See, SetSite and Attend
// run on the bus's goroutine, and none of them waits for a disk or a client.
package service

import (
	"cmp"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/api/config"
	"github.com/milou-robot/milou/internal/api/desk"
	"github.com/milou-robot/milou/internal/api/robots"
	"github.com/milou-robot/milou/internal/api/routes"
	"github.com/milou-robot/milou/internal/api/server"
	"github.com/milou-robot/milou/internal/api/tracker"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/api/webhook"
	"github.com/milou-robot/milou/internal/console"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/internal/view/replay/rolling"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

// maxNotes is how many events of the robots may wait for the tracker.
const maxNotes = 4096

// Options say what a service serves.
type Options struct {
	Config config.Config // its Server.State is the state folder, or empty
	Site   *site.Site
	Scene  *telemetry.Scene
	File   desk.SiteFile

	// Pace is nil unless the service sets the speed of a simulation.
	Pace *console.Pace

	// Starts is the time of day at which a simulation starts. It is zero for a real robot.
	Starts time.Time

	// RealTime is set if the robot's cycles should keep to the wall clock.
	RealTime bool

	// OnRobots is told the names of a team's robots, again and again, from any goroutine. It may be nil.
	OnRobots func(names []string)
}

// Service is a running service.
type Service struct {
	Server *server.Server
	Live   *console.Live

	options  Options
	site     atomic.Pointer[site.Site]
	log      *eventlog.Log
	desk     *desk.Desk
	hooks    *webhook.Sender
	recorder *rolling.Recorder // nil if nothing is recorded
	metrics  *metrics

	notes chan v1.Event
	noted chan struct{} // closed once all notes have been passed on
}

// Start starts a service, which has no robot yet.
func Start(o Options) (_ *Service, err error) {
	s := &Service{options: o, log: eventlog.InMemory(), notes: make(chan v1.Event, maxNotes)}
	s.site.Store(o.Site)
	state, logger := o.Config.Server.State, cmp.Or(o.Config.Server.Log, zap.NewNop())

	if s.Server, err = server.Listen(o.Config.Server); err != nil {
		return nil, err
	}
	if state != "" {
		s.log, err = eventlog.Open(state, o.Config.History)
	}
	if err == nil {
		s.hooks, err = webhook.Start(s.log, o.Config.Webhooks, state, logger)
	}
	if err == nil {
		err = s.openDesk(logger)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}

	if keep := o.Config.Recording; state != "" && !keep.Off {
		s.recorder = rolling.Start(state, rolling.Retention{Hours: keep.Span.Hours(), Bytes: keep.Bytes}, o.Scene,
			o.Site.TimeZone, logger)
	}
	s.Live = console.NewLive(o.Scene, s.desk, o.Pace)

	mux := console.Page(s.Live.Routes())
	mux.Handle(routes.Prefix+"/", s.metrics.count(routes.New(s.desk, s.log)))
	mux.Handle("GET /metrics", s.metrics.handler())
	mux.Handle("GET /healthz", http.HandlerFunc(s.health))
	s.Server.Serve(mux)
	return s, nil
}

func (s *Service) openDesk(logger *zap.Logger) (err error) {
	d := &desk.Desk{Client: missionclient.NewClient(), Site: s.site.Load, OnOrder: s.options.Pace.Start}
	d.Maps.File = s.options.File
	d.Maps.Use(s.options.Site)
	s.metrics = newMetrics(s)
	d.Watch = &robots.Watch{Site: d.Site, Note: s.note, OnCycle: s.metrics.cycle, Starts: s.options.Starts}

	onRobots := s.options.OnRobots
	if onRobots == nil {
		onRobots = func([]string) {}
	}
	d.Tracker, err = tracker.Start(tracker.Config{
		Log: s.log, Logger: logger, Roster: d.Client.Roster, Site: d.Site, Now: d.Watch.Now,
		OnRobots: onRobots, OnEvent: s.metrics.event,
	})
	if err != nil {
		return err
	}

	s.desk, s.noted = d, make(chan struct{})
	go func() {
		defer close(s.noted)
		for event := range s.notes {
			d.Note(event)
		}
	}()
	return nil
}

// note passes an event on from the bus's goroutine, which must not wait for the tracker.
func (s *Service) note(event v1.Event) {
	select {
	case s.notes <- event:
	default:
	}
}

// Join implements run.Operator. Its orders go over the bus as on ROS 2, where the run sees them.
func (s *Service) Join(
	ports []bus.Port, _ func(msgs.MissionGoal, func(error)),
	_ func(msgs.AmendRequest, func(msgs.AmendResponse)),
) {
	for i, name := range s.options.Scene.Names() {
		s.Add(missionclient.Link{Name: name, Port: ports[i]})
	}
}

// Add adds a robot. The first is the one that the service runs on.
func (s *Service) Add(link missionclient.Link) {
	if len(s.desk.Client.Names()) == 0 {
		s.Live.Join(link.Port)
	}
	s.desk.Watch.Join(link.Name, link.Port)
	s.desk.Client.Join(link)
}

// See passes a message to the console and the rolling recording.
func (s *Service) See(m local.Message) {
	s.Live.See(m)
	if s.recorder != nil {
		s.recorder.See(m)
	}
}

// SetMap changes the map, as when it has come on a topic.
func (s *Service) SetMap(mapped *site.Site, scene *telemetry.Scene) {
	s.site.Store(mapped)
	s.Live.SetScene(scene)
	s.desk.Maps.Use(mapped)
	if s.recorder != nil {
		s.recorder.SetScene(scene, mapped.TimeZone)
	}
}

// SetSite takes up a site that has been reloaded.
func (s *Service) SetSite(reloaded *site.Site, scene *telemetry.Scene) {
	s.SetMap(reloaded, scene)
	s.Live.Reloaded()
	s.note(v1.Event{Type: v1.SiteReloaded, At: s.desk.Watch.Now()})
}

// Attend implements run.Operator. It passes on the orders that wait, and reports whether the clock may go on.
func (s *Service) Attend(now time.Duration) (goOn bool) {
	client := s.desk.Client
	sent, busy := client.Attend()
	s.Live.Show()
	if s.options.Pace == nil {
		return true
	}
	return s.options.Pace.Wait(now, console.Demand{Sent: sent, Busy: busy, Ready: s.ready()}, client.Wake())
}

func (s *Service) ready() bool {
	select {
	case <-s.desk.Tracker.Ready():
		return true
	default:
		return false
	}
}

// Close ends the service, once the bus has stopped.
func (s *Service) Close() (err error) {
	if s.desk != nil {
		s.desk.Client.End()
	}
	s.Server.Close()
	if s.desk != nil {
		close(s.notes)
		<-s.noted
		err = s.desk.Tracker.Close()
	}
	if s.hooks != nil {
		s.hooks.Close()
	}
	if s.recorder != nil {
		err = errors.Join(err, s.recorder.Close())
	}
	if s.log != nil {
		err = errors.Join(err, s.log.Close())
	}
	return err
}
