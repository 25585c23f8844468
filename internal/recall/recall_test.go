package recall_test

import (
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/recall"
)

// mortal is the port of a node that can be killed.
type mortal struct {
	bus.Port
	dead bool
}

func (m *mortal) Advertise(topic bus.Endpoint) func(any) {
	publish := m.Port.Advertise(topic)
	return func(message any) {
		if !m.dead {
			publish(message)
		}
	}
}

func TestStateLastsWhileAnyOneNodeRuns(t *testing.T) {
	b := local.New(zap.NewNop())
	start := func(node, key, want string) *mortal {
		t.Helper()
		port, got := &mortal{Port: b.Port(node)}, "it never began"
		keeper := recall.Start(port, node)
		keeper.Recall(key, time.Second, func(state []byte) {
			got = string(state)
			keeper.Keep(func() []byte { return []byte(node + " at " + key) })
		})

		if b.RunUntil(b.Now() + 2*time.Second); got != want {
			t.Errorf("%s got %q, want %q", node, got, want)
		}
		return port
	}

	a, c := start("a", "home", ""), start("c", "home", "")
	a.dead = true
	start("b", "home", "")
	c.dead = true
	start("a", "home", "a at home")
	start("c", "work", "")
}
