package localise

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
)

// estimate is what is believed of the pose. The parts of a Belief share it.
type estimate struct {
	m          Map
	hypotheses hypotheses
	trail      trail
	hasLidar   bool
	standing
}

// standing is how far the hypotheses can be trusted. It starts afresh when a pose is told. A place along the
// robot's way is given as what driven was there.
type standing struct {
	driven      float64 // m since the pose was told
	unexplained float64 // beams since the last search

	// open is set while the robot may be somewhere that no hypothesis has.
	open bool

	// overflow holds the poses that fit too, beyond those that are tracked. Each is where it puts the origin
	// of the leader's map frame.
	overflow []geom.Pose

	// located is set once a global search has found no other room like the leader's. A pose that was told may
	// else be in the wrong one of two like rooms.
	located, locating bool

	searching   searchKind
	anchor      geom.Pose // the search's origin, as the leader now places it
	globalAfter float64   // where the last global search began
	proving     bool      // Prove has been called in this cycle

	alarmed  bool          // the robot is halted until the searches are done
	jumped   bool          // the alarm was a jump of the readings
	vetting  bool          // the robot is halted for a search, since the pose it was told fits nothing
	escalate bool          // the nearby search has not settled the alarm
	gather   time.Duration // how much longer readings are gathered for the next search

	lost    bool
	gaveUp  bool // it is lost because nothing tells its hypotheses apart
	vouched bool // a user gave the pose to a robot in doubt

	strained     bool    // the pose that was told has had to be mended
	suspectUntil float64 // where the last slip ceases to be fresh

	// A filter that was this unsure, in metres and radians, may have locked on to the wrong thing.
	peakSigma, peakYawSigma float64
}

// Checking reports whether the robot must stand while the pose is checked.
func (s *standing) Checking() bool { return s.alarmed || s.vetting && s.searching == globalSearch }

// Lost reports whether the robot has no pose to drive by.
func (s *standing) Lost() bool { return s.lost }

// Located reports whether the robot is known not to be in a like room elsewhere. While it is not, calling
// this in each cycle has the map searched from time to time.
func (s *standing) Located() bool {
	s.locating = true
	return s.located
}

// GiveUp makes the robot lost, when nothing tells its hypotheses apart.
func (s *standing) GiveUp() { s.lost, s.gaveUp, s.gather = true, true, lostPause }

// Vouch has the pose believed for a few metres, even if walls contradict it. The map may be wrong there.
func (s *standing) Vouch() { s.vouched = true }

// suspectsSlip reports whether the readings have shown a slip within the last suspectDistance metres.
func (s *standing) suspectsSlip() bool { return s.driven < s.suspectUntil }

// wary reports whether a slip must be ruled out: there has been a sign of one, or an arrival is to be
// claimed.
func (s *standing) wary() bool { return s.proving || s.suspectsSlip() }

// openUp allows that the robot may be anywhere, and has the whole map searched at once.
func (s *standing) openUp() { s.open, s.located, s.globalAfter = true, false, math.Inf(-1) }

// Leader returns the filter of the likeliest hypothesis.
func (e *estimate) Leader() *Filter { return &e.hypotheses[0].Filter }

// Pose returns the likeliest pose.
func (e *estimate) Pose() geom.Pose { return e.Leader().Pose() }

// Rivals yields the poses of the other hypotheses.
func (e *estimate) Rivals(yield func(geom.Pose) bool) {
	for _, h := range e.hypotheses[1:] {
		if !yield(h.Pose()) {
			return
		}
	}
	for _, origin := range e.overflow {
		if !yield(origin.Then(e.Pose())) {
			return
		}
	}
}

// Ambiguous reports whether the robot may be somewhere other than about its likeliest pose.
func (e *estimate) Ambiguous() bool { return e.open || len(e.hypotheses) > 1 }

// Open reports whether the robot may be somewhere that is neither its likeliest pose nor a rival.
func (e *estimate) Open() bool { return e.open }

// Doubt makes the belief allow that the robot may be anywhere, until a search shows otherwise.
func (e *estimate) Doubt() { e.open, e.hypotheses[0].unbroken = e.m.Structure != nil, false }

// Fits reports whether the readings have borne out the leader, or have next to nothing against it.
func (e *estimate) Fits() bool {
	const fewBeams = 4

	h := e.hypotheses[0]
	r := &h.recent
	return h.confirmed || !h.jumped && r.total-r.agree+r.passes+r.crossings < fewBeams
}

// trustsOdometry reports whether there has been no sign of a jump, a spin or a skid.
func (e *estimate) trustsOdometry() bool {
	return !e.alarmed && !e.suspectsSlip() && !e.Leader().skids()
}

// now returns where a pose that a search has found is by now.
func (e *estimate) now(found geom.Pose) geom.Pose { return found.Then(e.anchor.MoveTo(e.Pose())) }

// reframe moves all that was placed by the leader, when that leaps from one pose to another. It drops the
// beams from before a keyframe.
func (e *estimate) reframe(from, to geom.Pose, since int) {
	for i, origin := range e.overflow {
		e.overflow[i] = origin.Then(from).Then(to.MoveTo(geom.Pose{}))
	}
	e.anchor = to.Then(from.MoveTo(e.anchor))
	e.trail.move(motionBetween(from, to), since)
}
