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

// watcher watches the leader for signs that it is wrong.
type watcher struct {
	*estimate
	recorder *recorder
	tracker  *tracker

	continuity continuity
	scans      scanContinuity

	cycle         agreement // this cycle's readings
	latest, usual agreement // moving averages
	fitsNothing   bool      // no more of a lidar's beams agree than would at any pose
	leapt         bool      // the sonars' ranges have leapt in this cycle

	reckoned     Filter  // the leader as it was a little way back, with only odometry since
	reckonedFrom float64 // where that was
	watchedTo    float64 // where the last cycle was
}

// reset forgets all that was seen from the last pose.
func (w *watcher) reset() {
	w.continuity.sonars = w.continuity.sonars[:0]
	*w = watcher{estimate: w.estimate, recorder: w.recorder, tracker: w.tracker, continuity: w.continuity}
	w.startWatching(false)
}

func (w *watcher) predict(counted geom.Pose) {
	w.continuity.predict(counted)
	w.scans.predict(counted)
	w.reckoned.noiseScale = w.Leader().noiseScale
	w.reckoned.predict(counted)
}

// startWatching starts afresh with a leader that was told, or has taken over.
func (w *watcher) startWatching(takenOver bool) {
	w.latest, w.usual = agreement{}, agreement{}
	w.reckon()
	if takenOver && w.driven < earlyDistance {
		w.strained, w.hypotheses[0].confirmed = true, false
	}
}

// reckon starts dead reckoning afresh from the leader.
func (w *watcher) reckon() { w.reckoned, w.reckonedFrom = w.hypotheses[0].Filter, w.driven }

// watch ends a cycle of readings.
func (w *watcher) watch() {
	kept := 1 - min(1, (w.driven-w.watchedTo)/peakLength)
	w.peakSigma = max(kept*w.peakSigma, w.Leader().Sigma())
	w.peakYawSigma, w.watchedTo = max(kept*w.peakYawSigma, w.Leader().YawSigma()), w.driven

	w.watchDrag()
	w.watchAgreement()
	w.confirm()
}

// watchDrag compares the leader with where odometry alone puts it. Readings can drag a filter a long way, a
// little at a time. If that happens to a pose that has just been told, or to a robot that stands, then the
// robot may be in a look-alike.
func (w *watcher) watchDrag() {
	const (
		slack, yawSlack = 0.12, 0.06 // m and rad
		suspicious      = 0.55       // of what counts as dragged
		stretch         = 2.0        // m between fresh starts
	)

	h, r := w.hypotheses[0], &w.reckoned
	off, towards := r.Pose().MoveTo(h.Pose()), h.Pose().Sub(r.Pose().Point).Unit()
	since, early := w.driven-w.reckonedFrom, w.driven < earlyDistance

	strain := math.Abs(off.Yaw) / (yawSlack + 3*r.YawSigma())
	if spun := off.X < 0 && -off.X < since && math.Abs(off.Y) < slack-off.X/2; !spun {
		strain = max(strain, off.Length()/(slack+3*r.SigmaAlong(towards)))
	}
	if strain > suspicious && early {
		w.strained, h.confirmed = true, false
	}
	if strain > 1 && (early || w.recorder.resting > 0) && h.unbroken && !w.alarmed {
		h.unbroken, h.confirmed, h.prior = false, false, h.prior+jumpPrior
		w.openUp()
	}
	if strain > 1 || since > stretch || w.recorder.resting == msgs.Cycle && !early {
		w.reckon()
	}
}

// watchAgreement raises the alarm if the readings have jumped, or if walls contradict the leader.
func (w *watcher) watchAgreement() {
	if w.cycle.total > 0 {
		w.latest.blend(w.cycle, w.cycle.total/(w.cycle.total+latestReadings))
	}
	w.leapt, w.tracker.leaping = w.continuity.jumped(w.fall() > suddenDrop/2)
	if w.tracker.leaping > faintLeap || w.scans.stirred {
		w.suspectUntil = w.driven + suspectDistance
	}

	switch {
	case w.lost || w.alarmed && w.searching != globalSearch:
	case w.dropped():
		w.alarm(true, w.trail.keyframe+1)
	case !w.alarmed && w.hypotheses[0].recent.contradicted() && w.unexplained >= minUnexplained:
		w.alarm(false, w.misfitBegan())
	}

	if w.cycle.total > 0 {
		w.usual.blend(w.cycle, usualWeight)
	}
	w.cycle, w.scans.leapt, w.scans.stirred = agreement{}, false, false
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
func (w *watcher) dropped() bool {
	const minReadings, fewReadings = 4, 15 // in a cycle; the share of a few readings varies more

	if !w.hasLidar {
		return w.leapt
	}
	return w.scans.leapt || min(w.latest.total, w.usual.total) >= minReadings && !w.scans.turnedAway() &&
		w.fall() > suddenDrop*(1+fewReadings/w.latest.total)
}

// alarm halts the robot, and has the beams from a keyframe on searched for.
func (w *watcher) alarm(jumped bool, since int) {
	w.alarmed, w.jumped, w.escalate, w.searching, w.usual = true, jumped, false, notSearching, agreement{}
	w.trail.keepSince(since)
	w.recorder.nextKeyframe()
	w.gather = 2 * msgs.Cycle
	if !jumped {
		return
	}

	for _, h := range w.hypotheses {
		h.recent, h.judge, h.confirmed, h.jumped = evidence{}, judge{}, false, true
	}
	w.suspectUntil = w.driven + suspectDistance
	if !w.hasLidar {
		w.gather = keyframePause + 3*msgs.Cycle // each sonar must be heard a few times
	}
}

// misfitBegan returns the keyframe since which the beams have gone most against the leader.
func (w *watcher) misfitBegan() (keyframe int) {
	const neutral = 0.4 // the score of a beam that says nothing of when

	w.trail.keepSince(0)
	var j judge
	sum, worst := 0.0, math.Inf(1)
	for i := range w.trail.beams {
		e := j.weigh(w.m.Structure, &w.trail.beams[i])
		sum += e.score() - neutral*e.total
		if sum < worst {
			worst, keyframe = sum, w.trail.beams[i].keyframe
		}
	}
	return keyframe
}

// confirm notes whether the readings bear out the leader, and how much of the furniture seems to have moved.
func (w *watcher) confirm() {
	const (
		minAgree, priorBeams = 25, 6
		byChance             = 0.12 // the share of a lidar's beams that agree at any pose

		// These are shares of the beams off walls that agree with furniture.
		orderly, disorderly, hopeless = 0.8, 0.45, 0.3
	)

	h := w.hypotheses[0]
	e := &h.recent
	fitsNothing := w.hasLidar && e.total >= poorBeams && e.share() < byChance
	inCorner := e.inCorner() && e.clearOfWalls() && !(w.strained && w.driven < strainedDistance)
	byChanceAlone := !w.hasLidar && e.total >= poorBeams && e.share() < poorShare
	h.confirmed = (h.confirmed && e.tenable() && !fitsNothing || inCorner) && !byChanceAlone ||
		e.agree >= minAgree && e.clearCut() || w.tracker.furnitureConfirms()
	h.jumped, w.fitsNothing = h.jumped && !h.confirmed, fitsNothing

	inPlace := (e.agree - e.passes - e.onWalls + priorBeams) / (e.total - e.onWalls + priorBeams)
	disorder := fuzzy.Falling(inPlace, disorderly, orderly)
	for _, h := range w.hypotheses {
		h.disorder, h.ignoresFurniture = disorder, fitsNothing || inPlace < hopeless && w.trustsOdometry()
	}
}

// couldSpin reports whether wheel spin explains an offset from the leader. Spin leaves the robot behind where
// it is thought to be, on about the same heading.
func couldSpin(off geom.Pose, driven float64) bool {
	const aside, askew, slant = 0.25, 0.1, 0.25 // m, rad, and m to the side for each metre behind

	return math.Abs(off.Yaw) < askew && off.X < aside && math.Abs(off.Y) < aside-slant*min(off.X, 0) &&
		-off.X < driven+aside
}
