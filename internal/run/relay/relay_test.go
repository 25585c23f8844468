package relay_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/run/relay"
)

var (
	orders  = bus.Topic[string]{Name: "orders"}
	reading = bus.Topic[string]{Name: "reading", Delivery: bus.Live}
	state   = bus.Topic[string]{Name: "state", Delivery: bus.Latched}
	ask     = bus.Service[string, string]{Name: "ask"}
	outward = bus.Service[string, string]{Name: "outward"}
	work    = bus.Action[string, string, string]{Name: "work"}
)

func TestTheNextNodeTakesOverWhatTheLastLeftOpen(t *testing.T) {
	b := local.New(zap.NewNop())
	client, port := b.Port("client"), relay.New(b.Port("node"))
	var heard []string
	note := func(who string) func(string) { return func(what string) { heard = append(heard, who+" "+what) } }
	expect := func(want ...string) {
		t.Helper()
		b.RunUntil(b.Now() + time.Second)
		if !slices.Equal(heard, want) {
			t.Errorf("heard %q, and not %q", heard, want)
		}
		heard = nil
	}

	// Only the second node answers anything.
	start := func(name string) {
		for _, topic := range []bus.Topic[string]{orders, reading, state} {
			topic.Subscribe(port, note(name))
		}
		ask.Serve(port, func(request string, reply func(string)) {
			if name == "second" {
				reply(request + " answered")
			}
		})
		work.Serve(port, func(goal string, _, finish func(string)) func() {
			note(name)(goal)
			return func() { finish(fmt.Sprint(goal, " cancelled by the ", name)) }
		})
		outward.Client(port)("question", note(name))
		port.Every(time.Hour, func() { note(name)("ticks") })
	}
	var replies []func(string)
	outward.Serve(client, func(_ string, reply func(string)) { replies = append(replies, reply) })
	tell, send := state.Publisher(client), work.Client(client)

	start("first")
	tell("old")
	tell("new")
	ask.Client(client)("request", note("client"))
	cancelEarly, cancelLate := send("early", nil, note("client")), send("late", nil, note("client"))
	expect("first old", "first new", "first early", "first late", "first ticks")

	port.End()
	orders.Publisher(client)("order")
	reading.Publisher(client)("stale")
	replies[0]("answer")
	cancelEarly()
	expect()

	port.Begin(func() { start("second") })
	expect("second order", "second new", "second early", "second late",
		"client request answered", "client early cancelled by the second")

	cancelLate()
	replies[1]("answer")
	b.RunUntil(time.Hour)
	expect("second answer", "client late cancelled by the second", "second ticks")
}
