package gazebo

import (
	"context"
	"time"

	"github.com/milou-robot/milou/bus"
	driver "github.com/milou-robot/milou/hardware/gazebo"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// Serve runs a Gazebo that keeps its own time, for nodes in other processes. It
// publishes /clock, plays the scenario, and keeps a watchdog on the robot. Since
// Gazebo dies with this process, nothing can leave the robot driving.
//
// The port must keep wall time. The function fail is called repeatedly on the bus's goroutine, with
// nil as long as nothing has gone wrong.
func Serve(
	wall bus.Port, s *scenario.Scenario, options Options, partition string, fail func(error),
) (stop func(), err error) {
	g, err := newSimulation(wall, s, options, partition, false)
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithCancel(context.Background())
	watched := make(chan error, 1)
	go func() { watched <- driver.Watch(ctx, partition, driver.Model) }()

	cues := sim.NewCues(wall, s.Missions)
	publishClock := msgs.ClockTopic.Publisher(wall)
	var published, played time.Duration
	wall.Every(physicsStep/2, func() {
		select {
		case err := <-watched:
			fail(err)
		default:
			fail(g.alive())
		}

		now := g.clock.Peek().Clock()
		if now != published {
			published = now
			publishClock(msgs.Clock{Clock: now})
		}
		if (now - played).Abs() >= msgs.Cycle {
			fail(g.play(now, cues.Age))
			cues.Advance(max(now-played, 0), false)
			played = now
		}
	})
	return func() { cancel(); g.close() }, nil
}
