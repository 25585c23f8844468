package navigator_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// track returns a function that says how far the belief is from the truth.
func (c *cab) track() func() float64 {
	var truth geom.Pose
	sim.PoseTopic.Subscribe(c.Port("test"), func(m sim.Truth) { truth = geom.NewPose(m.Pose.Planar()) })
	return func() float64 { return geom.NewPose(c.status.Pose.Planar()).Distance(truth.Point) }
}

func TestARoughInitialPoseIsRefined(t *testing.T) {
	for _, model := range []string{"nomad200", "turtlebot4"} {
		for _, guess := range []geom.Pose{geom.NewPose(4.25, 1.15, 0.12), geom.NewPose(3.8, 0.8, -0.15)} {
			c := newCab(t, "model: nomad200", "model: "+model)
			off := c.track()

			var message msgs.PoseWithCovarianceStamped
			message.Pose.Pose = msgs.PlanarPose(guess.X, guess.Y, guess.Yaw)
			msgs.InitialPoseTopic.Publisher(c.Port("rviz"))(message)
			c.intend(msgs.Intention{Goal: roomB})
			c.wait(80 * time.Second)

			if c.expect(t, msgs.StateArrived, ""); off() > 0.1 {
				t.Errorf("%s from %v is %.2f m off", model, guess, off())
			}
		}
	}
}

func TestAnInitialPoseThatIsNoPoseIsIgnored(t *testing.T) {
	c := newCab(t)
	off := c.track()
	for frame, x := range map[string]float64{"map": math.NaN(), "": 1e300, "moon": 9} {
		message := msgs.PoseWithCovarianceStamped{Header: msgs.Header{FrameID: frame}}
		message.Pose.Pose = msgs.PlanarPose(x, 0, 0)
		msgs.InitialPoseTopic.Publisher(c.Port("rviz"))(message)
	}
	if c.wait(time.Second); !(off() < 0.1) {
		t.Errorf("it is %.2f m off", off())
	}
}

func TestOdometryThatIsResetDoesNotMoveThePose(t *testing.T) {
	c := newCab(t)
	off := c.track()
	c.intend(msgs.Intention{Goal: hall})
	c.wait(6 * time.Second)

	var origin *geom.Pose
	c.port.recount = func(counted geom.Pose) geom.Pose {
		if origin == nil {
			origin = &counted
		}
		return origin.MoveTo(counted)
	}
	for range 150 {
		if c.wait(msgs.Cycle); off() > 0.15 {
			t.Fatalf("at %s it is %.2f m off", c.Now(), off())
		}
	}
	c.expect(t, msgs.StateArrived, "")
}

func TestAnIntentionOrALegMayNameAPlace(t *testing.T) {
	c := newCab(t)
	c.intend(msgs.Intention{Goal: msgs.Place{Name: "b"}})
	c.wait(time.Second)
	c.expect(t, msgs.StateUnreachable, `unknown place "b"; did you mean "B"?`)

	estimates := c.ask(
		msgs.Leg{Start: msgs.Place{Name: "Attic"}, End: roomB}, msgs.Leg{Start: hall, End: msgs.Place{Name: "B"}})
	if !strings.Contains(estimates[0].RuledOut, "Attic") || !estimates[1].Direct.Possible {
		t.Errorf("got %+v", estimates)
	}
}
