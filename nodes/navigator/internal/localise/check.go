package localise

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// This file decides when to search for other poses. There are three searches:
//
//	slipSearch    while driving, when some beams are unexplained: have the wheels spun, or has the filter
//	              drifted and locked on to the wrong thing?
//	nearbySearch  after an alarm, with the robot halted: has it been shoved?
//	globalSearch  after a shove or an alarm that is not settled, or while a pose that was told fits badly: has
//	              the robot been carried off, or started elsewhere?
//
// watch.go raises the alarms. A search only adds rivals, as rivals.go describes, and evidence then drops
// them. On sonar, a slip search adds particles to the cloud instead.
type searchKind int

const (
	notSearching searchKind = iota
	slipSearch
	nearbySearch
	globalSearch
)

const (
	// A fit is poor if less than poorShare of at least poorBeams agree. It is good from goodShare.
	poorShare, poorBeams, goodShare = 0.25, 40, 0.5

	// A robot does not set off from a pose at which less than vettedShare agree, before the map has been
	// searched.
	vettedShare = 0.18

	// A slip search needs minUnexplained beams since the last, and slipPause keyframes.
	minUnexplained, slipPause = 3, 6

	// Global searches are openPause metres of driving apart while the belief is open, and else poorPause.
	// Those that only locate the robot are locatePause apart.
	openPause, poorPause, locatePause = 1.0, 10.0, 3.0

	// urgentBudget is the steps of search in each cycle while the robot may be anywhere. It may be driving.
	urgentBudget = 50_000

	// lostPause is how long a lost robot waits between searches.
	lostPause = 5 * time.Second
)

// checker is the state of searching. A place along the robot's way is given as what driven was there.
type checker struct {
	driven      float64 // m since the pose was told
	unexplained float64 // beams since the last search

	search    search
	searching searchKind
	anchor    geom.Pose // the search's origin, as the leader now places it

	nearbyAt, provenAt         int     // the keyframes of the last slip or nearby search, and of the last Prove
	searchedAfter, globalAfter float64 // where the last search began, and the last global one
	proving                    bool    // Prove has been called in this cycle

	alarmed  bool          // the robot is halted until the searches are done
	jumped   bool          // the alarm was a jump of the readings
	vetting  bool          // the robot is halted for a search, since the pose it was told fits nothing
	escalate bool          // the nearby search has not settled the alarm
	gather   time.Duration // how much longer readings are gathered for the next search

	// overflow holds the poses that fit too, beyond those that are tracked. Each is where it puts the origin
	// of the leader's map frame.
	overflow []geom.Pose

	// located is set once a global search has found no other room like the leader's. A pose that was told may
	// else be in the wrong one of two like rooms.
	located, locating bool

	lost    bool
	gaveUp  bool // it is lost because nothing tells its hypotheses apart
	vouched bool // a user gave the pose to a robot in doubt
}

// Checking reports whether the robot must stand while the pose is checked.
func (c *checker) Checking() bool { return c.alarmed || c.vetting && c.searching == globalSearch }

// Lost reports whether the robot has no pose to drive by.
func (c *checker) Lost() bool { return c.lost }

// Located reports whether the robot is known not to be in a like room elsewhere. While it is not, calling
// this in each cycle has the map searched from time to time.
func (c *checker) Located() bool {
	c.locating = true
	return c.located
}

// Vouch has the pose believed for a few metres, even if walls contradict it. The map may be wrong there.
func (c *checker) Vouch() { c.vouched = true }

// GiveUp is for when no wall can tell the hypotheses apart, as in a symmetric building. It reports whether
// that leaves the robot lost. It does not if a small shove explains the leader, and the furniture favours it
// too: in a large building, a carry would hardly have ended so near to the twin of where the robot was.
func (b *Belief) GiveUp() (lost bool) {
	const largeFloor, byFurniture = 100, 2 // m², and log-odds

	leader, size := b.hypotheses[0], b.m.Clearance.Box().Size()
	doubtful := func(h *hypothesis) bool {
		return !h.far || h.lead(leader) > 0 || leader.compared.furniture-h.compared.furniture < byFurniture
	}
	if b.open || leader.far || !leader.confirmed && !leader.recent.convincing() || size.X*size.Y < largeFloor ||
		slices.ContainsFunc(b.hypotheses[1:], doubtful) {
		b.lost, b.gaveUp, b.gather = true, true, lostPause
	} else {
		b.hypotheses = b.hypotheses[:1]
	}
	return b.lost
}

// Check does a cycle's work of checking the pose. It reports whether another hypothesis has taken the lead.
func (b *Belief) Check(budget *int) (switched bool) {
	if b.m.Structure == nil {
		return false
	}
	b.watch()
	leapt := b.audit()
	b.watchCover()
	if b.searching == notSearching {
		b.chooseSearch()
	}
	urgent := b.open || b.proving || b.vetting || b.fitsNothing
	if b.searching == globalSearch && urgent {
		budget = new(urgentBudget)
	}
	if b.searching != notSearching && b.search.work(&b.m, budget) {
		b.finishSearch()
	}

	b.proving, b.locating = false, false
	b.advanceKeyframe()
	return b.elect() || leapt
}

// chooseSearch starts the search that is due, if one is.
func (b *Belief) chooseSearch() {
	leader, now, sinceGlobal := b.hypotheses[0], b.trail.keyframe, b.driven-b.globalAfter
	poor := b.hasLidar && !leader.confirmed && leader.recent.total >= poorBeams &&
		leader.recent.share() < poorShare

	switch {
	case b.gather > 0:
		b.gather -= msgs.Cycle
		if b.lost && b.gather == lostPause/2 && b.driven == b.searchedAfter {
			b.trail.keepSince(now) // the robot may have been carried again
		}
	case b.lost || b.escalate:
		b.beginGlobal()
	case b.alarmed:
		b.beginNearby(nearbySearch)
	case b.open && sinceGlobal >= openPause, poor && sinceGlobal >= poorPause:
		b.beginGlobal()
		b.vetting = poor && leader.recent.share() < vettedShare && b.driven < earlyDistance && !b.vouched
	case b.unexplained >= minUnexplained && now-b.nearbyAt >= slipPause && !b.falling() && b.mayHaveSlipped():
		b.beginNearby(slipSearch)
	case b.locating && !b.located && !b.Ambiguous() && sinceGlobal >= locatePause:
		b.beginGlobal()
	}
}

func (b *Belief) loadSearch(kind searchKind, beams int) *search {
	s := &b.search
	s.origin, s.beams, s.points = b.Pose(), b.trail.appendLatest(s.beams[:0], beams), s.points[:0]
	if kind == slipSearch {
		s.beams = slices.DeleteFunc(s.beams, func(b beam) bool { return b.stranger })
	}
	b.searching, b.searchedAfter, b.anchor, b.unexplained = kind, b.driven, s.origin, 0
	return s
}

func everyBeam(*beam) bool { return true }

// beginNearby starts a search round the leader for a pose that explains more.
func (b *Belief) beginNearby(kind searchKind) {
	const (
		maxBeams, latestBeams, latestEchoes = 150, 75, 50
		minGain                             = 5   // in the coarse field
		maxDriftTurn                        = 0.3 // rad
	)

	s, within := b.loadSearch(kind, maxBeams), nearbyScope
	latest := s.beams
	if !b.hasLidar {
		latest = latest[:min(len(latest), latestEchoes)]
	}
	if kind == slipSearch {
		within = slipScope
		within.turn = geom.Clamp(2*b.peakYawSigma, within.turn, maxDriftTurn)
		if !b.hasLidar && (b.wary() || b.hypotheses[0].recent.crossings >= minRefuting) {
			within = shoveScope
		}
		latest = latest[:min(len(latest), latestBeams)]
		s.addPoints(latest, maxPoints/2, func(b *beam) bool { return b.unexplained })
		s.addPoints(latest, maxPoints-len(s.points), func(b *beam) bool { return !b.unexplained })
	} else {
		s.addPoints(latest, maxPoints, everyBeam)
	}
	s.begin(&b.m, within, s.coarseAtOrigin(&b.m)+minGain)
	b.nearbyAt = b.trail.keyframe
}

func (b *Belief) beginGlobal() {
	const maxBeams, maxEchoes, minPerPoint = 140, 200, 2 // the last is in the coarse field

	beams := maxEchoes
	if b.hasLidar {
		beams = maxBeams
	}
	s := b.loadSearch(globalSearch, beams)
	s.addPoints(s.beams, maxPoints, everyBeam)
	s.begin(&b.m, globalScope, minPerPoint*len(s.points))
	b.globalAfter, b.vetting = b.driven, false
}

// openUp allows that the robot may be anywhere, and has the whole map searched at once.
func (b *Belief) openUp() { b.open, b.located, b.globalAfter = true, false, math.Inf(-1) }

// elect lets the best hypothesis lead, and drops the rivals that are far behind it.
func (b *Belief) elect() (switched bool) {
	all := b.hypotheses
	if best := all.best(); best != 0 {
		b.reframe(all[0].Pose(), all[best].Pose(), all[best].since)
		all[0], all[best] = all[best], all[0]
		if all[0].shoved && !b.open && !b.alarmed {
			b.openUp() // a shove cannot be told from being carried to a look-alike
		}
		all[0].shoved, switched = false, true
		b.stopAudit()
		b.startWatching(true)
	}

	b.hypotheses = all.prune()
	if leader := all[0]; !b.Ambiguous() && !b.alarmed && !b.lost {
		leader.prior, leader.compared, leader.unbroken, leader.far = 0, evidence{}, true, false
	}
	return switched
}

// reframe moves all that was placed by the leader, when that leaps from one pose to another. It drops the
// beams from before a keyframe.
func (b *Belief) reframe(from, to geom.Pose, since int) {
	for i, origin := range b.overflow {
		b.overflow[i] = origin.Then(from).Then(to.MoveTo(geom.Pose{}))
	}
	b.anchor = to.Then(from.MoveTo(b.anchor))
	b.trail.move(motionBetween(from, to), since)
}
