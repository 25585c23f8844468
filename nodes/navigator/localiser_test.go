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

// poseError returns a function that says how many metres the estimated pose is from the truth.
func (r *rig) poseError() func() float64 {
	var truth geom.Pose
	sim.PoseTopic.Subscribe(r.Port("test"), func(m sim.Truth) { truth = geom.NewPose(m.Pose.Planar()) })
	return func() float64 { return geom.NewPose(r.status.Pose.Planar()).Distance(truth.Point) }
}

func TestARoughInitialPoseIsRefined(t *testing.T) {
	for _, model := range []string{"nomad200", "turtlebot4"} {
		for _, guess := range []geom.Pose{geom.NewPose(4.25, 1.15, 0.12), geom.NewPose(3.8, 0.8, -0.15)} {
			r := newRig(t, "model: nomad200", "model: "+model)
			off := r.poseError()

			var message msgs.PoseWithCovarianceStamped
			message.Pose.Pose = msgs.PlanarPose(guess.X, guess.Y, guess.Yaw)
			msgs.InitialPoseTopic.Publisher(r.Port("rviz"))(message)
			r.intend(msgs.Intention{Goal: roomB})
			r.wait(80 * time.Second)

			r.expect(t, msgs.StateArrived, "")
			if off() > 0.1 {
				t.Errorf("%s from %v is %.2f m off", model, guess, off())
			}
		}
	}
}

func TestAnInitialPoseThatIsNoPoseIsIgnored(t *testing.T) {
	r := newRig(t)
	off := r.poseError()
	for frame, x := range map[string]float64{"map": math.NaN(), "": 1e300, "moon": 9} {
		message := msgs.PoseWithCovarianceStamped{Header: msgs.Header{FrameID: frame}}
		message.Pose.Pose = msgs.PlanarPose(x, 0, 0)
		msgs.InitialPoseTopic.Publisher(r.Port("rviz"))(message)
	}
	r.wait(time.Second)
	if !(off() < 0.1) {
		t.Errorf("it is %.2f m off", off())
	}
}

func TestOdometryThatIsResetDoesNotMoveThePose(t *testing.T) {
	r := newRig(t)
	off := r.poseError()
	r.intend(msgs.Intention{Goal: hall})
	r.wait(6 * time.Second)

	var origin *geom.Pose
	r.port.recount = func(counted geom.Pose) geom.Pose {
		if origin == nil {
			origin = &counted
		}
		return origin.MoveTo(counted)
	}
	for range 150 {
		r.wait(msgs.Cycle)
		if off() > 0.15 {
			t.Fatalf("at %s it is %.2f m off", r.Now(), off())
		}
	}
	r.expect(t, msgs.StateArrived, "")
}

func TestAnIntentionOrALegMayNameAPlace(t *testing.T) {
	r := newRig(t)
	r.intend(msgs.Intention{Goal: msgs.Place{Name: "b"}})
	r.wait(time.Second)
	r.expect(t, msgs.StateUnreachable, `unknown place "b"; did you mean "B"?`)

	estimates := r.ask(
		msgs.Leg{Start: msgs.Place{Name: "Attic"}, End: roomB}, msgs.Leg{Start: hall, End: msgs.Place{Name: "B"}})
	if !strings.Contains(estimates[0].RuledOut, "Attic") || !estimates[1].Direct.Possible {
		t.Errorf("got %+v", estimates)
	}
}
