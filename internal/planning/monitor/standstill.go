package monitor

import (
	"time"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A robot stands for as long as it stays within standingRadius metres.
	standingRadius = 0.3

	// Its competence falls from shortStand on, and is 0 at longStand.
	shortStand, longStand = 10 * time.Second, 45 * time.Second
)

// Standstill tells how long a robot with a goal has stood. No new plan starts that afresh.
type Standstill struct {
	spot   geom.Point
	lasted time.Duration
}

// Observe adds a cycle, of which a share counts.
func (s *Standstill) Observe(at geom.Point, share float64) {
	s.lasted += time.Duration(share * float64(msgs.Cycle))
	if at.Distance(s.spot) > standingRadius {
		s.spot, s.lasted = at, 0
	}
}

// Lasted returns how long the robot has stood.
func (s *Standstill) Lasted() time.Duration { return s.lasted }

// Moving is the truth that the robot has not stood for long.
func (s *Standstill) Moving() float64 {
	return fuzzy.Falling(s.lasted.Seconds(), shortStand.Seconds(), longStand.Seconds())
}
