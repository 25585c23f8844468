package run_test

import (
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
	if b.RunUntil(0); level != 1 {
		t.Errorf("it starts on level %d", level)
	}
	msgs.StatusTopic.Publisher(b.Port("navigator"))(msgs.NavigatorStatus{Floor: "second"})
	if b.RunUntil(0); level != 2 {
		t.Errorf("it has ridden to level %d", level)
	}
}
