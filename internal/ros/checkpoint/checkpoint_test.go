package checkpoint_test

import (
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/ros/checkpoint"
)

// start runs a node until it has settled, and checks the state that it began with.
func start(t *testing.T, b *local.Bus, node, key string, timeout time.Duration, want string) {
	t.Helper()
	got := "it never began"
	keeper := checkpoint.Start(b.Port(node), node)
	keeper.Recall(key, timeout, func(state []byte) {
		got = string(state)
		keeper.Keep(func() []byte { return []byte(node + " at " + key) })
	})

	b.RunUntil(b.Now() + 2*time.Second)
	if got != want {
		t.Errorf("%s got %q, want %q", node, got, want)
	}
}

func TestStateLastsWhileAnyOneNodeRuns(t *testing.T) {
	b := local.New(zap.NewNop())
	start(t, b, "a", "home", time.Second, "")
	start(t, b, "c", "home", time.Second, "")
	b.Kill("", "a")
	start(t, b, "b", "home", time.Second, "")
	b.Kill("", "c")
	start(t, b, "a", "home", time.Second, "a at home")
	start(t, b, "c", "work", time.Second, "")
}

func TestANodeThatStartsAfreshStillHoldsTheStateOfOthers(t *testing.T) {
	b := local.New(zap.NewNop())
	start(t, b, "a", "home", 0, "")
	start(t, b, "b", "home", 0, "")
	b.Kill("", "a")
	start(t, b, "a", "home", time.Second, "a at home")
}
