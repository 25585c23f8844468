package localise

import (
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// The readings have jumped if the share that agree falls by suddenDrop.
	suddenDrop = 0.3

	// The latest agreement is of about latestReadings. One cycle has usualWeight in the usual agreement.
	latestReadings, usualWeight = 14, 0.1

	// After the readings have shown a slip, another pose is readily believed for suspectDistance metres.
	// A truth of faintLeap that a sonar's ranges have leapt is enough for that.
	suspectDistance, faintLeap = 4.0, 0.2

	// Until the robot has driven earlyDistance metres, a pose that needs mending was more likely told
	// wrongly. A corner of walls then does not bear it out, until the robot has driven strainedDistance
	// metres.
	earlyDistance, strainedDistance = 3.0, 15.0

	// The largest uncertainty that the leader has had is forgotten over peakLength metres.
	peakLength = 15.0
)

// watcher is the state of watching the leader for signs that it is wrong.
type watcher struct {
	cycle, ignored agreement // this cycle's readings, for the leader and for its rivals
	latest, usual  agreement // moving averages
	fitsNothing    bool      // no more of a lidar's beams agree than would at any pose
	leapt          bool      // the sonars' ranges have leapt in this cycle

	reckoned     Filter  // the leader as it was a little way back, with only odometry since
	reckonedFrom float64 // where that was
	strained     bool    // the pose that was told has had to be mended
	suspectUntil float64 // where the last slip ceases to be fresh

	// A filter that was this unsure, in metres and radians, may have locked on to the wrong thing.
	peakSigma, peakYawSigma float64
	watchedTo               float64 // where the last cycle was
}

// startWatching starts afresh with a leader that was told, or has taken over.
func (b *Belief) startWatching(takenOver bool) {
	b.latest, b.usual = agreement{}, agreement{}
	b.reckon()
	if takenOver && b.driven < earlyDistance {
		b.strained, b.hypotheses[0].confirmed = true, false
	}
}

// reckon starts dead reckoning afresh from the leader.
func (b *Belief) reckon() { b.reckoned, b.reckonedFrom = b.hypotheses[0].Filter, b.driven }

// watch ends a cycle of readings.
func (b *Belief) watch() {
	kept := 1 - min(1, (b.driven-b.watchedTo)/peakLength)
	b.peakSigma = max(kept*b.peakSigma, b.Leader().Sigma())
	b.peakYawSigma, b.watchedTo = max(kept*b.peakYawSigma, b.Leader().YawSigma()), b.driven

	b.watchDrag()
	b.watchAgreement()
	b.confirm()
}

// watchDrag compares the leader with where odometry alone puts it. Readings can drag a filter a long way, a
// little at a time. If that happens to a pose that has just been told, or to a robot that stands, then the
// robot may be in a look-alike.
func (b *Belief) watchDrag() {
	const (
		slack, yawSlack = 0.12, 0.06 // m and rad
		suspicious      = 0.55       // of what counts as dragged
		stretch         = 2.0        // m between fresh starts
	)

	h, r := b.hypotheses[0], &b.reckoned
	off, towards := r.Pose().MoveTo(h.Pose()), h.Pose().Sub(r.Pose().Point).Unit()
	since, early := b.driven-b.reckonedFrom, b.driven < earlyDistance

	strain := math.Abs(off.Yaw) / (yawSlack + 3*r.YawSigma())
	if spun := off.X < 0 && -off.X < since && math.Abs(off.Y) < slack-off.X/2; !spun {
		strain = max(strain, off.Length()/(slack+3*r.SigmaAlong(towards)))
	}
	if strain > suspicious && early {
		b.strained, h.confirmed = true, false
	}
	if strain > 1 && (early || b.resting > 0) && h.unbroken && !b.alarmed {
		h.unbroken, h.confirmed, h.prior = false, false, h.prior+jumpPrior
		b.openUp()
	}
	if strain > 1 || since > stretch || b.resting == msgs.Cycle && !early {
		b.reckon()
	}
}

// watchAgreement raises the alarm if the readings have jumped, or if walls contradict the leader.
func (b *Belief) watchAgreement() {
	if b.cycle.total > 0 {
		b.latest.blend(b.cycle, b.cycle.total/(b.cycle.total+latestReadings))
	}
	b.leapt, b.stretch.leapt = b.continuity.jumped(b.fall() > suddenDrop/2)
	if b.stretch.leapt > faintLeap || b.scans.stirred {
		b.suspectUntil = b.driven + suspectDistance
	}

	switch {
	case b.lost || b.alarmed && b.searching != globalSearch:
	case b.dropped():
		b.alarm(true, b.trail.keyframe+1)
	case !b.alarmed && b.hypotheses[0].recent.contradicted() && b.unexplained >= minUnexplained:
		b.alarm(false, b.misfitBegan())
	}

	if b.cycle.total > 0 {
		b.usual.blend(b.cycle, usualWeight)
	}
	b.cycle, b.scans.leapt, b.scans.stirred = agreement{}, false, false
}

func (a *agreement) blend(with agreement, weight float64) {
	a.agree += weight * (with.agree - a.agree)
	a.total += weight * (with.total - a.total)
}

// fall returns how far the share of readings that agree has fallen below the usual. It is NaN at first.
func (w *watcher) fall() float64 { return w.usual.agree/w.usual.total - w.latest.agree/w.latest.total }

// falling reports whether agreement has begun to drop. The next cycle may then raise the alarm.
func (w *watcher) falling() bool { return w.fall() > suddenDrop }

// dropped reports whether the readings have jumped. On lidar, they then leap or far fewer agree than usual.
// On sonar that happens by chance, so the ranges themselves must leap.
func (b *Belief) dropped() bool {
	const minReadings, fewReadings = 4, 15 // in a cycle; the share of a few readings varies more

	if !b.hasLidar {
		return b.leapt
	}
	return b.scans.leapt || min(b.latest.total, b.usual.total) >= minReadings && !b.scans.turnedAway() &&
		b.fall() > suddenDrop*(1+fewReadings/b.latest.total)
}

// alarm halts the robot, and has the beams from a keyframe on searched for.
func (b *Belief) alarm(jumped bool, since int) {
	b.alarmed, b.jumped, b.escalate, b.searching, b.usual = true, jumped, false, notSearching, agreement{}
	b.trail.keepSince(since)
	b.nextKeyframe()
	b.gather = 2 * msgs.Cycle
	if !jumped {
		return
	}

	for _, h := range b.hypotheses {
		h.recent, h.judge, h.confirmed, h.jumped = evidence{}, judge{}, false, true
	}
	b.suspectUntil, b.cloud.order = b.driven+suspectDistance, order{}
	if !b.hasLidar {
		b.gather = keyframePause + 3*msgs.Cycle // each sonar must be heard a few times
	}
}

// misfitBegan returns the keyframe since which the beams have gone most against the leader.
func (b *Belief) misfitBegan() (keyframe int) {
	const neutral = 0.4 // the score of a beam that says nothing of when

	b.trail.keepSince(0)
	var j judge
	sum, worst := 0.0, math.Inf(1)
	for i := range b.trail.beams {
		e := j.weigh(b.m.Structure, &b.trail.beams[i])
		sum += e.score() - neutral*e.total
		if sum < worst {
			worst, keyframe = sum, b.trail.beams[i].keyframe
		}
	}
	return keyframe
}

// confirm notes whether the readings bear out the leader, and how much of the furniture seems to have moved.
func (b *Belief) confirm() {
	const (
		minAgree, priorBeams = 25, 6
		byChance             = 0.12 // the share of a lidar's beams that agree at any pose

		// These are shares of the beams off walls that agree with furniture.
		orderly, disorderly, hopeless = 0.8, 0.45, 0.3
	)

	h := b.hypotheses[0]
	e := &h.recent
	fitsNothing := b.hasLidar && e.total >= poorBeams && e.share() < byChance
	inCorner := e.inCorner() && e.clearOfWalls() && !(b.strained && b.driven < strainedDistance)
	h.confirmed = h.confirmed && e.tenable() && !fitsNothing || e.agree >= minAgree && e.clearCut() ||
		inCorner ||
		b.cloudConfirms()
	h.jumped, b.fitsNothing = h.jumped && !h.confirmed, fitsNothing

	inPlace := (e.agree - e.passes - e.onWalls + priorBeams) / (e.total - e.onWalls + priorBeams)
	disorder := fuzzy.Falling(inPlace, disorderly, orderly)
	for _, h := range b.hypotheses {
		h.disorder, h.ignoresFurniture = disorder, fitsNothing || inPlace < hopeless && b.trustsOdometry()
		if !b.hasLidar {
			heard := h.echoes.disorder()
			h.disorder, h.ignoresFurniture = max(disorder, heard), heard == 1
		}
	}
}

// suspectsSlip reports whether the readings have shown a slip within the last suspectDistance metres.
func (b *Belief) suspectsSlip() bool { return b.driven < b.suspectUntil }

// wary reports whether a slip must be ruled out: there has been a sign of one, or an arrival is to be
// claimed.
func (b *Belief) wary() bool { return b.proving || b.suspectsSlip() }

// trustsOdometry reports whether there has been no sign of a jump, a spin or a skid.
func (b *Belief) trustsOdometry() bool {
	return !b.alarmed && !b.suspectsSlip() && !b.Leader().skids()
}

// mayHaveSlipped reports whether a slip search could find a rival. Among furniture, echoes fit many poses by
// chance. So on sonar it takes a reason.
func (b *Belief) mayHaveSlipped() bool {
	return b.hasLidar || b.suspectsSlip() || b.hypotheses[0].recent.crossings >= 1 ||
		b.cloud.order.share() > orderlyShare && b.hypotheses[0].confirmed
}

// couldSpin reports whether wheel spin explains an offset from the leader. Spin leaves the robot behind where
// it is thought to be, on about the same heading.
func couldSpin(off geom.Pose, driven float64) bool {
	const aside, askew, slant = 0.25, 0.1, 0.25 // m, rad, and m to the side for each metre behind

	return math.Abs(off.Yaw) < askew && off.X < aside && math.Abs(off.Y) < aside-slant*min(off.X, 0) &&
		-off.X < driven+aside
}
