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

// prover decides whether the pose is good enough to claim an arrival.
type prover struct {
	*estimate
	watcher *watcher
	checker *checker

	provenAt int // the keyframe at which the latest proof began, or -1
}

// prove says whether the pose is borne out. It first has any search made that could still find a rival, so
// call it in each cycle until it gives an answer.
func (p *prover) prove() Proof {
	const fresh, someOnWalls, fewPasses = 6, 5, 0.2 // keyframes, beams, and a share of those that agree

	leader, now, fits := p.hypotheses[0], p.trail.keyframe, p.Fits()
	recent := leader.recent
	p.proving = true
	p.hypotheses = p.hypotheses.absorb()
	if now-p.provenAt > fresh && p.searching == notSearching || p.provenAt < 0 {
		p.provenAt = now
	}

	switch {
	case p.m.Structure == nil:
		return Proven
	case p.alarmed || p.lost || p.watcher.dropped() || p.searching != notSearching:
		return Pending
	case p.unexplained > 0 && p.checker.nearbyAt < p.provenAt:
		p.checker.beginNearby(slipSearch)
		return Pending
	case (p.open || !fits || recent.contradicted() || p.mayBeMistold()) && p.driven-p.globalAfter >= openPause:
		p.checker.beginGlobal()
		return Pending
	case p.Ambiguous():
		return Ambiguous
	case !recent.tenable(), !fits && !recent.convincing() &&
		(leader.jumped || recent.onWalls < someOnWalls && recent.passes > 1+recent.agree*fewPasses):
		return Contradicted
	case !fits && (recent.onWalls < someOnWalls || !recent.clearOfWalls()) && !p.blamesMap():
		return Unsupported
	default:
		return Proven
	}
}

// mayBeMistold reports whether the pose that was told fits too badly to be claimed with no search of the map.
// A wrong pose can fit a corner of walls by chance.
func (p *prover) mayBeMistold() bool {
	h := p.hypotheses[0]
	return !p.located && !h.recent.clearCut() && (p.strained || p.hasLidar && !h.confirmed)
}

// blamesMap reports whether a missing wall is the map's fault. It is if unbroken odometry has led a fair way
// to a pose that fits nearly all readings, or most of them and a corner of walls.
func (p *prover) blamesMap() bool {
	const most, nearlyAll = 0.6, 0.75

	h := p.hypotheses[0]
	return h.unbroken && !h.jumped && !p.strained && p.driven > earlyDistance &&
		(h.recent.share() >= most && h.recent.inCorner() || h.recent.share() >= nearlyAll)
}
