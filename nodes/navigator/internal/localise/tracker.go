package localise

import (
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
)

const (
	// The pose has leapt if a cycle's soundings move it by leapDistance metres or leapTurn radians.
	leapDistance, leapTurn = 0.35, 0.2

	// Leaps that add up to maxLeaps metres may have led into a look-alike. One is forgotten over leapLength
	// metres of driving.
	maxLeaps, leapLength = 1.5, 25.0

	// The furniture is trusted to check a pose by if orderlyShare of it, or more, is where the map has it.
	orderlyShare = 0.6

	// soundingsPerCycle is the most soundings that a cycle takes in.
	soundingsPerCycle = 6
)

// tracker tracks the hypotheses on sonar.
type tracker struct {
	*estimate
	sounder    sounder
	associator associator
	corrects   bool // the latest echo may move the pose

	spinning bool    // the ranges have shown the wheels to spin, in the last window
	leaping  float64 // the truth that the sonars' ranges have leapt in this cycle
	leaps    float64 // m
	leaptAt  float64 // where that was last brought up to date

	// These are where a mistake was last allowed for, and how many patches of wall had been passed through.
	brokeAt   float64
	crossings int

	// A leap before shovedUntil follows a leap of the ranges. The robot may have been carried to a
	// look-alike.
	shovedUntil float64
}

func (t *tracker) tracks() bool { return len(t.hypotheses[0].mixture.components) > 0 }

// track takes in the soundings that are due. It reports whether the leader leapt.
func (t *tracker) track(ranges *continuity) (leapt bool) {
	const suspicious, likelyLeap = 2, 0.5 // a log-likelihood ratio, and a truth

	window, stood := ranges.checkSpin()
	if t.hasLidar || len(t.sounder.sonars) == 0 {
		return false
	}
	if t.leaping > likelyLeap {
		t.shovedUntil = t.driven + suspectDistance
	}
	t.spinning = stood > suspicious || t.spinning && window == (geom.Pose{})
	if stood > suspicious {
		t.suspectUntil = t.driven + suspectDistance
	}

	var buffer [soundingsPerCycle]sounding
	due := t.sounder.appendDue(buffer[:0])
	if !t.corrects {
		due = nil
	}
	before, sigma := t.Pose(), math.Sqrt(t.spread().major())
	for i, h := range t.hypotheses {
		mix, most := &h.mixture, rivalComponents
		if len(mix.components) == 0 {
			mix.start(&h.Filter)
		}
		if i == 0 {
			most = maxComponents
			t.allowForBreak(h)
		}
		if window != (geom.Pose{}) {
			mix.allowForSpin(window, stood)
		}
		mix.reduce(most)
		for k := range due {
			t.associator.update(&t.m, mix, &due[k])
			mix.reduce(most)
			if i == 0 {
				mix.upholdCover(&due[k])
				t.associator.clutter.observe(mix, &due[k])
			}
		}
		mix.follow(&h.Filter)
	}

	off := before.MoveTo(t.Pose())
	leapt = off.Length() > leapDistance || math.Abs(off.Yaw) > leapTurn
	if leapt {
		t.leapFrom(before, sigma)
	}
	return leapt
}

// allowForBreak allows that the robot has been shoved, or that every component has gone wrong. Only an
// echo from behind a wall is a sign of that. One that comes early may be from anything.
func (t *tracker) allowForBreak(h *hypothesis) {
	const (
		ifLeapt, pushSigma, pushYawSigma = 0.05, 0.45, 0.17 // a chance, m and rad

		// A mistake has a chance of mistaken, at most once in spacing metres.
		mistaken, spacing, mistakeSigma, mistakeYawSigma = 1e-4, 1.0, 0.35, 0.06
	)

	if chance := ifLeapt * t.leaping * t.leaping * t.leaping; chance > negligible {
		h.mixture.allowFor(h.Pose(), pushSigma, pushYawSigma, chance)
	}
	if crossings := h.mixture.components[0].crossed.count; crossings != t.crossings &&
		t.driven > t.brokeAt+spacing {
		t.brokeAt, t.crossings = t.driven, crossings
		sigma, yawSigma := math.Hypot(h.Sigma(), mistakeSigma), math.Hypot(h.YawSigma(), mistakeYawSigma)
		h.mixture.allowFor(h.Pose(), sigma, yawSigma, mistaken)
	}
}

// leapFrom judges the leader afresh after it has leapt from a pose.
func (t *tracker) leapFrom(before geom.Pose, sigma float64) {
	const (
		keptKeyframes = 10
		expected      = 1.5 // standard deviations; a leap within the doubt that there was breaks no odometry
	)

	h := t.hypotheses[0]
	t.reframe(before, h.Pose(), t.trail.keyframe-keptKeyframes)
	h.recent = weighAll(t.m.Structure, t.trail.beams, motionBetween(before, before)).tempered(recentBeams)

	t.leaps, t.leaptAt = t.leaps*math.Exp((t.leaptAt-t.driven)/leapLength), t.driven
	t.leaps += max(0, before.Distance(h.Pose().Point)-expected*sigma)
	if t.leaps > maxLeaps || t.driven < t.shovedUntil {
		h.unbroken, h.confirmed, t.leaps = false, false, 0
		t.openUp()
	}
}

// seed gives the mixture a component at a pose that a slip search has found, by how much better that pose
// explains the latest beams (sensor resetting).
func (t *tracker) seed(found *search, c candidate) {
	const (
		prior, inDisorder, ifSuspect              = -6, -6, 3 // log-odds
		tempering, minShare, clearShare, fewBeams = 0.7, 0.65, 0.85, 6
		minChance, maxChance                      = 0.002, 0.45

		believed = 0.1 // of the chance; the mixture's own evidence must give it the lead
	)

	s, off := found.bestSplit(t.m.Structure, c.pose), found.origin.MoveTo(c.pose)
	// A wrong pose makes the furniture seem moved, so the candidate's own fit can speak for the order too.
	inPlace := max(t.hypotheses[0].mixture.inPlace(),
		fuzzy.Rising(s.own.share(), minShare, clearShare)*fuzzy.Rising(s.own.total, fewBeams, 2*fewBeams))
	refuting := max(minRefuting*(1-inPlace), fuzzy.Crisp(!t.suspectsSlip()))
	if !t.tracks() || s.own.share() < minShare || !s.own.clearOfWalls() || s.gain.passes > 1 ||
		-s.gain.crossings < refuting {
		return
	}

	byFurniture := s.gain.furniture * inPlace
	if !t.suspectsSlip() {
		byFurniture = min(byFurniture, maxByFurniture)
	}
	odds := math.Exp(prior + inDisorder*(1-inPlace) + ifSuspect*fuzzy.Crisp(t.wary()) +
		logGaussian(off, shoveSigma, shoveYawSigma) + tempering*(s.gain.walls+byFurniture))
	if chance := odds / (1 + odds); chance > minChance {
		mix, pose := &t.hypotheses[0].mixture, t.now(c.pose)
		if missing := believed*min(chance, maxChance) - mix.weightNear(pose.Point); missing > 0 {
			mix.allowFor(pose, newSigma, newYawSigma, missing)
		}
	}
}

// furnitureConfirms reports whether far more of the furniture is in place than would seem so at a wrong pose.
func (t *tracker) furnitureConfirms() bool {
	const surely = 0.9

	h := t.hypotheses[0]
	return t.tracks() && 1-h.mixture.components[0].order[0] > surely && h.mixture.inPlace() >= orderlyShare &&
		h.unbroken && h.recent.clearOfWalls() && !t.strained
}

// spread returns the second moments of the true position about the leader's.
func (t *tracker) spread() spread {
	const caution = 1.15 // soundings share more of their errors than the mixture allows for

	h := t.hypotheses[0]
	if !t.tracks() {
		return h.spread()
	}
	about, _ := h.mixture.about(h.Pose())
	return spread{caution * about.xx, caution * about.yy, caution * about.xy}
}
