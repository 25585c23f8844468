package building_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/building"
)

const twoFloors = `
floors:
  ground:
    bounds: [0, 0, 12, 6]
    doors:
      gate: {from: [4, 2], to: [4, 3], automatic: GATE}
      wicket: {from: [6, 2], to: [6, 3], automatic: WICKET}
  upper: {bounds: [0, 0, 12, 6]}
lifts:
  main:
    skills: LIFT
    stops:
      ground: {cabin: [11, 3], door: {from: [10, 2.4], to: [10, 3.6]}}
      upper: {cabin: [11, 3], door: {from: [10, 2.4], to: [10, 3.6]}}
skills:
  open: {with: {which: $door}}
  close: {}
  call: {with: {to: "$lift to $floor for $$1"}, timeout: 20s, retries: 1}
  down: {}
  release: {}
`

// rig is the node, with robots that repeat their requests every second.
type rig struct {
	*testing.T
	bus    *local.Bus
	config building.Config
	node   *building.Node
	lives  int

	send   func(msgs.Access)
	wishes []msgs.Access
	lift   msgs.LiftState
	states int
}

// newRig starts the node on a site whose gate, wicket and lift have the given keys.
func newRig(t *testing.T, gate, wicket, lift string, config building.Config) *rig {
	t.Helper()
	text := strings.NewReplacer("GATE", gate, "WICKET", wicket, "LIFT", lift).Replace(twoFloors)
	file, err := load.Parse("site.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	config.Site = file.Site

	r := &rig{T: t, bus: local.New(zap.NewNop()), config: config}
	robots := r.bus.Port("robots")
	r.send = msgs.AccessTopic.Publisher(robots)
	robots.Every(time.Second, func() {
		for _, wish := range r.wishes {
			r.send(wish)
		}
	})
	msgs.LiftTopic.Subscribe(robots, func(state msgs.LiftState) { r.lift, r.states = state, r.states+1 })
	r.restart()
	return r
}

// restart kills the node, if it runs, and starts another.
func (r *rig) restart() {
	r.bus.Kill("", strings.Repeat("building", r.lives))
	r.lives++
	r.node = building.Start(r.bus.Port(strings.Repeat("building", r.lives)), r.config)
}

func (r *rig) wait(span time.Duration) { r.bus.RunUntil(r.bus.Now() + span) }

func (r *rig) ask(robot, name, floor string) {
	r.fallSilent(robot, name)
	r.wishes = append(r.wishes, msgs.Access{Robot: robot, Name: name, Floor: floor})
	r.send(r.wishes[len(r.wishes)-1])
	r.wait(200 * time.Millisecond)
}

func (r *rig) fallSilent(robot, name string) {
	r.wishes = slices.DeleteFunc(r.wishes, func(a msgs.Access) bool {
		return a.Robot == robot && a.Name == name
	})
}

func (r *rig) release(robot, name string) {
	r.fallSilent(robot, name)
	r.send(msgs.Access{Robot: robot, Name: name, Release: true})
	r.wait(200 * time.Millisecond)
}

func (r *rig) expectLift(floor string, open bool, holder, service string) {
	r.Helper()
	want := msgs.LiftState{Name: "main", Floor: floor, Open: open, Holder: holder, Service: service}
	if r.lift != want {
		r.Fatalf("at %v the lift is %+v, want %+v", r.bus.Now(), r.lift, want)
	}
}

func (r *rig) expectFault(words string) {
	r.Helper()
	got := strings.Join(r.node.Faults(), "\n")
	if !strings.Contains(got, words) || words == "" && got != "" {
		r.Fatalf("the faults are %q, want %q", got, words)
	}
}
