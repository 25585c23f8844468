package console

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/api/desk"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

const (
	// showPeriod is the shortest time between two snapshots for the browsers.
	showPeriod = 40 * time.Millisecond

	// A console keeps this many log entries and samples. The samples last about 14 hours for one robot.
	maxEntries, maxSamples = 20_000, 100_000

	// maxAge is how long a log entry is kept. The rolling recording has what is older.
	maxAge = 24 * time.Hour
)

// opening is what a page loads first.
type opening struct {
	Mode  string           `json:"mode"`
	Run   string           `json:"run"` // changes when the page must reload
	Scene *telemetry.Scene `json:"scene"`

	Maps   int              `json:"maps"` // changes whenever the scene's map does
	Paced  bool             `json:"paced,omitempty"`
	Length telemetry.Number `json:"length,omitempty"` // a recording's length, in s
	Flaw   string           `json:"flaw,omitempty"`
}

// Live is the console of a running robot. All its methods but Routes must be called on the bus's
// goroutine. That goroutine shares only immutable snapshots with the HTTP handlers, and takes no lock.
type Live struct {
	scene     *telemetry.Scene
	telemetry *telemetry.Collector
	run       string
	maps      int   // how many times the scene has been set
	pace      *Pace // nil if the console does not control the clock

	shownAt time.Time
	shown   atomic.Pointer[snapshot]

	desk   *desk.Desk
	meddle func(msgs.MeddleRequest, func(msgs.MeddleResponse))
	names  names
}

// snapshot is an immutable copy of the telemetry, which all browsers share.
type snapshot struct {
	opening
	history telemetry.History
	frame   func() []byte
	changes func(robot int) telemetry.Changes
}

// NewLive returns the console of a scene, whose orders go to a desk. With a pace, it sets the speed of the
// run, and starts the run when the first browser connects.
func NewLive(scene *telemetry.Scene, d *desk.Desk, pace *Pace) *Live {
	l := &Live{desk: d, pace: pace}
	l.Restart(scene, 0)
	return l
}

// Join connects the console to any simulator.
func (l *Live) Join(port bus.Port) { l.meddle = sim.MeddleService.Client(port) }

// Restart forgets the run so far. Times then count from origin, on the bus's clock.
func (l *Live) Restart(scene *telemetry.Scene, origin time.Duration) {
	l.telemetry = telemetry.New(scene.Names(), origin)
	l.run = rand.Text()
	l.SetScene(scene)
}

// SetScene changes the map.
func (l *Live) SetScene(scene *telemetry.Scene) {
	l.scene = scene
	l.maps++
	l.show()
}

// Reloaded has the pages load afresh, since the site's marks, jobs and maps may all have changed.
func (l *Live) Reloaded() {
	l.telemetry.ForgetChanges(func(floor, digest string) bool { return l.desk.Maps.Digests()[floor] == digest })
	l.run = rand.Text()
	l.show()
}

// See passes a message to the telemetry.
func (l *Live) See(m local.Message) { l.telemetry.See(m) }

// Show takes a snapshot for the browsers, if one is due.
func (l *Live) Show() {
	if time.Since(l.shownAt) >= showPeriod {
		l.show()
	}
}

func (l *Live) show() {
	l.telemetry.Forget(maxEntries, maxSamples, maxAge)
	state, history, scene := l.telemetry.State(), l.telemetry.History, l.scene
	frame := struct {
		telemetry.Frame
		setting
		Run     string `json:"run"`
		Maps    int    `json:"maps"`
		Entries int    `json:"entries"`
		Samples int    `json:"samples"`
	}{
		Run: l.run, Maps: l.maps, Entries: history.FirstEntry + len(history.Entries),
		Samples: history.FirstSample + len(history.Samples),
	}
	if l.pace != nil {
		frame.setting = l.pace.setting
	}

	l.shownAt = time.Now()
	l.shown.Store(&snapshot{
		opening: opening{Mode: "live", Run: l.run, Scene: scene, Maps: l.maps, Paced: l.pace != nil},
		history: history,
		changes: state.Changes,
		frame: sync.OnceValue(func() []byte {
			frame.Frame = state.Frame(scene)
			encoded, _ := json.Marshal(frame) // telemetry.Number encodes even NaN
			return encoded
		}),
	})
}

// Routes returns the API routes of a running robot.
func (l *Live) Routes() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /api/scene", jsonRoute(func(*http.Request) (any, error) {
		l.pace.Start()
		return l.shown.Load().opening, nil
	}))
	routes.Handle("GET /api/frame", jsonRoute(func(*http.Request) (any, error) {
		l.pace.Start()
		return l.shown.Load().frame(), nil
	}))
	routes.Handle("GET /api/history", jsonRoute(func(r *http.Request) (any, error) {
		entries, samples := int(queryNumber(r, "entries")), int(queryNumber(r, "samples"))
		return l.shown.Load().history.Since(entries, samples), nil
	}))
	routes.Handle("GET /api/changes", jsonRoute(func(r *http.Request) (any, error) {
		return l.shown.Load().changes(int(queryNumber(r, "robot"))), nil
	}))
	routes.Handle("POST /api/order", jsonPost(l.submit))
	return routes
}
