package robots_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/api/robots"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// rig plays a navigator to a watch.
type rig struct {
	*local.Bus
	x      float64
	status func(msgs.NavigatorStatus)
	ask    func(msgs.Access)
	events []string
}

func newRig() *rig {
	r := &rig{Bus: local.New(zap.NewNop())}
	building := &site.Site{
		Lifts:  []site.Lift{{Name: "main"}},
		Places: []site.Place{{Name: "Lab"}, {Name: "Ward", At: geom.Point{X: 9}}},
	}
	w := &robots.Watch{Site: func() *site.Site { return building }, OnCycle: func() {}, Note: func(e v1.Event) {
		r.events = append(r.events, fmt.Sprintf("%s %s %s %.0f", e.Type, e.Kind, e.Place, e.Seconds))
	}}
	w.Join("ada", r.Port("console"))
	navigator := r.Port("navigator")
	r.status, r.ask = msgs.StatusTopic.Publisher(navigator), msgs.AccessTopic.Publisher(navigator)
	return r
}

// drive publishes a status in each cycle, at a speed.
func (r *rig) drive(span time.Duration, speed float64, status msgs.NavigatorStatus) {
	for end := r.Now() + span; r.Now() < end; r.RunUntil(r.Now() + msgs.Cycle) {
		r.x += speed * msgs.Cycle.Seconds()
		status.Pose = msgs.PlanarPose(r.x, 0, 0)
		r.status(status)
	}
}

func (r *rig) expect(t *testing.T, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, r.events); diff != "" {
		t.Error(diff)
	}
}

var well = msgs.NavigatorStatus{Adequacy: 1}

func TestOnlyStandingOutsideTheCabinCountsAsWaiting(t *testing.T) {
	r := newRig()
	r.ask(msgs.Access{Robot: "ada", Name: "main", Floor: "ground"})
	r.ask(msgs.Access{Robot: "bo", Name: "gate"})
	r.drive(5*time.Second, 0.5, well)
	r.ask(msgs.Access{Robot: "ada", Name: "gate"})
	r.drive(2*time.Second, 0, well)
	r.ask(msgs.Access{Robot: "ada", Name: "gate", Release: true})
	r.drive(12*time.Second, 0, well)
	r.drive(8*time.Second, 0, msgs.NavigatorStatus{Adequacy: 1, Lift: "main"})
	r.ask(msgs.Access{Robot: "ada", Name: "main", Release: true})
	r.ask(msgs.Access{Robot: "ada", Name: "main", Release: true})
	r.drive(time.Second, 0, well)
	r.expect(t, "robot.waited door gate 2", "robot.waited lift main 12")
}

func TestTroubleThatFlickersIsOneSpellAndABriefOneIsNone(t *testing.T) {
	r := newRig()
	crowded := msgs.NavigatorStatus{Adequacy: 0.2, Cause: msgs.CausePeople}
	r.drive(4*time.Second, 0, crowded)
	r.drive(16*time.Second, 0.5, well)
	for range 3 {
		r.drive(8*time.Second, 0, crowded)
		r.drive(2*time.Second, 0, well)
	}
	r.drive(10*time.Second, 0, well)
	r.expect(t, "robot.trouble people Ward 0", "robot.recovered people Ward 28")
}

func TestSilenceIsToldOnce(t *testing.T) {
	r := newRig()
	r.drive(time.Second, 0, well)
	r.RunUntil(time.Minute)
	r.drive(time.Second, 0, well)
	r.expect(t, "robot.silent   0", "robot.heard   0")
}
