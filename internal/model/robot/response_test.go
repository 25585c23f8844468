package robot_test

import (
	"math"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
)

func TestADrivesDelayIsLearnedAndAllowedFor(t *testing.T) {
	const step = 20 * time.Millisecond

	model := &robot.Model{
		Speed: robot.Motion{Linear: 1, Angular: 2}, Acceleration: robot.Motion{Linear: 1, Angular: 3},
	}
	for _, delay := range []int{0, 5, 15} {
		response, queue := robot.NewResponse(model, 0), make([]robot.Motion, delay)
		var command, velocity robot.Motion
		var pose geom.Pose
		predicted := map[int]geom.Pose{}

		for i := range 1000 {
			now := time.Duration(i) * step
			if i%5 == 0 {
				response.Observe(now, now, velocity)
				move, _ := response.Ahead(now, now, velocity)
				predicted[i+delay] = pose.Then(move)
				command = robot.Motion{Linear: 0.5 + 0.5*math.Sin(float64(i)/20), Angular: math.Sin(float64(i) / 13)}
				response.Command(now, command)
			}
			if want, ok := predicted[i]; ok && i > 500 && want.Distance(pose.Point) > 0.005 {
				t.Fatalf("with a delay of %d steps it is at %v, not %v", delay, pose, want)
			}

			queue = append(queue, command)
			velocity, queue = model.Approach(velocity, queue[0], step.Seconds()), queue[1:]
			pose = pose.Roll(velocity.Linear*step.Seconds(), velocity.Angular*step.Seconds())
		}
		if want := float64(delay) * step.Seconds(); math.Abs(response.Delay()-want) > 1e-9 {
			t.Errorf("a delay of %g s is taken as %g s", want, response.Delay())
		}
	}
}
