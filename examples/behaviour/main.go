// Command behaviour is milou with a behaviour of its own, which keeps to the right in corridors.
//
//	go run ./examples/behaviour sim examples/behaviour/corridor.yaml --plot corridor.png
package main

import (
	"math"

	"github.com/milou-robot/milou/behaviour"
	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/cmd/milou/cli"
)

func main() {
	cli.Program{Behaviours: []behaviour.Behaviour{keepRight}}.Main()
}

// keepRight applies while the robot drives along a corridor, until it is about to arrive:
//
//	steer for the middle of the right half;
//	keep up the pace.
var keepRight = behaviour.Behaviour{
	Name: "keep right",
	When: "in a corridor with room for two",

	Context: func(s *behaviour.Situation) float64 {
		width := s.Left + s.Right
		return fuzzy.And(
			fuzzy.Rising(width, 1.4, 1.8), fuzzy.Falling(width, 3, 3.5),
			fuzzy.Falling(apart(s.Pose.Yaw, s.Course), 0.8, 1.2),
			fuzzy.Rising(s.ToGo, 1, 2))
	},

	Grade: func(s *behaviour.Situation, arc behaviour.Arc) float64 {
		const (
			merging = 0.6 // m; how far ahead to join the lane
			leeway  = 0.2 // rad; a heading this far off is half as good
		)

		offLane := s.Right - (s.Left+s.Right)/4
		steers := fuzzy.About(apart(arc.End.Yaw, s.Course-math.Atan2(offLane, merging)), 0, leeway)
		return fuzzy.Both(steers, fuzzy.Rising(arc.Control.Linear, -s.Pace/10, s.Pace))
	},
}

// apart returns the absolute difference between two headings, in radians.
func apart(a, b float64) float64 { return math.Abs(math.Remainder(a-b, 2*math.Pi)) }
