package checkpoint_test

import (
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/ros/checkpoint"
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

// start runs a node until it has settled, and checks the state that it began with.
func start(t *testing.T, b *local.Bus, node, key string, patience time.Duration, want string) *mortal {
	t.Helper()
	port, got := &mortal{Port: b.Port(node)}, "it never began"
	keeper := checkpoint.Start(port, node)
	keeper.Recall(key, patience, func(state []byte) {
		got = string(state)
		keeper.Keep(func() []byte { return []byte(node + " at " + key) })
	})

	if b.RunUntil(b.Now() + 2*time.Second); got != want {
		t.Errorf("%s got %q, want %q", node, got, want)
	}
	return port
}

func TestStateLastsWhileAnyOneNodeRuns(t *testing.T) {
	b := local.New(zap.NewNop())
	a, c := start(t, b, "a", "home", time.Second, ""), start(t, b, "c", "home", time.Second, "")
	a.dead = true
	start(t, b, "b", "home", time.Second, "")
	c.dead = true
	start(t, b, "a", "home", time.Second, "a at home")
	start(t, b, "c", "work", time.Second, "")
}

func TestANodeThatStartsAfreshStillHoldsTheStateOfOthers(t *testing.T) {
	b := local.New(zap.NewNop())
	a := start(t, b, "a", "home", 0, "")
	start(t, b, "b", "home", 0, "")
	a.dead = true
	start(t, b, "a", "home", time.Second, "a at home")
}
