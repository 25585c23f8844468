package localise

import (
	"cmp"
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
// them. On sonar, a slip search adds components to the mixture instead.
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

// checker runs the searches.
type checker struct {
	*estimate
	watcher *watcher
	tracker *tracker
	arbiter *arbiter

	search        *search
	nearbyAt      int     // the keyframe of the last slip or nearby search
	searchedAfter float64 // where the last search began
}

// work does a cycle's searching.
func (c *checker) work(budget *int) {
	if c.searching == notSearching {
		c.chooseSearch()
	}
	urgent := c.open || c.proving || c.vetting || c.watcher.fitsNothing
	if c.searching == globalSearch && urgent {
		budget = new(urgentBudget)
	}
	if c.searching != notSearching && c.search.work(&c.m, budget) {
		c.finishSearch()
	}
	c.proving, c.locating = false, false
}

// chooseSearch starts the search that is due, if one is.
func (c *checker) chooseSearch() {
	leader, now, sinceGlobal := c.hypotheses[0], c.trail.keyframe, c.driven-c.globalAfter
	poor := !leader.confirmed && leader.recent.total >= poorBeams && leader.recent.share() < poorShare

	switch {
	case c.gather > 0:
		c.gather -= msgs.Cycle
		if c.lost && c.gather == lostPause/2 && c.driven == c.searchedAfter {
			c.trail.keepSince(now) // the robot may have been carried again
		}
	case c.lost || c.escalate:
		c.beginGlobal()
	case c.alarmed:
		c.beginNearby(nearbySearch)
	case c.open && sinceGlobal >= openPause, poor && sinceGlobal >= poorPause:
		c.beginGlobal()
		c.vetting = poor && c.hasLidar && leader.recent.share() < vettedShare &&
			c.driven < earlyDistance && !c.vouched
	case c.unexplained >= minUnexplained && now-c.nearbyAt >= slipPause && !c.watcher.falling() &&
		c.mayHaveSlipped():
		c.beginNearby(slipSearch)
	case c.locating && !c.located && !c.Ambiguous() && sinceGlobal >= locatePause:
		c.beginGlobal()
	}
}

func (c *checker) loadSearch(kind searchKind, beams int) *search {
	s := c.search
	s.origin, s.beams, s.points = c.Pose(), c.trail.appendLatest(s.beams[:0], beams), s.points[:0]
	// A shove along a corridor makes all that is seen through its doors seem to be unmapped.
	if kind == slipSearch && c.hypotheses[0].recent.share() >= goodShare {
		s.beams = slices.DeleteFunc(s.beams, func(b beam) bool { return b.stranger })
	}
	c.searching, c.searchedAfter, c.anchor, c.unexplained = kind, c.driven, s.origin, 0
	return s
}

func everyBeam(*beam) bool { return true }

// beginNearby starts a search round the leader for a pose that explains more.
func (c *checker) beginNearby(kind searchKind) {
	const (
		maxBeams, latestBeams, latestEchoes = 150, 75, 50
		minGain                             = 5   // in the coarse field
		maxDriftTurn                        = 0.3 // rad
	)

	s, within := c.loadSearch(kind, maxBeams), nearbyScope
	latest := s.beams
	if !c.hasLidar {
		latest = latest[:min(len(latest), latestEchoes)]
	}
	if kind == slipSearch {
		within = slipScope
		within.turn = geom.Clamp(2*c.peakYawSigma, within.turn, maxDriftTurn)
		if !c.hasLidar && (c.wary() || c.hypotheses[0].recent.crossings >= minRefuting) {
			within = shoveScope
		}
		latest = latest[:min(len(latest), latestBeams)]
		s.addPoints(latest, maxPoints/2, func(b *beam) bool { return b.unexplained })
		s.addPoints(latest, maxPoints-len(s.points), func(b *beam) bool { return !b.unexplained })
	} else {
		s.addPoints(latest, maxPoints, everyBeam)
	}
	s.begin(&c.m, within, s.coarseAtOrigin(&c.m)+minGain)
	c.nearbyAt = c.trail.keyframe
}

func (c *checker) beginGlobal() {
	const maxBeams, maxEchoes, minPerPoint = 140, 200, 2 // the last is in the coarse field

	beams := maxEchoes
	if c.hasLidar {
		beams = maxBeams
	}
	s := c.loadSearch(globalSearch, beams)
	s.addPoints(s.beams, maxPoints, everyBeam)
	s.begin(&c.m, globalScope, minPerPoint*len(s.points))
	c.globalAfter, c.vetting = c.driven, false
}

// mayHaveSlipped reports whether a slip search could find a rival. Among furniture, echoes fit many poses by
// chance. So on sonar it takes a reason.
func (c *checker) mayHaveSlipped() bool {
	return c.hasLidar || c.suspectsSlip() || c.hypotheses[0].recent.crossings >= minRefuting
}

func (c *checker) finishSearch() {
	const muchBetter = 0.15 // a share of the beams

	kind := c.searching
	c.searching = notSearching
	bestFirst := func(p, q candidate) int { return cmp.Compare(q.score(), p.score()) }
	slices.SortStableFunc(c.search.candidates, bestFirst)

	if kind == globalSearch {
		c.arbiter.rescore()
		c.arbiter.decideLost(c.arbiter.addFarRivals())
		c.located = !c.Ambiguous() && !c.lost && (c.located || c.search.hasNoLikeRoom(c.m.Structure))
		return
	}
	for _, found := range c.search.candidates {
		switch {
		case kind == slipSearch && !c.hasLidar:
			c.tracker.seed(c.search, found)
		case kind == slipSearch && c.trustsOdometry() && resemble(found.pose, c.search.origin) &&
			found.share() < c.hypotheses[0].recent.share()+muchBetter: // scan matching reaches that far by itself
		case len(c.hypotheses) < maxHypotheses && !c.hypotheses[1:].holds(c.now(found.pose)):
			c.arbiter.addNearRival(found)
		}
	}
	if kind == nearbySearch {
		best := c.hypotheses[c.hypotheses.best()]
		c.escalate = c.open || best.shoved || best.recent.contradicted() ||
			c.jumped && best.recent.share() < goodShare
		c.alarmed = c.escalate
	}
}
