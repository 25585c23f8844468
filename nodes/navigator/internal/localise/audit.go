package localise

import (
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
)

// On sonar, a cloud of particles audits the leader's Kalman filter. The filter is the more precise while it
// matches the right things, so it gives the pose. But it is kept on a leash to the cloud, and whatever the
// cloud has had to pull it by counts as uncertainty: the two seldom go wrong in the same way.
const (
	// The filter may stray from the cloud's mode by leash metres, or by leashShare of the mode's standard
	// deviation, and by yawLeash radians. Beyond leapDistance or leapTurn, it leaps to the mode.
	leash, leashShare, yawLeash = 0.085, 0.6, 0.06
	leapDistance, leapTurn      = 0.35, 0.2

	// A mode is the particles within modeRadius metres, or more if the filter is unsure.
	modeRadius = 0.45

	tailRadius = 0.3 // m

	// A pull is forgotten over pullLength metres of driving, and a leap over leapLength.
	pullLength, leapLength = 8.0, 25.0

	// In a corner of walls that bears the pose out, each update keeps only settledKept of a pull.
	settledKept = 0.8

	// Leaps that add up to maxLeaps metres may have led into a look-alike.
	maxLeaps = 1.5

	// The cloud is updated with each window of the test of wheel spin, or once it has stretchBeams beams.
	stretchBeams = 12

	// A patch counts for the cloud again once the sonar has moved auditSpacing metres.
	auditSpacing = 0.4
)

// auditor runs the audit. Its cloud is empty on lidar, and while the robot may be anywhere.
type auditor struct {
	*estimate
	cloud   cloud
	stretch stretch

	// These are the cloud's second moments about the leader's position and heading. The tail is the part from
	// the particles that are over tailRadius away.
	about, tail spread
	yawAbout    float64

	pulled, leaps float64 // m
	leaptAt       float64 // where the last leap was, or 0
	cover         cover

	// A leap before shovedUntil follows a leap of the ranges. The robot may have been carried to a
	// look-alike.
	shovedUntil float64

	// The ranges have shown the wheels to spin, at a place before spunUntil.
	spunUntil float64
}

func (a *auditor) audits() bool { return len(a.cloud.particles) > 0 }

func (a *auditor) stopAudit() { a.cloud.particles = a.cloud.particles[:0] }

func (a *auditor) startAudit(f *Filter) {
	a.cloud.scatter(f)
	a.stretch = stretch{beams: a.stretch.beams[:0]}
	a.measureCloud(f.Pose())
}

// audit updates the cloud if that is due, and keeps the leader within it. It reports whether the leader
// was pulled, and whether it leapt.
func (a *auditor) audit(ranges *continuity) (pulled, leapt bool) {
	const suspicious, likelyLeap = 2, 0.5 // a log-likelihood ratio, and a truth

	s := &a.stretch
	s.window, s.stood = ranges.checkSpin()
	due := s.window != (geom.Pose{}) || s.leapt > 0 || len(s.beams) >= stretchBeams ||
		a.proving && len(s.beams) > 0
	if a.open || a.alarmed {
		a.stopAudit()
	}
	if !a.audits() || !due {
		return false, false
	}

	a.cloud.update(a.m.Structure, s)
	a.pulled, a.leaps = a.pulled*max(0, 1-s.distance/pullLength), a.leaps*max(0, 1-s.distance/leapLength)
	if a.settled() {
		a.pulled *= settledKept
	}
	if s.leapt > likelyLeap {
		a.shovedUntil = a.driven + suspectDistance
	}
	if s.stood > suspicious {
		a.suspectUntil = a.driven + suspectDistance
	}
	if s.stood > 2*suspicious {
		a.spunUntil = a.suspectUntil
	}
	*s = stretch{beams: s.beams[:0]}

	before := a.Pose()
	pulled, leapt = a.pull(a.Leader())
	if leapt {
		a.leapFrom(before)
	}
	a.measureCloud(a.Pose())
	return pulled, leapt
}

// settled reports whether the filter and the cloud agree closely, and walls of two directions bear them out.
// The readings that a leap was fitted to cannot do that, so the robot must have driven on since the last.
func (a *auditor) settled() bool {
	const closely, afterLeap = 0.09, 3.0 // m

	e := &a.hypotheses[0].recent
	return a.about.major() < closely*closely && e.inCorner() && e.crossings < minRefuting/2 &&
		(a.leaptAt == 0 || a.driven > a.leaptAt+afterLeap)
}

// auditedPose returns where a pose of the present was at the cloud's last update.
func (a *auditor) auditedPose(now geom.Pose) geom.Pose {
	return now.Then(a.stretch.move.MoveTo(geom.Pose{}))
}

func (a *auditor) measureCloud(leader geom.Pose) {
	pose := a.auditedPose(leader)
	all := &a.cloud.all
	a.about = all.spread
	a.about.add(all.at.Sub(pose.Point), 1)
	core := a.cloud.clusterAt(pose.Point, tailRadius)
	core.spread.add(core.at.Sub(pose.Point), 1)
	a.tail = a.about.minus(core.spread.scale(core.weight))
	a.yawAbout = 2 * (1 - min(1, all.facing.Dot(pose.Heading())))
}

// pull brings a filter within its leash of the cloud's mode.
func (a *auditor) pull(f *Filter) (pulled, leapt bool) {
	const maxEach, maxPulled = 0.45, 1.0 // m

	before := f.Pose()
	mode := a.cloud.modeFrom(before.Point, max(modeRadius, 2*f.Sigma()))
	if mode.weight == 0 {
		return false, false
	}
	off := geom.Pose{Point: mode.at.Sub(before.Point), Yaw: geom.Wrap(mode.facing.Angle() - before.Yaw)}
	slack := max(leash, leashShare*math.Sqrt(mode.spread.major()))
	share := 1 - min(slack/off.Length(), yawLeash/math.Abs(off.Yaw))
	leapt = off.Length() > max(leapDistance, 2*slack) || math.Abs(off.Yaw) > leapTurn
	switch {
	case leapt:
		share = 1
	case share <= 0:
		return false, false
	}

	target := [...]float64{
		x: mode.at.X, y: mode.at.Y, yaw: f.state[yaw] + off.Yaw,
		distanceScale: mode.distanceScale, turnScale: mode.turnScale, yawDrift: mode.yawDrift,
	}
	for i, value := range target {
		f.state[i] += share * (value - f.state[i])
	}
	f.widen(geom.Pose{Point: off.Scale(share / 2)})
	f.widen(geom.Pose{Yaw: off.Yaw * share / 2})
	a.pulled = min(a.pulled+min(share*off.Length(), maxEach), maxPulled)
	return true, leapt
}

// leapFrom judges the leader afresh after it has leapt from a pose.
func (a *auditor) leapFrom(before geom.Pose) {
	const (
		keptKeyframes = 10
		expected      = 1.5 // standard deviations; a leap within the doubt that there was breaks no odometry
	)

	h := a.hypotheses[0]
	h.moveTo(h.Pose(), newSigma/2, newYawSigma)
	a.reframe(before, h.Pose(), a.trail.keyframe-keptKeyframes)
	h.recent = weighAll(a.m.Structure, a.trail.beams, motionBetween(before, before)).tempered(recentBeams)

	a.leaptAt = a.driven
	a.leaps += max(0, before.Distance(h.Pose().Point)-expected*math.Sqrt(a.about.major()))
	if a.leaps > maxLeaps || a.driven < a.shovedUntil {
		h.unbroken, h.confirmed, a.leaps = false, false, 0
		a.openUp()
	}
}

// seedCloud gives the cloud some particles at a pose that a slip search has found, by how much better that
// pose explains the latest beams (sensor resetting). The cloud's own particles seldom jump to the right spot.
func (a *auditor) seedCloud(found *search, c candidate) {
	const (
		prior, inDisorder, ifSuspect              = -6, -6, 3 // log-odds
		tempering, minShare, clearShare, fewBeams = 0.7, 0.65, 0.85, 6
		minChance, maxChance                      = 0.002, 0.45 // the cloud's own evidence must give it the lead
	)

	s, off := found.bestSplit(a.m.Structure, c.pose), found.origin.MoveTo(c.pose)
	// A wrong pose makes the furniture seem moved, so the candidate's own fit can speak for the order too.
	inPlace := max(a.cloud.order.share(),
		fuzzy.Rising(s.own.share(), minShare, clearShare)*fuzzy.Rising(s.own.total, fewBeams, 2*fewBeams))
	if !a.audits() || s.own.share() < minShare || !s.own.clearOfWalls() || s.gain.passes > 1 ||
		-s.gain.crossings < minRefuting*(1-inPlace) {
		return
	}

	byFurniture := s.gain.furniture * inPlace
	if !a.suspectsSlip() {
		byFurniture = min(byFurniture, maxByFurniture)
	}
	odds := math.Exp(prior + inDisorder*(1-inPlace) + ifSuspect*fuzzy.Crisp(a.wary()) +
		logGaussian(off, shoveSigma, shoveYawSigma) + tempering*(s.gain.walls+byFurniture))
	if chance := odds / (1 + odds); chance > minChance {
		a.cloud.seed(a.auditedPose(a.now(c.pose)), min(chance, maxChance))
		a.measureCloud(a.Pose())
	}
}

// cloudConfirms reports whether the cloud has foreseen far more echoes than it would by chance.
func (a *auditor) cloudConfirms() bool {
	const minBeams = 25

	h, o := a.hypotheses[0], &a.cloud.order
	return a.audits() && o.possible >= minBeams && o.share() >= orderlyShare &&
		h.unbroken && h.recent.clearOfWalls() && !a.strained
}

// spread returns the second moments of the true position about a filter's.
func (a *auditor) spread(f *Filter) spread {
	const (
		// The cloud is never much tighter than coarse metres, so a spread counts fully only from wide.
		coarse, wide = 0.08, 0.22

		slightPull, perPull = 0.05, 0.27 // m, and the standard deviation that a metre of pull adds
	)

	own := a.cover.widen(f.spread())
	if !a.audits() {
		return own
	}
	counts := fuzzy.Rising(math.Sqrt(a.about.major()), coarse, wide)
	for _, s := range [...]spread{a.about.scale(counts), a.tail} {
		if s.major() > own.major() {
			own = s
		}
	}
	pull := perPull * max(0, a.pulled-slightPull)
	return spread{own.xx + pull*pull, own.yy + pull*pull, own.xy}
}
