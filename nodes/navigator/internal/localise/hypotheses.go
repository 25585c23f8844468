package localise

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
)

const (
	maxHypotheses = 8

	// A rival takes the lead once it is ahead by switchMargin. It is dropped once it is behind by dropMargin,
	// and by marginGrowth times the square root of the beams that were compared.
	switchMargin, dropMargin, marginGrowth = 2, 8, 0.15

	// One of many poses that fit a few echoes must be ahead by byChance more.
	byChance = 8

	// maxByFurniture is the most that furniture counts between two hypotheses. It may all have been moved, so
	// it never settles a question alone.
	maxByFurniture = 3

	// recentBeams is about how many of the latest beams the recent evidence is of.
	recentBeams = 80

	// A new hypothesis has these standard deviations, in metres and radians.
	newSigma, newYawSigma = 0.12, 0.04
)

// hypothesis is one pose that the robot may have.
type hypothesis struct {
	Filter
	mixture mixture // on sonar, the filter is the likeliest mode of this
	judge   judge

	prior    float64
	compared evidence // since there has been a rival
	recent   evidence
	since    int // the first keyframe that the hypothesis accounts for

	confirmed bool // readings have borne it out since it was told, or since they last jumped
	jumped    bool // the readings have jumped, and have not borne it out since
	unbroken  bool // odometry leads to it, with no jump, from a pose that was told or proved
	byLidar   bool // it was found by a lidar, whose beams seldom fit by chance
	chancy    bool // it is one of many that fit a few echoes
	far       bool // a search of the whole map found it
	shoved    bool // it supposes a jump that wheel spin does not explain
}

// change applies a change to the filter, and to each component of the mixture.
func (h *hypothesis) change(apply func(*Filter)) {
	apply(&h.Filter)
	for _, c := range h.mixture.components {
		apply(&c.Filter)
	}
	if len(h.mixture.components) > 0 {
		apply(&h.mixture.byWalls)
	}
}

func (h *hypothesis) predict(counted geom.Pose) { h.change(func(f *Filter) { f.predict(counted) }) }

func (h *hypothesis) slip(distance, turn float64) {
	h.change(func(f *Filter) { f.slip(distance, turn) })
}

func (h *hypothesis) widen(by geom.Pose) { h.change(func(f *Filter) { f.widen(by) }) }

func (h *hypothesis) moveTo(pose geom.Pose, sigma, yawSigma float64) {
	h.Filter.moveTo(pose, sigma, yawSigma)
	h.mixture.clear()
}

// observe adds a beam that the hypothesis has placed, and returns what it says. A beam that is not novel can
// only show a new patch of wall to be missing.
func (h *hypothesis) observe(m *Map, b *beam, novel bool) evidence {
	e := h.judge.weigh(m.Structure, b)
	if !novel && e.crossings == 0 {
		return evidence{}
	}
	h.compared = h.compared.plus(e, 1)
	h.recent = e.plus(h.recent, 1-max(e.total, e.crossings)/recentBeams)
	return e
}

// outranks reports whether unbroken odometry keeps a hypothesis ahead of a look-alike elsewhere, however well
// that fits. It does until walls contradict it, or it explains next to nothing and the other nearly all.
func (h *hypothesis) outranks(other *hypothesis) bool {
	const nextToNothing, ample = 0.3, 45 // a share, and beams

	hopeless := !h.confirmed && other.byLidar && h.recent.share() < nextToNothing && other.recent.clearCut() &&
		other.recent.agree >= ample
	return h.unbroken && other.far && !h.recent.contradicted() && !hopeless
}

// lead returns the log-odds of a hypothesis against another.
func (h *hypothesis) lead(other *hypothesis) float64 {
	byFurniture := h.compared.furniture - other.compared.furniture
	ahead, behind := h, other
	if byFurniture < 0 {
		ahead, behind = other, h
	}
	nearer := behind.far && !ahead.far && ahead.recent.convincing()
	if !nearer && (behind.unbroken && behind.confirmed || !ahead.recent.clearCut()) {
		byFurniture = geom.Clamp(byFurniture, -maxByFurniture, maxByFurniture)
	}
	return h.prior - other.prior + h.compared.walls - other.compared.walls + byFurniture
}

// hypotheses is the poses that the robot may have, with the leader first.
type hypotheses []*hypothesis

// margin returns how far behind the leader a rival is dropped.
func (all hypotheses) margin() float64 {
	return dropMargin + marginGrowth*math.Sqrt(all[0].compared.total)
}

// best returns the index of the hypothesis that should lead.
func (all hypotheses) best() (best int) {
	for i, h := range all {
		switch {
		case all[best].outranks(h):
		case h.outranks(all[best]),
			h.lead(all[best]) > switchMargin+byChance*fuzzy.Crisp(h.chancy && !all[best].far):
			best = i
		}
	}
	return best
}

// prune drops the rivals that are far behind the leader, and those that have come to the pose of an earlier
// one.
func (all hypotheses) prune() hypotheses {
	const samePlace, sameYaw = 0.12, 0.06 // m and rad

	leader, margin := all[0], all.margin()
	kept := all[:1]
	for _, h := range all[1:] {
		lead := h.lead(leader)
		if lead > 0 && leader.outranks(h) {
			h.compared.walls -= lead // so that a few metres of wall can still refute it
		}
		merged := slices.ContainsFunc(kept, func(k *hypothesis) bool {
			return k.Pose().Distance(h.Pose().Point) < samePlace &&
				math.Abs(geom.Wrap(k.state[yaw]-h.state[yaw])) < sameYaw
		})
		if !merged && (lead > -margin || h.outranks(leader)) {
			kept = append(kept, h)
		}
	}
	return kept
}

// holds reports whether some hypothesis has about a pose.
func (all hypotheses) holds(pose geom.Pose) bool {
	return slices.ContainsFunc(all, func(h *hypothesis) bool { return resemble(h.Pose(), pose) })
}

// branch returns a copy of the leader at another pose.
func (all hypotheses) branch(pose geom.Pose) *hypothesis {
	leader := all[0]
	h := &hypothesis{
		Filter: leader.Filter, prior: leader.prior, compared: leader.compared, since: leader.since,
		far: leader.far, shoved: leader.shoved, jumped: leader.jumped,
	}
	h.moveTo(pose, newSigma, newYawSigma)
	return h
}

// beatenBy reports whether one hypothesis is far ahead of all the others.
func (all hypotheses) beatenBy(best *hypothesis) bool {
	near := func(h *hypothesis) bool { return h != best && h.lead(best) > -all.margin() }
	return !slices.ContainsFunc(all, near)
}

// absorb has the leader take in the rivals that are so near that no wall could refute them. The pose becomes
// as uncertain as they differ.
func (all hypotheses) absorb() hypotheses {
	const near = 0.45 // m

	leader := all[0]
	return slices.DeleteFunc(all, func(h *hypothesis) bool {
		off := geom.Pose{Point: h.Pose().Sub(leader.Pose().Point)}
		off.Yaw = geom.Wrap(h.state[yaw] - leader.state[yaw])
		if h == leader || off.Length() > near || math.Abs(off.Yaw) > sameHeading {
			return false
		}
		leader.widen(geom.Pose{Point: off.Scale(0.5), Yaw: off.Yaw / 2})
		return true
	})
}
