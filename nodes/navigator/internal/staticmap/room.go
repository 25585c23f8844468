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

	// DoorwayFlare is how much more clearance it has on both sides, in metres.
	DoorwayFlare = 0.1

	// Walk is the speed to cross it at, in m/s, since someone may be coming the other way.
	Walk = 0.5

	// snugGap is the gap, in metres, below which a detour is well worth it.
	snugGap = 0.15

	// creep is the speed, in m/s, that is allowed with no gap at all.
	creep = 0.06

	// briskness is the least speed, in m/s, that each metre of gap allows.
	briskness = 1.5

	// ampleGap allows top speed on lidar, in metres. Sonar needs a ComfortableGap.
	ampleGap = 0.35
)

// Room says what a given clearance means to one robot. Clearance is measured
// from the robot's centre, and a gap from its skin.
type Room struct {
	HalfWidth float64 // m; the clearance at which it touches, driving straight
	Reach     float64 // m; the clearance at which it touches, turning
	Margin    float64 // m; the gap that it always keeps

	// Lookahead is how long arcs are followed, in seconds: long enough to reach top speed and
	// hold it a while. Turning is the fastest that one turns, in rad/s.
	Lookahead, Turning float64

	topSpeed, briskness float64
}

func roomFor(model *robot.Model) Room {
	const widestTurn = 0.8 * math.Pi // rad; an arc that turns further comes round again

	lookahead := geom.Clamp(model.Speed.Linear/model.Acceleration.Linear+0.5, 1.1, 2.5)
	room := Room{
		HalfWidth: model.Body.HalfWidth(), Reach: model.Body.Reach(), Margin: sonarMargin,
		Lookahead: lookahead, Turning: min(model.Speed.Angular, widestTurn/lookahead),
		topSpeed: model.Speed.Linear, briskness: max(briskness, model.Speed.Linear/ComfortableGap),
	}
	if model.Lidar != nil {
		room.Margin, room.briskness = lidarMargin, max(briskness, model.Speed.Linear/ampleGap)
	}
	return room
}

// Need returns the least clearance that the robot can drive through.
func (r *Room) Need() float64 { return r.HalfWidth + r.Margin }

// Speed returns how fast it is prudent to pass something at the given gap.
func (r *Room) Speed(gap float64) float64 {
	return creep + max(gap, 0)*r.briskness
}

// GapFor returns the least gap at which a speed is prudent, or the margin if that is more.
func (r *Room) GapFor(speed float64) float64 {
	return max((speed-creep)/r.briskness, r.Margin)
}

// Pace returns the speed to expect at the given clearance.
func (r *Room) Pace(clearance float64) float64 {
	return min(r.topSpeed, r.Speed(clearance-r.HalfWidth))
}

// Effort returns how many metres of open floor are as good as one metre at the
// given clearance. It rises gently where the robot cannot turn in comfort,
// which keeps routes to the middle, and steeply where it barely fits.
func (r *Room) Effort(clearance float64) float64 {
	const crampedEffort, snugEffort = 2, 8

	if clearance >= r.Reach+ComfortableGap {
		return 1
	}
	cramped := fuzzy.Falling(clearance, r.HalfWidth, r.Reach+ComfortableGap)
	snug := fuzzy.Falling(clearance, r.HalfWidth, r.Reach+snugGap)
	return 1 + crampedEffort*cramped*cramped + snugEffort*snug*snug
}
