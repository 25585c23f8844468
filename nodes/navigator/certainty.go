package navigator

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
)

// isAt reports whether the robot's likeliest pose is within the goal, and not behind a wall from it.
func (l *localiser) isAt(goal planner.Goal) bool {
	return l.costmap.Site.AtPlace(l.belief.Pose().Point, goal.Centre(), goal.Radius)
}

// sigma returns the standard deviation of the robot's position on the map, in metres. With no map, a goal is
// where the odometry says.
func (l *localiser) sigma() float64 {
	if l.claim.Yielded {
		return l.externalSigma
	}
	if !l.comparesWithMap() {
		return 0
	}
	return l.belief.Sigma()
}

// aimSigma is like sigma, but allows for all that the robot is unsure of. It says how near to a goal's centre
// the robot tries to get.
func (l *localiser) aimSigma() float64 {
	if l.claim.Yielded {
		return min(l.externalSigma, maxAimSigma)
	}
	uncertainty, _ := l.uncertainty()
	return min(uncertainty, maxAimSigma)
}

// maxAimSigma keeps a doubt about which room the robot is in from drawing it to the centre of a wide goal.
const maxAimSigma = 0.5 // m

// rivalsAt reports whether every other pose that the robot may have is well within the goal too.
func (l *localiser) rivalsAt(goal planner.Goal) bool {
	const rivalSigma = 0.15 // m

	for rival := range l.belief.Rivals {
		askew := math.Abs(geom.Wrap(rival.Yaw - goal.Yaw))
		if !l.costmap.Site.AtPlace(rival.Point, goal.Centre(), goal.Radius-monitor.Margin(goal, rivalSigma)) ||
			goal.YawTolerance > 0 && askew > goal.YawTolerance/2 {
			return false
		}
	}
	return !l.belief.Open()
}
