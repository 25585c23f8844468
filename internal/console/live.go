package console

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

const (
	// Browsers are shown a new moment at most once in showPeriod.
	showPeriod = 40 * time.Millisecond

	// A console remembers so many entries and samples: of one robot, about 14 hours.
	maxEntries, maxSamples = 20_000, 100_000

	slowest, fastest = 0.1, 100.0
)

// opening is what a page loads first.
type opening struct {
	Mode  string           `json:"mode"`
	Run   string           `json:"run"` // changes when the page must load all again
	Scene *telemetry.Scene `json:"scene"`

	Maps   int              `json:"maps"` // changes with the scene's map
	Paced  bool             `json:"paced,omitempty"`
	Length telemetry.Number `json:"length,omitempty"`
	Flaw   string           `json:"flaw,omitempty"`
}

// Live is the console of a robot that is running. All its methods but Routes are for the bus's goroutine.
// That shares with the browsers' goroutines only views that never change, and takes no lock.
type Live struct {
	scene     *telemetry.Scene
	chronicle *telemetry.Chronicle
	run       string
	maps      int // so far
	desk      desk
	pace      *pace // nil if the clock is not the console's to set

	shownAt time.Time
	shown   atomic.Pointer[view]
	watched atomic.Bool
	brake   brake
	orders  chan *order
}

// view is one moment, for all browsers.
type view struct {
	opening
	history telemetry.History
	frame   func() []byte
}

// pace holds a simulation to a multiple of real time.
type pace struct {
	Paused bool    `json:"paused"`
	Speed  float64 `json:"speed"`

	since time.Time     // when the clock read
	from  time.Duration // this
}

// NewLive returns the console of a scene. If it is paced, it sets the speed of the run, which waits for
// a first browser.
func NewLive(scene *telemetry.Scene, paced bool) *Live {
	const maxOrders = 64

	l := &Live{orders: make(chan *order, maxOrders)}
	if paced {
		l.pace = &pace{Speed: 1}
	}
	l.Restart(scene, 0)
	return l
}

// Restart forgets the run so far. Times then count from an origin on the bus's clock.
func (l *Live) Restart(scene *telemetry.Scene, origin time.Duration) {
	l.chronicle, l.run = telemetry.New(scene.Names(), origin), rand.Text()
	l.SetScene(scene)
}

// SetScene changes the map.
func (l *Live) SetScene(scene *telemetry.Scene) {
	l.scene, l.maps = scene, l.maps+1
	l.show()
}

// See takes in a message.
func (l *Live) See(m local.Message) { l.chronicle.See(m) }

// Attend carries out any orders, and shows the present. It reports whether the clock may go on.
// If not, it has waited a moment.
func (l *Live) Attend(now time.Duration) (goOn bool) {
	ordered := l.brake.attend(l.chronicle.Stopped)
	for range len(l.orders) {
		o := <-l.orders
		l.obey(o)
		ordered = ordered || slices.Contains(ofTheRobot, o.Do)
	}
	if time.Since(l.shownAt) >= showPeriod {
		l.show()
	}

	p := l.pace
	if p == nil || ordered { // a paused robot gets one cycle, to show that it has heard
		return true
	}
	wait := time.Until(p.since.Add(time.Duration(float64(now-p.from) / p.Speed)))
	if held := p.Paused || !l.watched.Load(); held || wait < -showPeriod { // lost time is not made up
		if p.since, p.from = time.Now(), now; held {
			wait = 2 * showPeriod
		}
	}
	time.Sleep(min(wait, showPeriod))
	return wait <= showPeriod
}

func (l *Live) show() {
	l.chronicle.Forget(maxEntries, maxSamples)
	state, history, scene := l.chronicle.State(), l.chronicle.History, l.scene
	moment := struct {
		telemetry.Frame
		pace
		Run     string `json:"run"`
		Maps    int    `json:"maps"`
		Entries int    `json:"entries"`
		Samples int    `json:"samples"`
	}{
		Run: l.run, Maps: l.maps, Entries: history.FirstEntry + len(history.Entries),
		Samples: history.FirstSample + len(history.Samples),
	}
	if l.pace != nil {
		moment.pace = *l.pace
	}

	l.shownAt = time.Now()
	l.shown.Store(&view{
		opening: opening{Mode: "live", Run: l.run, Scene: scene, Maps: l.maps, Paced: l.pace != nil},
		history: history,
		frame: sync.OnceValue(func() []byte {
			moment.Frame = state.Frame(scene)
			encoded, _ := json.Marshal(moment) // every number in it can be written
			return encoded
		}),
	})
}

// Routes returns what the page asks of a running robot.
func (l *Live) Routes() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /api/scene", answer(func(*http.Request) (any, error) {
		return l.shown.Load().opening, nil
	}))
	routes.Handle("GET /api/frame", answer(func(*http.Request) (any, error) {
		l.watched.Store(true)
		return l.shown.Load().frame(), nil
	}))
	routes.Handle("GET /api/history", answer(func(r *http.Request) (any, error) {
		return l.shown.Load().history.Since(int(number(r, "entries")), int(number(r, "samples"))), nil
	}))
	routes.Handle("POST /api/order", take(l.submit))
	return routes
}
