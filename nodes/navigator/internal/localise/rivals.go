package localise

import (
	"cmp"
	"math"
	"slices"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/structure"
)

// The priors of the hypotheses are log-odds against the pose that unbroken odometry leads to.
const (
	driftPrior = -3 // the filter has locked on to the wrong thing, within what it was unsure by
	spinPrior  = -5 // the wheels have counted a way that the robot did not go
	shovePrior = -9 // the robot has been pushed, and no reading jumped
	jumpPrior  = -3 // the robot has been pushed or its wheels have spun, and the readings showed it
	carryPrior = -6 // the robot is somewhere else altogether
)

const (
	// On sonar, the leader must pass through minRefuting more patches of wall than a rival, for that to be a
	// sign of a slip.
	minRefuting = 2

	// A shove has these standard deviations, in metres and radians.
	shoveSigma, shoveYawSigma = 0.55, 0.35

	// A global search settles where the robot may be only if completeAgree beams agree with its best pose.
	completeAgree = 35

	// The beams of a global search share their errors, so they count as no more than temperedBeams.
	temperedBeams = 60

	// A pose that a user gives to a robot in doubt is believed for vouchedDistance metres, whatever is
	// sensed.
	vouchedDistance = 5.0
)

func (b *Belief) finishSearch() {
	const muchBetter = 0.15 // a share of the beams

	kind := b.searching
	b.searching = notSearching
	bestFirst := func(p, q candidate) int { return cmp.Compare(q.score(), p.score()) }
	slices.SortStableFunc(b.search.candidates, bestFirst)

	if kind == globalSearch {
		b.rescore()
		b.decideLost(b.addFarRivals())
		b.located = !b.Ambiguous() && !b.lost && (b.located || b.search.hasNoLikeRoom(b.m.Structure))
		return
	}
	for _, c := range b.search.candidates {
		switch {
		case kind == slipSearch && !b.hasLidar:
			b.seedCloud(c)
		case kind == slipSearch && b.trustsOdometry() && resemble(c.pose, b.search.origin) &&
			c.share() < b.hypotheses[0].recent.share()+muchBetter: // scan matching reaches that far by itself
		case len(b.hypotheses) < maxHypotheses && !b.hypotheses[1:].holds(b.now(c.pose)):
			b.addNearRival(c)
		}
	}
	if kind == nearbySearch {
		best := b.hypotheses[b.hypotheses.best()]
		b.escalate = b.open || best.shoved || best.recent.contradicted() ||
			b.jumped && best.recent.share() < goodShare
		b.alarmed = b.escalate
	}
}

// now returns where a pose that a search has found is by now.
func (b *Belief) now(found geom.Pose) geom.Pose { return found.Then(b.anchor.MoveTo(b.Pose())) }

// split is the case for a jump to another pose, at the keyframe that suits it best (a CUSUM test).
type split struct {
	since     int
	own, gain evidence // of the beams since; the gain is over the leader
	judge     judge
}

func (s *search) bestSplit(m *structure.Map, pose geom.Pose) (best split) {
	var forLeader judge
	var own, gain evidence
	by := motionBetween(s.origin, pose)
	for i := range s.beams {
		moved := by.beam(s.beams[i])
		e := best.judge.weigh(m, &moved)
		own, gain = own.plus(e, 1), gain.plus(e, 1).plus(forLeader.weigh(m, &s.beams[i]), -1)
		whole := i+1 == len(s.beams) || s.beams[i+1].keyframe != s.beams[i].keyframe
		if whole && gain.score() > best.gain.score() {
			best.since, best.own, best.gain = s.beams[i].keyframe, own, gain
		}
	}
	return best
}

// addNearRival adds a candidate that explains the latest beams better than the leader does.
func (b *Belief) addNearRival(c candidate) {
	const minLead = -2

	s := b.search.bestSplit(b.m.Structure, c.pose)
	prior, shoved, possible := b.explain(b.search.origin.MoveTo(c.pose), &s)
	byFurniture := min(s.gain.furniture, maxByFurniture) * (1 - b.Leader().disorder*fuzzy.Crisp(!b.alarmed))
	fitsNothing := s.own.total >= poorBeams && s.own.share() < poorShare/2
	if !possible || prior+s.gain.walls+byFurniture < minLead || !s.own.clearOfWalls() || fitsNothing {
		return
	}

	leader, h := b.hypotheses[0], b.hypotheses.branch(b.now(c.pose))
	h.prior, h.compared = h.prior+prior, h.compared.plus(s.gain, 1)
	h.recent, h.judge, h.since = s.own.tempered(recentBeams), s.judge, s.since
	h.shoved = h.shoved || shoved
	h.confirmed, h.unbroken = leader.confirmed && !shoved, leader.unbroken && !shoved
	b.hypotheses = append(b.hypotheses, h)
}

// explain returns the prior of the likeliest way for the robot to be at an offset from the leader. It also
// reports whether that way is a shove that could have been a carry, and whether there is any way.
func (b *Belief) explain(off geom.Pose, s *split) (prior float64, shoved, possible bool) {
	const (
		slack, yawSlack = 0.04, 0.03 // m and rad that a candidate may be out by
		withinDrift     = -4.5       // three standard deviations
		ample           = 8          // log-odds
	)

	drift := logGaussian(off, b.peakSigma+slack, b.peakYawSigma+yawSlack)
	shove, spun := logGaussian(off, shoveSigma, shoveYawSigma), couldSpin(off, b.driven)

	switch {
	case b.alarmed && b.jumped:
		return jumpPrior + shove*fuzzy.Crisp(!spun), !spun || !b.hasLidar, true
	case b.trustsOdometry() && s.gain.crossings >= 0 && (s.gain.walls < ample || drift < withinDrift):
		return 0, false, false // shut doors and added things make a pose a little way off fit better by chance
	case drift > withinDrift && (b.hasLidar || s.gain.crossings <= 0):
		return max(driftPrior+drift, spinPrior+withinDrift*fuzzy.Crisp(!spun)), false, true
	case spun && b.suspectsSlip():
		return jumpPrior, false, true
	case spun:
		return spinPrior, false, b.hasLidar || -s.gain.crossings >= minRefuting
	case s.gain.passes+s.gain.crossings > 0: // it needs more of the map to be gone than the leader does
		return 0, false, false
	case b.alarmed:
		return jumpPrior + shove, true, true
	default:
		return shovePrior + shove, !b.hypotheses[0].confirmed, true
	}
}

// logGaussian returns the logarithm of how likely an offset is, against none.
func logGaussian(off geom.Pose, sigma, yawSigma float64) float64 {
	return -(off.Dot(off.Point)/(sigma*sigma) + off.Yaw*off.Yaw/(yawSigma*yawSigma)) / 2
}

// rescore judges every hypothesis afresh by the beams of a global search. The candidates have been fitted to
// those beams, so a hypothesis takes the evidence of one that is at its pose, if that is better.
func (b *Belief) rescore() {
	s := &b.search
	for _, h := range b.hypotheses {
		then := h.Pose().Then(b.Pose().MoveTo(b.anchor))
		e := weighAll(b.m.Structure, s.beams, motionBetween(s.origin, then))
		for i, c := range s.candidates {
			if !resemble(c.pose, then) {
				continue
			}
			if c.score() > e.score() {
				e = c.evidence
				if b.hasLidar && !h.confirmed {
					h.widen(geom.Pose{Point: c.pose.Sub(then.Point).Scale(0.5)})
				}
			}
			if i == 0 && s.winsClearly() {
				h.confirmed, h.jumped = h.confirmed || h.unbroken && b.hasLidar && c.agree >= completeAgree, false
			}
		}
		h.compared, h.recent = e.tempered(temperedBeams), e.tempered(recentBeams)
		h.prior = max(h.prior, carryPrior-jumpPrior*fuzzy.Crisp(!h.far))
		if b.alarmed && b.jumped && e.share() < poorShare/2 || h.jumped && !b.hasLidar && !e.clearOfWalls() {
			h.unbroken = false
		}
	}
}

// hasNoLikeRoom reports whether the walls fit the search's origin clearly better than any pose elsewhere that
// has about the same heading. A user may mistake the room, but hardly the way that the robot faces too.
func (s *search) hasNoLikeRoom(m *structure.Map) bool {
	const minAgree, clearly, elsewhere, askew = 20, 2.5, 1.5, 0.6 // beams, log-odds, m and rad

	own := weighAll(m, s.beams, motionBetween(s.origin, s.origin))
	return own.agree >= minAgree && !slices.ContainsFunc(s.candidates, func(c candidate) bool {
		off := s.origin.MoveTo(c.pose)
		return off.Length() > elsewhere && math.Abs(off.Yaw) < askew && c.walls > own.walls-clearly &&
			c.score() > own.score()/2
	})
}

// winsClearly reports whether the best candidate scores more than any that is elsewhere, and is tenable.
func (s *search) winsClearly() bool {
	best := s.candidates[0]
	elsewhere := func(c candidate) bool { return c.pose.Distance(best.pose.Point) > 1 }
	next := slices.IndexFunc(s.candidates, elsewhere)
	return best.tenable() && (next < 0 || s.candidates[next].score() < 0.8*best.score())
}

// addFarRivals adds the candidates of a global search that fit about as well as the best hypothesis, and
// returns the best. It leaves the belief open unless the robot must have one of the hypotheses.
func (b *Belief) addFarRivals() (best *hypothesis) {
	s, leader := &b.search, b.hypotheses[0]
	rival := func(c candidate) *hypothesis {
		return &hypothesis{
			prior: carryPrior, compared: c.tempered(temperedBeams), recent: c.tempered(recentBeams),
			since: leader.since, far: true, chancy: !b.hasLidar, byLidar: b.hasLidar,
		}
	}

	best, b.overflow = b.hypotheses[b.hypotheses.best()], b.overflow[:0]
	promising := len(s.candidates) > 0 && s.candidates[0].convincing()
	if promising {
		top, margin := rival(s.candidates[0]), b.hypotheses.margin()
		b.hypotheses = slices.DeleteFunc(b.hypotheses, func(h *hypothesis) bool {
			return h != leader && h != best && !h.unbroken && h.lead(top) < -margin
		})
	}

	for _, c := range s.candidates {
		h := rival(c)
		switch lead := h.lead(best); {
		case !promising || lead < -b.hypotheses.margin() || c.contradicted() || b.hypotheses.holds(b.now(c.pose)):
		case best.outranks(h) && !c.rivalsUnbroken(best, lead, b.hasLidar):
		case len(b.hypotheses) == maxHypotheses:
			b.overflow = append(b.overflow, c.pose.Then(b.anchor.MoveTo(geom.Pose{})))
		default:
			h.Filter = leader.Filter
			h.moveTo(b.now(c.pose), newSigma, newYawSigma)
			b.hypotheses = append(b.hypotheses, h)
			best = b.hypotheses[b.hypotheses.best()]
		}
	}

	// The list of candidates must reach well below the best, or the true pose may have been left off it.
	covered := !s.truncated || promising && s.candidates[0].coarse > s.threshold+structure.CoarseMax
	complete := len(b.overflow) == 0 && covered && best.recent.agree >= completeAgree && best.recent.tenable()
	b.open = !complete && (!best.unbroken || len(b.overflow) > 0 || !best.recent.tenable())
	for _, h := range b.hypotheses {
		h.chancy = h.chancy && !complete
	}
	return best
}

// rivalsUnbroken reports whether a candidate is enough to cast doubt on a pose that unbroken odometry leads
// to. It must fit as if nothing had moved, and better than that pose does.
func (c *candidate) rivalsUnbroken(unbroken *hypothesis, lead float64, byLidar bool) bool {
	const nearlyAll = 0.92 // of the echoes; among clutter, many poses explain most

	return c.clearCut() && (byLidar || c.share() >= nearlyAll) &&
		lead >= (carryPrior+switchMargin)*fuzzy.Crisp(!unbroken.confirmed)
}

// decideLost is where a global search ends with the robot lost, or found again. It is lost if even its best
// hypothesis is untenable.
func (b *Belief) decideLost(best *hypothesis) {
	usable := best.recent.tenable() && (best.unbroken || best.recent.share() >= poorShare)
	if b.lost {
		settled := !b.open && best.recent.agree >= completeAgree && b.hypotheses.beatenBy(best)
		usable = best.recent.convincing() && (!b.gaveUp || settled)
	}

	b.lost = !usable && !(b.vouched && b.driven < vouchedDistance)
	b.alarmed, b.escalate, b.gaveUp = false, false, b.gaveUp && b.lost
	if b.lost {
		b.gather = lostPause
	}
}
