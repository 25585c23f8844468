package run_test

import (
	"math"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

func TestARealRobotIsJudgedOnTheFloorThatItBelievesItIsOn(t *testing.T) {
	b, level := local.New(zap.NewNop()), -1
	sim.PoseTopic.Subscribe(b.Port("judge"), func(truth sim.Truth) { level = truth.Level() })
	world := &run.Hardware{
		Floor: "first", Floors: []string{"ground", "first", "second"},
		Open: func(func() time.Duration) (hardware.Devices, error) { return hardware.Devices{}, nil },
	}
	if _, err := world.Start(b.Port("world")); err != nil {
		t.Fatal(err)
	}
	publish := msgs.StatusTopic.Publisher(b.Port("navigator"))
	publish(msgs.NavigatorStatus{Floor: "first", Uncertainty: math.Inf(1)})
	if b.RunUntil(0); level != -1 {
		t.Errorf("it is on level %d before it knows its pose", level)
	}
	publish(msgs.NavigatorStatus{Floor: "second"})
	if b.RunUntil(0); level != 2 {
		t.Errorf("it has ridden to level %d", level)
	}
}
