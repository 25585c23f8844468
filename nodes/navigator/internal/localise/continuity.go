package localise

import (
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
)

// continuity compares each sonar with its own earlier readings, to tell whether the robot moves as its wheels
// say. That needs no pose, so furniture that has moved cannot mislead it.
type continuity struct {
	sonars []sonarHistory

	// These add up the odometry, in metres and radians.
	travel, turn float64

	// usualLeaps is a moving average of the share of steady sonars that leap. It is high among thin things.
	usualLeaps float64

	// The mark is where the ranges were last noted, for the test of wheel spin.
	markTravel, markTurn float64
}

// sonarHistory is the latest readings of one sonar. A range is the sonar's maximum if nothing was heard.
type sonarHistory struct {
	ranges          [2]float64 // m; the latest first
	maxRange        float64
	angle, forwards float64 // its angle from the robot's heading, and the cosine of that
	travel, turn    float64 // the odometry at its latest reading
	atMark          float64 // its range at the mark, or 0
	markTravel      float64 // the odometry at that reading

	source        source // of its echo, as of when that last fitted the map or changed its range
	steady, leapt bool   // its range was steady before its latest reading, and that reading leapt
}

// source is what an echo came from.
type source uint8

const (
	unmapped source = iota
	mapped
	sideWall // a mapped wall that runs along the robot's heading
)

// spinWorth is how much a range that stays the same speaks for a spin. Something unmapped may be a person or
// a robot that keeps pace, and a side wall keeps its range anyway.
var spinWorth = [...]float64{unmapped: 0.12, mapped: 1, sideWall: 0}

func (c *continuity) predict(counted geom.Pose) {
	c.travel += counted.X
	c.turn += counted.Yaw
}

// hear takes in a reading of a sonar that is turned by some angle from the robot's heading.
func (c *continuity) hear(index int, angle, measured, maxRange float64, from source) {
	const noise, noiseShare, fastestTurn = 0.07, 0.035, 0.12 // m, of the range, and rad between readings

	c.sonars = append(c.sonars, make([]sonarHistory, max(0, index+1-len(c.sonars)))...)
	s := &c.sonars[index]
	if s.maxRange != maxRange {
		s.maxRange, s.angle, s.forwards = maxRange, angle, math.Cos(angle)
	}

	turned, nearer := math.Abs(c.turn-s.turn), min(measured, s.ranges[0])
	slack := noise + (noiseShare+turned)*nearer + math.Abs(c.travel-s.travel)
	s.steady = nearer > 0 && nearer < maxRange && turned < fastestTurn &&
		math.Abs(s.ranges[0]-s.ranges[1]) < slack
	if from != unmapped || math.Abs(measured-s.ranges[0]) > noise+noiseShare*nearer {
		s.source = from
	}
	s.leapt = s.steady && math.Abs(measured-s.ranges[0]) > slack
	s.ranges, s.travel, s.turn = [2]float64{measured, s.ranges[0]}, c.travel, c.turn
}

// forget drops a sonar's readings, so that the next is compared with none.
func (c *continuity) forget(index int) {
	if index < len(c.sonars) {
		c.sonars[index] = sonarHistory{}
	}
}

// jumped ends a cycle, and reports whether far more of the steady sonars have just leapt than usual. Fewer
// will do if the readings have also ceased to fit the map. It also returns the truth that the robot has
// jumped.
func (c *continuity) jumped(misfit bool) (surely bool, truth float64) {
	const (
		fewest        = 5 // sonars
		many, several = 0.55, 0.35
		few, half     = 0.1, 0.5
		weight, times = 0.1, 3 // of a cycle in the usual share, and how many times that is added
	)

	steady, leapt := 0.0, 0.0
	for i := range c.sonars {
		steady += fuzzy.Crisp(c.sonars[i].steady)
		leapt += fuzzy.Crisp(c.sonars[i].leapt)
	}
	share := leapt / max(steady, 1)
	excess := share - times*c.usualLeaps
	c.usualLeaps += weight * (share - c.usualLeaps)
	return leapt >= fewest && (excess >= many || excess >= several && misfit),
		fuzzy.Rising(excess, few, half) * fuzzy.Crisp(leapt > 1)
}

// spinWindow is the metres that the wheels count between two tests of wheel spin. A radian counts as half a
// metre.
const spinWindow = 0.2

// checkSpin tests whether the robot has stood while its wheels counted a window, once there is a whole one
// since the last mark. It returns what they counted, and the log-likelihood ratio that each range has stayed
// the same and not changed as it should. It then sets a new mark.
func (c *continuity) checkSpin() (counted geom.Pose, stood float64) {
	const (
		noise, noiseShare = 0.02, 0.015 // m, and of the range
		maxEach           = 3           // a log-likelihood ratio

		// After a turn of wholeTurn radians a sonar hears something else, whose range misfits by about
		// byTurn.
		slightTurn, wholeTurn, byTurn = 0.1, 0.4, 1
	)

	turned := math.Abs(c.turn - c.markTurn)
	if math.Abs(c.travel-c.markTravel)+turned/2 < spinWindow {
		return counted, 0
	}

	for i := range c.sonars {
		s := &c.sonars[i]
		change, sigma := s.ranges[0]-s.atMark, noise+noiseShare*s.atMark
		misfit := func(expected float64) float64 { return min(square((change-expected)/sigma)/2, maxEach+1) }
		if s.atMark > 0 && max(s.atMark, s.ranges[0]) < s.maxRange {
			limit := maxEach * spinWorth[s.source] * fuzzy.Crisp(s.steady && !c.alongside(i))
			moving := misfit((s.markTravel - s.travel) * s.forwards)
			turning := fuzzy.Rising(turned, slightTurn, wholeTurn)
			moving = (1-turning)*moving + turning*byTurn
			stood += geom.Clamp(moving-misfit(0), -maxEach, max(limit, turning*byTurn))
		}
		s.atMark, s.markTravel = s.ranges[0], s.travel
	}

	counted = geom.Pose{}.Roll(c.travel-c.markTravel, c.turn-c.markTurn)
	c.markTravel, c.markTurn = c.travel, c.turn
	return counted, stood
}

// alongside reports whether a sonar may be hearing a wall that the robot is driving along. Its range would
// then stay the same without any spin.
func (c *continuity) alongside(index int) bool {
	const halfCone, share = 0.25, 0.75 // rad, and of the wall's distance

	s := &c.sonars[index]
	aside := func(s *sonarHistory, side float64) float64 {
		return s.ranges[0] * min(1, side*math.Sin(s.angle)+halfCone*math.Abs(s.forwards))
	}
	for _, side := range [...]float64{-1, 1} {
		reach := aside(s, side)
		for i := range c.sonars {
			other := &c.sonars[i]
			beside := side*math.Sin(other.angle) > max(math.Abs(math.Sin(s.angle)), 0.5)
			if beside && reach > share*aside(other, side) && share*reach < aside(other, side) {
				return true
			}
		}
	}
	return false
}

// lean returns the side of its cone that a sonar's echo most likely came from: +1 for the left, -1 for the
// right, or 0. A flat wall echoes from the side of the next sonar that hears it more squarely.
func (c *continuity) lean(index int) (side float64) {
	const nearer, steepest, beside = 0.97, 0.5, 0.75 // shares of the range, and rad

	s := &c.sonars[index]
	shortest := nearer * s.ranges[0]
	for i := range c.sonars {
		other := &c.sonars[i]
		if other.ranges[0] < shortest && other.ranges[0] > steepest*s.ranges[0] {
			if turn := geom.Wrap(other.angle - s.angle); math.Abs(turn) < beside {
				shortest, side = other.ranges[0], math.Copysign(1, turn)
			}
		}
	}
	return side
}
