package staticmap

import (
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
)

// The gap that is always kept to obstacles, in metres: about three times the
// noise of the sensor at close range.
const (
	lidarMargin = 0.03
	sonarMargin = 0.05
)

const (
	// ComfortableGap is the gap, in metres, beyond which more is no better.
	ComfortableGap = 0.5

	// DoorwayGap is the most that a doorway is wider than the robot, in metres.
	DoorwayGap = 0.9

	// DoorwayFlare is how much more clearance there is before and behind a doorway than in it, in metres.
	DoorwayFlare = 0.1

	// DoorwaySpeed is the speed to cross a doorway at, in m/s, since someone may be coming the other way.
	DoorwaySpeed = 0.5

	// cornerTime is the seconds that are left to brake in, when someone steps out from a blind corner.
	cornerTime = 0.35

	// snugGap is the gap, in metres, below which a detour is well worth it.
	snugGap = 0.15

	// creepSpeed is the speed, in m/s, that is allowed with no gap at all.
	creepSpeed = 0.06

	// minSpeedPerGap is the least speed, in m/s, that each metre of gap allows.
	minSpeedPerGap = 1.5

	// ampleGap is the gap, in metres, that allows top speed on lidar. Sonar needs a ComfortableGap.
	ampleGap = 0.35
)

// Margins says how much room one robot needs, and how fast it may drive in less. A clearance
// is measured from the robot's centre, and a gap from its footprint.
type Margins struct {
	HalfWidth float64 // m; the clearance at which the robot touches, driving straight
	Reach     float64 // m; the clearance at which the robot touches, turning: its circumscribed radius
	Margin    float64 // m; the gap that the robot always keeps

	// WorthTrying is the least clearance, in metres, of a gap between sensed obstacles that the robot goes up
	// to. On sonar it leaves out the margin, since the echo of a post seems to come from within the gap. A
	// round robot keeps the margin, because a ring of sonars has blind wedges in which a pole can hide.
	WorthTrying float64

	// Lookahead is how long arcs are simulated for, in seconds: long enough to reach top speed
	// and hold it a while. MaxTurnRate is the fastest that an arc turns, in rad/s.
	Lookahead, MaxTurnRate float64

	// CornerSpeed is the speed at which the robot comes to a blind corner, in m/s.
	CornerSpeed float64

	topSpeed, speedPerGap float64
}

func marginsFor(model *robot.Model) Margins {
	const widestTurn = 0.8 * math.Pi // rad; an arc that turns further comes round again

	lookahead := geom.Clamp(model.Speed.Linear/model.Acceleration.Linear+0.5, 1.1, 2.5)
	margins := Margins{
		HalfWidth: model.Body.HalfWidth(), Reach: model.Body.Reach(), Margin: sonarMargin,
		WorthTrying: model.Body.HalfWidth(), Lookahead: lookahead, MaxTurnRate: min(model.Speed.Angular,
			widestTurn/lookahead),
		CornerSpeed: geom.Clamp(cornerTime*model.Acceleration.Linear, DoorwaySpeed, 2*DoorwaySpeed),
		topSpeed:    model.Speed.Linear, speedPerGap: max(minSpeedPerGap, model.Speed.Linear/ComfortableGap),
	}
	if model.Lidar != nil {
		margins.Margin, margins.speedPerGap = lidarMargin, max(minSpeedPerGap, model.Speed.Linear/ampleGap)
	}
	if model.Lidar != nil || model.Body.Round() {
		margins.WorthTrying = margins.MinClearance()
	}
	return margins
}

// MinClearance returns the least clearance that the robot can drive through, in metres.
func (m *Margins) MinClearance() float64 { return m.HalfWidth + m.Margin }

// Speed returns the prudent speed, in m/s, for passing something at the given gap.
func (m *Margins) Speed(gap float64) float64 {
	return creepSpeed + max(gap, 0)*m.speedPerGap
}

// GapFor returns the least gap at which a speed is prudent, or the margin if that is more.
func (m *Margins) GapFor(speed float64) float64 {
	return max((speed-creepSpeed)/m.speedPerGap, m.Margin)
}

// Pace returns the speed to expect at the given clearance, in m/s.
func (m *Margins) Pace(clearance float64) float64 {
	return min(m.topSpeed, m.Speed(clearance-m.HalfWidth))
}

// Effort returns the traversal cost of one metre at the given clearance, in metres of open
// floor. Like the cost of an inflation layer, it rises gently where the robot cannot turn in
// comfort, which keeps routes to the middle, and steeply where the robot barely fits.
func (m *Margins) Effort(clearance float64) float64 {
	const crampedEffort, snugEffort = 2, 8

	if clearance >= m.Reach+ComfortableGap {
		return 1
	}
	cramped := fuzzy.Falling(clearance, m.HalfWidth, m.Reach+ComfortableGap)
	snug := fuzzy.Falling(clearance, m.HalfWidth, m.Reach+snugGap)
	return 1 + crampedEffort*cramped*cramped + snugEffort*snug*snug
}
