package localise

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// Readings are gathered for recallGather before the first search. Each sonar is then heard a few times.
	recallGather = 1200 * time.Millisecond

	// A pose is a rival of the best if it is less than recallMargin behind, in log-odds.
	recallMargin = 3

	// A fit that needs its guess to be more than maxStrayed log-odds out is no better than any other.
	maxStrayed = -2.5
)

// Guess is a region in which a robot that has just been switched on may stand.
type Guess struct {
	Floor       int // an index into the maps of the Recall
	Pose        geom.Pose
	Reach, Turn float64 // how far from Pose the robot may be, in metres and radians
	Prior       float64 // log-odds against a robot that has stood still

	// Driving is set if the robot left Pose with its wheels turning, so that it is somewhere on an arc.
	Driving bool
}

// strayed returns the log-odds against the robot being at a pose, within a guess.
func (g Guess) strayed(pose geom.Pose) float64 {
	const aside, slant, turn = 0.15, 0.2, 0.7 // m, m for each metre driven, and rad

	off := g.Pose.MoveTo(pose)
	if !g.Driving {
		return logGaussian(off, g.Reach/2, g.Turn/2)
	}
	chord := off.Unturn(geom.Direction(off.Yaw / 2))
	astray := geom.NewPose(chord.X-geom.Clamp(chord.X, 0, g.Reach), chord.Y, off.Yaw)
	return max(carryPrior, logGaussian(astray, aside+slant*off.Length(), turn))
}

// Recall finds out where a robot stands that has been switched off. Nobody has told it, so no pose is taken
// on trust. It matches the readings with some guesses, and with the whole of each floor unless a guess
// explains nearly all of them. The robot is to stand meanwhile, and the belief only gathers the readings.
type Recall struct {
	belief  *Belief
	maps    []Map
	guesses []Guess // the given ones, and then one for the whole of each floor
	given   int

	gather    time.Duration
	origin    geom.Pose // where the belief had the robot when the beams were taken
	beams     []beam
	next      int // the guess that is being searched
	search    search
	searching bool
	fits      []fit
	failed    bool
}

// fit is a pose that a guess has led to.
type fit struct {
	candidate
	guess, floor int
	odds         float64
	expected     bool // it lies well within one of the given guesses
}

// Recalled is where a Recall has found the robot.
type Recalled struct {
	Floor int
	Guess int // the index of the guess that was right, or -1 if none was

	pose   geom.Pose
	slack  geom.Point // to the furthest position nearby that fits too
	rivals []geom.Pose
	open   bool // the robot may be at yet another pose
}

// NewRecall starts a recall. The first guess is where the robot last was.
func (b *Belief) NewRecall(maps []Map, guesses []Guess) *Recall {
	r := &Recall{belief: b, maps: maps, guesses: guesses, given: len(guesses), gather: recallGather}
	for floor := range maps {
		r.guesses = append(r.guesses, Guess{Floor: floor, Prior: carryPrior})
	}
	return r
}

// Failed reports whether a search has ended with no pose to drive by. The recall then searches again and
// again.
func (r *Recall) Failed() bool { return r.failed }

// Work does a cycle's work, in place of Belief.Check. It returns nil until the robot is found.
func (r *Recall) Work() *Recalled {
	b := r.belief
	b.recorder.advanceKeyframe()
	if r.gather > 0 {
		r.gather -= msgs.Cycle
		if r.gather == recallGather {
			b.trail.keepSince(b.trail.keyframe) // the robot may have been carried again
		}
		return nil
	}
	if r.next == 0 && !r.searching {
		const maxBeams = 140
		r.origin, r.beams, r.fits = b.Pose(), b.trail.appendLatest(r.beams[:0], maxBeams), r.fits[:0]
	}

	for budget := urgentBudget; r.next < len(r.guesses); r.next++ {
		if r.next == r.given && !r.searching && len(r.fits) > 0 && r.ranked()[0].flawless() {
			break
		}
		if !r.searchGuess(&budget) {
			return nil
		}
	}

	found := r.conclude()
	r.next, r.gather, r.failed = 0, lostPause, found == nil
	return found
}

// searchGuess carries on the search of the next guess, and reports whether it is done.
func (r *Recall) searchGuess(budget *int) (done bool) {
	const minPerPoint = 2 // in the coarse field

	g, s := r.guesses[r.next], &r.search
	m, whole := &r.maps[g.Floor], r.next >= r.given
	if m.Structure == nil {
		return true
	}
	if !r.searching {
		s.origin, s.beams, s.points = g.Pose, s.beams[:0], s.points[:0]
		for _, b := range r.beams {
			s.beams = append(s.beams, motionBetween(r.origin, g.Pose).beam(b))
		}
		s.addPoints(s.beams, maxPoints, everyBeam)
		within := scope{g.Reach, g.Turn, nearbyScope.maxCandidates}
		if whole {
			within = globalScope
		}
		s.begin(m, within, minPerPoint*len(s.points))
	}
	r.searching = !s.work(m, budget)
	if r.searching {
		return false
	}

	if !whole {
		s.candidates = append(s.candidates, candidate{
			pose: g.Pose, evidence: weighAll(m.Structure, s.beams, motionBetween(g.Pose, g.Pose)),
		})
	}
	for _, c := range s.candidates {
		f := fit{candidate: c, guess: r.next, floor: g.Floor, odds: g.Prior + c.tempered(temperedBeams).score()}
		if !whole {
			strayed := g.strayed(c.pose)
			f.odds, f.expected = f.odds+strayed, strayed > maxStrayed
		}
		// Things that the map lacks may hide the walls, so the last pose only needs nothing against it.
		if c.convincing() || f.expected && (r.next == 0 && c.unopposed() || c.sparse()) {
			r.fits = append(r.fits, f)
		}
	}
	return true
}

// unopposed reports whether no beam passes through a wall, and a fair share of them agree if there are many.
func (e evidence) unopposed() bool {
	const fewBeams = 6
	return e.crossings < 1 && (e.total < fewBeams || e.share() >= poorShare)
}

// sparse reports whether the beams are too few to convince, and nearly all agree. A ring of sonars hears no
// more in a wide hall.
func (e evidence) sparse() bool {
	const minAgree, minShare = 2.5, 0.7
	return e.crossings < 1 && e.agree >= minAgree && e.share() >= minShare
}

// flawless reports whether a fit leaves no call to search the whole map.
func (f fit) flawless() bool {
	const minAgree, minShare = 10, 0.93
	return f.expected && f.agree >= minAgree && f.share() >= minShare && f.crossings+f.passes < 1
}

func (r *Recall) ranked() []fit {
	slices.SortStableFunc(r.fits, func(a, b fit) int { return cmp.Compare(b.odds, a.odds) })
	return r.fits
}

// conclude returns the best fit and its rivals. It returns nil if nothing fits, or if the floor is in doubt:
// no driving would settle that.
func (r *Recall) conclude() *Recalled {
	if len(r.fits) == 0 {
		return nil
	}
	best, since := r.ranked()[0], r.origin.MoveTo(r.belief.Pose())
	found := &Recalled{Floor: best.floor, Guess: best.guess, pose: best.pose.Then(since)}
	if best.guess >= r.given {
		found.Guess = -1
	}
	found.open = !best.expected || !best.convincing() && !best.sparse()

	for _, f := range r.fits[1:] {
		pose := f.pose.Then(since)
		known := func(other geom.Pose) bool { return resemble(pose, other) }
		switch {
		case f.odds < best.odds-recallMargin:
		case f.floor != best.floor && (found.Guess != 0 || found.open):
			return nil
		case f.guess == best.guess && f.expected && math.Abs(geom.Wrap(pose.Yaw-found.pose.Yaw)) < sameHeading:
			// As in a corridor, the readings do not say how far the robot has come.
			if off := pose.Sub(found.pose.Point); off.Length() > found.slack.Length() {
				found.slack = off
			}
		case f.floor != best.floor, known(found.pose), slices.ContainsFunc(found.rivals, known):
		case len(found.rivals) == maxHypotheses-1:
			found.open = true
		default:
			found.rivals = append(found.rivals, pose)
		}
	}
	return found
}

// Adopt takes the poses that a recall has found. The belief must have the map of their floor.
func (b *Belief) Adopt(found *Recalled) {
	b.Reset(found.pose, newSigma, 2*newYawSigma)
	b.Leader().widen(geom.Pose{Point: found.slack.Scale(0.5)})
	if found.open {
		b.Doubt()
	}
	for _, pose := range found.rivals {
		b.hypotheses = append(b.hypotheses, b.hypotheses.branch(pose))
	}
}
