package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A shove or a spin puts the odometry out by minSlip to maxSlip metres.
	minSlip, maxSlip = 0.2, 1.0

	// maxShoveTurn is how far a shove may turn the robot, in radians.
	maxShoveTurn = 0.3

	// A slip comes when the robot has driven from minSlipShare to maxSlipShare of its route.
	minSlipShare, maxSlipShare = 0.2, 0.6
)

// midway is the moment of an errand at which the robot is to slip.
type midway struct {
	trace.Sample
	topSpeed float64 // m/s; the fastest that the robot has driven so far
}

// rehearse runs a copy of an errand until the robot has driven a random share of its route, or the errand
// ends. A run is deterministic, so the errand itself will pass through the same moment.
func rehearse(j *journey, way polyline, random *rand.Rand) (m midway, err error) {
	left := uniform(random, minSlipShare, maxSlipShare) * way.length()
	m.Pose = j.Robot.Start

	rehearsal := *j
	rehearsal.watch = func(s trace.Sample) bool {
		step := s.Pose.Distance(m.Pose.Point)
		m = midway{s, max(m.topSpeed, step/msgs.Cycle.Seconds())}
		left -= step
		return left <= 0
	}
	err = Driving{}.run("", 0, &rehearsal)
	return m, err
}

// shovedErrand returns a random errand in which the robot is carried a short way, in any direction in
// which there is room.
func shovedErrand(w *changedWorld, random *rand.Rand) (*journey, error) {
	const tries = 1000

	j, way := w.randomErrand(random)
	if j == nil {
		return nil, nil
	}
	m, err := rehearse(j, way, random)

	for range tries {
		shove := geom.Direction(uniform(random, -math.Pi, math.Pi)).Scale(uniform(random, minSlip, maxSlip))
		to := grid.CellAt(m.Pose.Add(shove)).Centre()
		distance := to.Distance(m.Pose.Point)
		if distance < minSlip || distance > maxSlip || !w.space.canTurnAt(to) ||
			!w.space.Sees(m.Pose.Point, to) || w.space.shortestPath(to, way[len(way)-1], math.Inf(1), nil) == nil {
			continue
		}

		yaw := geom.Wrap(m.Pose.Yaw + uniform(random, -maxShoveTurn, maxShoveTurn))
		j.World.Carries = []scenario.Carry{{At: m.Time, To: geom.Pose{Point: to, Yaw: yaw}}}
		j.label += fmt.Sprintf(", shoved %.2f m at %.1f s", distance, m.Time.Seconds())
		break
	}
	j.Limit += spareTime
	return j, err
}

// spinningErrand returns a random errand in which the wheels spin. They spin for as long as the slip
// takes at the fastest that the robot has driven.
func spinningErrand(w *changedWorld, random *rand.Rand) (*journey, error) {
	j, way := w.randomErrand(random)
	if j == nil {
		return nil, nil
	}
	m, err := rehearse(j, way, random)

	speed := max(m.topSpeed, j.Robot.Model.Speed.Linear/4) // a robot that has hardly moved may yet speed up
	seconds := uniform(random, minSlip, maxSlip) / speed
	lasts := max(time.Duration(seconds*float64(time.Second)).Truncate(msgs.Cycle), msgs.Cycle)
	j.World.Spins = []scenario.Spin{{At: m.Time, Lasts: lasts}}
	j.label += fmt.Sprintf(", spinning for %.1f s at %.1f s", lasts.Seconds(), m.Time.Seconds())
	j.Limit += spareTime
	return j, err
}
