package localise

// Proof is the answer to whether the pose is good enough to claim an arrival.
type Proof int

// The answers.
const (
	Pending      Proof = iota // a search is under way
	Proven                    // the readings bear out the pose, and no other
	Ambiguous                 // the robot may be elsewhere
	Unsupported               // too few readings fit the map to bear the pose out, and no other pose fits
	Contradicted              // the readings go against the pose, and no other fits
)

// Prove says whether the pose is borne out. It first has any search made that could still find a rival, so
// call it in each cycle until it gives an answer.
func (b *Belief) Prove() Proof {
	const fresh, someOnWalls, fewPasses = 6, 5, 0.2 // keyframes, beams, and a share of those that agree

	leader, now, fits := b.hypotheses[0], b.trail.keyframe, b.Fits()
	recent := leader.recent
	b.proving = true
	b.hypotheses = b.hypotheses.absorb()
	if now-b.provenAt > fresh && b.searching == notSearching || b.provenAt < 0 {
		b.provenAt = now
	}

	switch {
	case b.m.Structure == nil:
		return Proven
	case b.alarmed || b.lost || b.dropped() || b.searching != notSearching:
		return Pending
	case b.unexplained > 0 && b.nearbyAt < b.provenAt:
		b.beginNearby(slipSearch)
		return Pending
	case (b.open || !fits || recent.contradicted()) && b.driven-b.globalAfter >= openPause:
		b.beginGlobal()
		return Pending
	case b.Ambiguous():
		return Ambiguous
	case !recent.tenable(), !fits && !recent.convincing() &&
		(leader.jumped || recent.onWalls < someOnWalls && recent.passes > 1+recent.agree*fewPasses):
		return Contradicted
	case !fits && (recent.onWalls < someOnWalls || !recent.clearOfWalls()) && !b.blamesMap():
		return Unsupported
	default:
		return Proven
	}
}

// blamesMap reports whether a missing wall is the map's fault. It is if unbroken odometry has led a fair way
// to a pose that fits nearly all readings, or most of them and a corner of walls.
func (b *Belief) blamesMap() bool {
	const most, nearlyAll = 0.6, 0.75

	h := b.hypotheses[0]
	return h.unbroken && !h.jumped && !b.strained && b.driven > earlyDistance &&
		(h.recent.share() >= most && h.recent.inCorner() || h.recent.share() >= nearlyAll)
}

// Fits reports whether the readings have borne out the leader, or have next to nothing against it.
func (b *Belief) Fits() bool {
	const fewBeams = 4

	h := b.hypotheses[0]
	e := &h.recent
	return h.confirmed || !h.jumped && e.total-e.agree+e.passes+e.crossings < fewBeams
}

// Steady reports whether the pose is good enough to learn the map by.
func (b *Belief) Steady() bool {
	const maxSigma, maxYawSigma = 0.05, 0.03

	h := b.hypotheses[0]
	return h.confirmed && !b.Ambiguous() && !b.alarmed && !b.lost && !b.falling() &&
		b.Sigma() < maxSigma && h.YawSigma() < maxYawSigma && h.recent.clearOfWalls()
}
