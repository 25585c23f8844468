package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	// A correction is in doubt from doubtfulCorrection metres, if that is also doubtfulSigmas standard
	// deviations of what the odometry allowed.
	doubtfulCorrection, doubtfulSigmas = 0.27, 2.0

	// Corrections are added up over about correctionLength metres of driving.
	correctionLength = 4.0

	// The doubt ends once the old pose has passed through refutingWalls more patches of wall than the leader.
	refutingWalls = 1.5
)

// cover watches for furniture that covers a wall, such as a row of lockers. Sonar cannot tell that from the
// wall by any number of echoes, and the filters end by moving the pose to fit it. So when readings move the
// pose further than the odometry allows, the old pose stays possible until a wall refutes it.
type cover struct {
	correction geom.Point // how far readings have lately moved the pose
	allowed    spread     // the filter's covariance before they did
	predicted  geom.Point // where odometry alone has put the leader, since the last cycle

	doubted  bool       // the old pose is still possible
	back     geom.Point // from the leader to the old pose
	judge    judge
	refuting float64
}

// predict takes in how far odometry has moved the leader.
func (c *cover) predict(by geom.Point) {
	c.predicted = c.predicted.Add(by)
	c.correction = c.correction.Scale(max(0, 1-by.Length()/correctionLength))
}

// observe judges the old pose by a new beam, and by how many patches of wall that crossed for the leader.
func (c *cover) observe(m *Map, placed beam, crossings float64) {
	if !c.doubted {
		return
	}
	placed.from = placed.from.Add(c.back)
	c.refuting = max(0, c.refuting+c.judge.weigh(m.Structure, &placed).crossings-crossings)
	if c.refuting >= refutingWalls {
		c.doubted, c.correction = false, geom.Point{}
	}
}

// watchCover ends a cycle of readings.
func (a *auditor) watchCover() {
	const slight, mapError = 0.06, 0.05 // m

	c, at := &a.cover, a.Pose().Point
	moved := at.Sub(c.predicted)
	c.predicted, c.correction = at, c.correction.Add(moved)
	size := c.correction.Length()

	switch {
	case a.hasLidar || a.alarmed || a.Ambiguous() || a.driven < earlyDistance,
		!c.doubted && a.driven < max(a.shovedUntil, a.spunUntil):
		*c = cover{predicted: at, allowed: a.Leader().spread()}
	case c.doubted:
		c.back = c.back.Sub(c.back.Unit().Scale(moved.Dot(c.back.Unit())))
		c.doubted = c.back.Length() > doubtfulCorrection/2
	case size < slight:
		c.allowed = a.Leader().spread()
	case size > doubtfulCorrection &&
		size > doubtfulSigmas*math.Sqrt(c.allowed.along(c.correction.Unit())+mapError*mapError):
		c.doubted, c.back, c.judge, c.refuting = true, c.correction.Scale(-1), judge{}, 0
		here, there := motionBetween(a.Pose(), a.Pose()), motionBetween(geom.Pose{}, geom.Pose{Point: c.back})
		latest := a.trail.beams[max(0, len(a.trail.beams)-recentBeams/2):]
		more := weighAll(a.m.Structure, latest, there).crossings - weighAll(a.m.Structure, latest, here).crossings
		if more >= refutingWalls {
			c.doubted, c.correction = false, geom.Point{}
		}
	}
}

// widen adds the doubt to a spread, so that the old pose lies within three standard deviations.
func (c *cover) widen(s spread) spread {
	const sigmas = 2.7

	if c.doubted {
		s.add(c.back, 1/(sigmas*sigmas))
	}
	return s
}
