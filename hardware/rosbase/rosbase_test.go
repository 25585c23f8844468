package rosbase_test

import (
	"fmt"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/hardware/rosbase"
	"github.com/milou-robot/milou/msgs"
)

var withWheels = rosbase.Config{Wheels: true, Stamped: func() (bool, bool) { return false, true }}

func TestReadingsOfCarelessDriversAreMadeSafe(t *testing.T) {
	b := local.New(zap.NewNop())
	topics := []string{"a", "b", "c"}
	base := rosbase.Start(b.Port("skills"), b.Port("skills"), rosbase.Config{SonarTopics: topics})

	for i, frame := range []string{"shared", "shared", "own"} {
		if _, err := base.Echoes(); fmt.Sprint(err) != "nothing has come on "+topics[i] {
			t.Errorf("got %v", err)
		}
		msgs.RangeTopic(topics[i]).Publisher(b.Port("base"))(msgs.Range{
			Header: msgs.Header{FrameID: frame}, MinRange: 0.1, MaxRange: 2, Range: float32(i),
		})
		b.RunUntil(0)
	}
	const want = "[{0s -Inf  <nil>} {0s 1  <nil>} {0s +Inf own <nil>}] <nil>"
	if echoes, err := base.Echoes(); fmt.Sprint(echoes, err) != want {
		t.Errorf("got %v, %v", echoes, err)
	}

}

func TestTheBaseIsStoppedWhenTheSkillsClockStalls(t *testing.T) {
	stalled, wall := local.New(zap.NewNop()), local.New(zap.NewNop())
	base := rosbase.Start(stalled.Port("skills"), wall.Port("skills"), withWheels)
	var last msgs.Twist
	msgs.VelocityTopic.Subscribe(stalled.Port("base"), func(twist msgs.Twist) { last = twist })

	if err := base.Drive(hardware.Velocity{Linear: 1}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []float64{1, 0} {
		wall.RunUntil(wall.Now() + 250*time.Millisecond)
		stalled.RunUntil(0)
		if last.Linear.X != want {
			t.Errorf("after %s it is told %v", wall.Now(), last)
		}
	}
}

func TestALentBaseIsToldNothingUnlessTheSkillsClockStalls(t *testing.T) {
	b, told := local.New(zap.NewNop()), 0
	base := rosbase.Start(b.Port("skills"), b.Port("skills"), withWheels)
	msgs.VelocityTopic.Subscribe(b.Port("base"), func(msgs.Twist) { told++ })

	for range 100 {
		err := base.Lend()
		b.RunUntil(b.Now() + 20*time.Millisecond)
		if err != nil || told > 0 {
			t.Fatalf("after %s it has had %d commands, and %v", b.Now(), told, err)
		}
	}
	b.RunUntil(b.Now() + 450*time.Millisecond)
	if told == 0 {
		t.Error("it was not stopped")
	}
}
