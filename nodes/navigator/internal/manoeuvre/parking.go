package manoeuvre

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// A long robot can reach a point beside a wall only by swinging in along the wall. It parks in two stages: it
// first gets to a pose with room to turn, from which one arc leads to the point.

// aimToPark finds the poses in which the body fits on a point, or failing that as little short of it as can
// be. The aims are then the poses from which to swing in.
func (s *Search) aimToPark(berth geom.Point) {
	const headings = 36

	back := s.problem.Start.Sub(berth)
	for short := 0.0; len(s.aims) == 0 && short < back.Length()-onWay; short += onWay / 2 {
		for i := range headings {
			pose := geom.Pose{Point: berth.Add(back.Unit().Scale(short)), Yaw: 2 * math.Pi * float64(i) / headings}
			if from, found := s.runUp(pose); found {
				s.aims, s.berths = append(s.aims, from), append(s.berths, pose)
			}
		}
	}
}

// runUp returns a pose with room to turn, from which one arc leads forwards to a given pose.
func (s *Search) runUp(to geom.Pose) (from geom.Pose, found bool) {
	for _, bend := range bends {
		for from = to; from.Distance(s.problem.Start.Point) < Range; from = from.Roll(-stride, -stride*bend) {
			fits, roomy := s.measure(from)
			if roomy {
				return from, true
			}
			if !fits || from.Distance(to.Point) > Range {
				break
			}
		}
	}
	return from, false
}

// swingInFrom starts the second stage, if the first has got to one of its aims.
func (s *Search) swingInFrom(at geom.Point) {
	for i, aim := range s.aims {
		if at.Distance(aim.Point) < onWay/2 {
			s.aims, s.berths = append(s.aims[:0], s.berths[i]), s.berths[:0]
			s.queue.Clear()
			clear(s.seen)
			return
		}
	}
}
