package localise

import (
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

// arbiter decides which of a search's poses become rivals, and whether the robot is lost.
type arbiter struct {
	*estimate
	search *search
}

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
func (a *arbiter) addNearRival(c candidate) {
	const minLead = -2

	s := a.search.bestSplit(a.m.Structure, c.pose)
	prior, shoved, possible := a.explain(a.search.origin.MoveTo(c.pose), &s)
	byFurniture := min(s.gain.furniture, maxByFurniture) * (1 - a.Leader().disorder*fuzzy.Crisp(!a.alarmed))
	fitsNothing := s.own.total >= poorBeams && s.own.share() < poorShare/2
	if !possible || prior+s.gain.walls+byFurniture < minLead || !s.own.clearOfWalls() || fitsNothing {
		return
	}

	leader, h := a.hypotheses[0], a.hypotheses.branch(a.now(c.pose))
	h.prior, h.compared = h.prior+prior, h.compared.plus(s.gain, 1)
	h.recent, h.judge, h.since = s.own.tempered(recentBeams), s.judge, s.since
	h.shoved = h.shoved || shoved
	h.confirmed, h.unbroken = leader.confirmed && !shoved, leader.unbroken && !shoved
	a.hypotheses = append(a.hypotheses, h)
}

// explain returns the prior of the likeliest way for the robot to be at an offset from the leader. It also
// reports whether that way is a shove that could have been a carry, and whether there is any way.
func (a *arbiter) explain(off geom.Pose, s *split) (prior float64, shoved, possible bool) {
	const (
		slack, yawSlack = 0.04, 0.03 // m and rad that a candidate may be out by
		withinDrift     = -4.5       // three standard deviations
		ample           = 8          // log-odds
	)

	drift := logGaussian(off, a.peakSigma+slack, a.peakYawSigma+yawSlack)
	shove, spun := logGaussian(off, shoveSigma, shoveYawSigma), couldSpin(off, a.driven)

	switch {
	case a.alarmed && a.jumped:
		return jumpPrior + shove*fuzzy.Crisp(!spun), !spun || !a.hasLidar, true
	case a.trustsOdometry() && s.gain.crossings >= 0 && (s.gain.walls < ample || drift < withinDrift):
		return 0, false, false // shut doors and added things make a pose a little way off fit better by chance
	case drift > withinDrift && (a.hasLidar || s.gain.crossings <= 0):
		return max(driftPrior+drift, spinPrior+withinDrift*fuzzy.Crisp(!spun)), false, true
	case spun && a.suspectsSlip():
		return jumpPrior, false, true
	case spun:
		return spinPrior, false, a.hasLidar || -s.gain.crossings >= minRefuting
	case s.gain.passes+s.gain.crossings > 0: // it needs more of the map to be gone than the leader does
		return 0, false, false
	case a.alarmed:
		return jumpPrior + shove, true, true
	default:
		return shovePrior + shove, !a.hypotheses[0].confirmed, true
	}
}

// logGaussian returns the logarithm of how likely an offset is, against none.
func logGaussian(off geom.Pose, sigma, yawSigma float64) float64 {
	return -(off.Dot(off.Point)/(sigma*sigma) + off.Yaw*off.Yaw/(yawSigma*yawSigma)) / 2
}

// rescore judges every hypothesis afresh by the beams of a global search. The candidates have been fitted to
// those beams, so a hypothesis takes the evidence of one that is at its pose, if that is better.
func (a *arbiter) rescore() {
	s := a.search
	for _, h := range a.hypotheses {
		then := h.Pose().Then(a.Pose().MoveTo(a.anchor))
		e := weighAll(a.m.Structure, s.beams, motionBetween(s.origin, then))
		for i, c := range s.candidates {
			// With no wall in sight, even a pose that is near is another account of the furniture.
			other := a.hasLidar && c.onWalls == 0 && c.outshines(h) && c.pose.Distance(then.Point) > fitSlack
			if !resemble(c.pose, then) || other {
				continue
			}
			if c.score() > e.score() {
				e = c.evidence
				if a.hasLidar && !h.confirmed {
					h.widen(geom.Pose{Point: c.pose.Sub(then.Point).Scale(0.5)})
				}
			}
			if i == 0 && s.winsClearly() {
				h.confirmed, h.jumped = h.confirmed || h.unbroken && a.hasLidar && c.agree >= completeAgree, false
			}
		}
		h.compared, h.recent = e.tempered(temperedBeams), e.tempered(recentBeams)
		h.prior = max(h.prior, carryPrior-jumpPrior*fuzzy.Crisp(!h.far))
		if a.alarmed && a.jumped && e.share() < poorShare/2 || h.jumped && !a.hasLidar && !e.clearOfWalls() {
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
func (a *arbiter) addFarRivals() (best *hypothesis) {
	s, leader := a.search, a.hypotheses[0]
	rival := func(c candidate) *hypothesis {
		return &hypothesis{
			prior: carryPrior, compared: c.tempered(temperedBeams), recent: c.tempered(recentBeams),
			since: leader.since, far: true, chancy: !a.hasLidar, byLidar: a.hasLidar,
		}
	}

	best, a.overflow = a.hypotheses[a.hypotheses.best()], a.overflow[:0]
	promising := len(s.candidates) > 0 && s.candidates[0].convincing()
	if promising && a.hasLidar && a.strained && s.candidates[0].outshines(leader) &&
		!resemble(a.now(s.candidates[0].pose), leader.Pose()) {
		leader.unbroken = false // the pose that was told has had to be mended, and still fits worse
	}
	if promising {
		top, margin := rival(s.candidates[0]), a.hypotheses.margin()
		a.hypotheses = slices.DeleteFunc(a.hypotheses, func(h *hypothesis) bool {
			return h != leader && h != best && !h.unbroken && h.lead(top) < -margin
		})
	}

	for _, c := range s.candidates {
		h := rival(c)
		switch lead := h.lead(best); {
		case !promising || lead < -a.hypotheses.margin() || c.contradicted() || a.hypotheses.holds(a.now(c.pose)):
		case best.outranks(h) && !c.rivalsUnbroken(best, lead, a.hasLidar):
		case len(a.hypotheses) == maxHypotheses:
			a.overflow = append(a.overflow, c.pose.Then(a.anchor.MoveTo(geom.Pose{})))
		default:
			h.Filter = leader.Filter
			h.moveTo(a.now(c.pose), newSigma, newYawSigma)
			a.hypotheses = append(a.hypotheses, h)
			best = a.hypotheses[a.hypotheses.best()]
		}
	}

	// The list of candidates must reach well below the best, or the true pose may have been left off it.
	covered := !s.truncated || promising && s.candidates[0].coarse > s.threshold+structure.CoarseMax
	complete := len(a.overflow) == 0 && covered && best.recent.agree >= completeAgree && best.recent.tenable()
	a.open = !complete && (!best.unbroken || len(a.overflow) > 0 || !best.recent.tenable())
	for _, h := range a.hypotheses {
		h.chancy = h.chancy && !complete
	}
	return best
}

// rivalsUnbroken reports whether a candidate is enough to cast doubt on a pose that unbroken odometry leads
// to. It must fit as if nothing had moved, and better than that pose does.
func (c *candidate) rivalsUnbroken(unbroken *hypothesis, lead float64, byLidar bool) bool {
	const nearlyAll = 0.92 // of the echoes; among clutter, many poses explain most

	return byLidar && c.outshines(unbroken) || c.dwarfs(unbroken) ||
		c.clearCut() && (byLidar || c.share() >= nearlyAll) &&
			lead >= (carryPrior+switchMargin)*fuzzy.Crisp(!unbroken.confirmed)
}

// outshines reports whether a candidate explains nearly every beam, and clearly more than a pose that nothing
// has borne out.
func (c *candidate) outshines(h *hypothesis) bool {
	const nearlyAll, clearly = 0.92, 0.15 // shares of the beams

	return !h.confirmed && c.convincing() && c.share() >= max(nearlyAll, h.recent.share()+clearly)
}

// dwarfs is like outshines for echoes, many of which fit by chance. The candidate must rest on walls, and the
// other pose must fit poorly.
func (c *candidate) dwarfs(h *hypothesis) bool {
	const most, onWalls, poor = 0.75, 25, 0.35 // a share, beams, and a share

	return !h.confirmed && h.recent.share() < poor && c.share() >= most && c.onWalls >= onWalls &&
		c.crossings < minRefuting
}

// decideLost is where a global search ends with the robot lost, or found again. It is lost if even its best
// hypothesis is untenable.
func (a *arbiter) decideLost(best *hypothesis) {
	usable := best.recent.tenable() && (best.unbroken || best.recent.share() >= poorShare)
	if a.lost {
		settled := !a.open && best.recent.agree >= completeAgree && a.hypotheses.beatenBy(best)
		usable = best.recent.convincing() && (!a.gaveUp || settled)
	}

	a.lost = !usable && !(a.vouched && a.driven < vouchedDistance)
	a.alarmed, a.escalate, a.gaveUp = false, false, a.gaveUp && a.lost
	if a.lost {
		a.gather = lostPause
	}
}

// settle is for when no wall can tell the hypotheses apart, as in a symmetric building. It drops the rivals
// if a small shove explains the leader, and the furniture favours it too: in a large building, a carry would
// hardly have ended so near to the twin of where the robot was. It reports whether it has dropped them.
func (a *arbiter) settle() bool {
	const largeFloor, byFurniture = 100, 2 // m², and log-odds

	leader, size := a.hypotheses[0], a.m.Clearance.Box().Size()
	doubtful := func(h *hypothesis) bool {
		return !h.far || h.lead(leader) > 0 || leader.compared.furniture-h.compared.furniture < byFurniture
	}
	if a.open || leader.far || !leader.confirmed && !leader.recent.convincing() || size.X*size.Y < largeFloor ||
		slices.ContainsFunc(a.hypotheses[1:], doubtful) {
		return false
	}
	a.hypotheses = a.hypotheses[:1]
	return true
}
