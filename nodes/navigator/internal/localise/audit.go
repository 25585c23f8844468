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

// auditor is the state of the audit. The cloud is empty on lidar, and while the robot may be anywhere.
type auditor struct {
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
// leapt.
func (b *Belief) audit() (leapt bool) {
	const suspicious, likelyLeap = 2, 0.5 // a log-likelihood ratio, and a truth

	s := &b.stretch
	s.window, s.stood = b.continuity.checkSpin()
	due := s.window != (geom.Pose{}) || s.leapt > 0 || len(s.beams) >= stretchBeams ||
		b.proving && len(s.beams) > 0
	if b.open || b.alarmed {
		b.stopAudit()
	}
	if !b.audits() || !due {
		return false
	}

	b.cloud.update(b.m.Structure, s)
	b.pulled, b.leaps = b.pulled*max(0, 1-s.distance/pullLength), b.leaps*max(0, 1-s.distance/leapLength)
	if b.settled() {
		b.pulled *= settledKept
	}
	if s.leapt > likelyLeap {
		b.shovedUntil = b.driven + suspectDistance
	}
	if s.stood > suspicious {
		b.suspectUntil = b.driven + suspectDistance
	}
	if s.stood > 2*suspicious {
		b.spunUntil = b.suspectUntil
	}
	*s = stretch{beams: s.beams[:0]}

	before := b.Pose()
	pulled, leapt := b.pull(b.Leader())
	if leapt {
		b.leapFrom(before)
	}
	if pulled {
		b.reckon()
	}
	b.measureCloud(b.Pose())
	return leapt
}

// settled reports whether the filter and the cloud agree closely, and walls of two directions bear them out.
// The readings that a leap was fitted to cannot do that, so the robot must have driven on since the last.
func (b *Belief) settled() bool {
	const closely, afterLeap = 0.09, 3.0 // m

	e := &b.hypotheses[0].recent
	return b.about.major() < closely*closely && e.inCorner() && e.crossings < minRefuting/2 &&
		(b.leaptAt == 0 || b.driven > b.leaptAt+afterLeap)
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
func (b *Belief) leapFrom(before geom.Pose) {
	const (
		keptKeyframes = 10
		expected      = 1.5 // standard deviations; a leap within the doubt that there was breaks no odometry
	)

	h := b.hypotheses[0]
	h.moveTo(h.Pose(), newSigma/2, newYawSigma)
	b.reframe(before, h.Pose(), b.trail.keyframe-keptKeyframes)
	h.recent = weighAll(b.m.Structure, b.trail.beams, motionBetween(before, before)).tempered(recentBeams)

	b.leaptAt = b.driven
	b.leaps += max(0, before.Distance(h.Pose().Point)-expected*math.Sqrt(b.about.major()))
	if b.leaps > maxLeaps || b.driven < b.shovedUntil {
		h.unbroken, h.confirmed, b.leaps = false, false, 0
		b.openUp()
	}
}

// seedCloud gives the cloud some particles at a pose that a slip search has found, by how much better that
// pose explains the latest beams (sensor resetting). The cloud's own particles seldom jump to the right spot.
func (b *Belief) seedCloud(c candidate) {
	const (
		prior, inDisorder, ifSuspect              = -6, -6, 3 // log-odds
		tempering, minShare, clearShare, fewBeams = 0.7, 0.65, 0.85, 6
		minChance, maxChance                      = 0.002, 0.45 // the cloud's own evidence must give it the lead
	)

	s, off := b.search.bestSplit(b.m.Structure, c.pose), b.search.origin.MoveTo(c.pose)
	// A wrong pose makes the furniture seem moved, so the candidate's own fit can speak for the order too.
	inPlace := max(b.cloud.order.share(),
		fuzzy.Rising(s.own.share(), minShare, clearShare)*fuzzy.Rising(s.own.total, fewBeams, 2*fewBeams))
	if !b.audits() || s.own.share() < minShare || !s.own.clearOfWalls() || s.gain.passes > 1 ||
		-s.gain.crossings < minRefuting*(1-inPlace) {
		return
	}

	byFurniture := s.gain.furniture * inPlace
	if !b.suspectsSlip() {
		byFurniture = min(byFurniture, maxByFurniture)
	}
	odds := math.Exp(prior + inDisorder*(1-inPlace) + ifSuspect*fuzzy.Crisp(b.wary()) +
		logGaussian(off, shoveSigma, shoveYawSigma) + tempering*(s.gain.walls+byFurniture))
	if chance := odds / (1 + odds); chance > minChance {
		b.cloud.seed(b.auditedPose(b.now(c.pose)), min(chance, maxChance))
		b.measureCloud(b.Pose())
	}
}

// cloudConfirms reports whether the cloud has foreseen far more echoes than it would by chance.
func (b *Belief) cloudConfirms() bool {
	const minBeams = 25

	h, o := b.hypotheses[0], &b.cloud.order
	return b.audits() && o.possible >= minBeams && o.share() >= orderlyShare &&
		h.unbroken && h.recent.clearOfWalls() && !b.strained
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

// Sigma returns the standard deviation of the position on the map along its worst axis, in metres.
func (b *Belief) Sigma() float64 { return math.Sqrt(b.spread(b.Leader()).major()) }

// SigmaAlong is like Sigma, along a unit vector.
func (b *Belief) SigmaAlong(u geom.Point) float64 { return math.Sqrt(b.spread(b.Leader()).along(u)) }

// WorstAxis returns the direction in which the position is least known.
func (b *Belief) WorstAxis() geom.Point { return b.spread(b.Leader()).worstAxis() }
