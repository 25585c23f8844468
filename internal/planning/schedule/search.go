package schedule

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// Head is how many stops at the front of a tour a search works on. The later stops keep their order
	// until they come within the head.
	Head = 128

	// MaxOutsiders is the most jobs from outside the tour that a search considers.
	MaxOutsiders = 256

	// gainShare is the share of a search that goes to raising value, if any value is lacking. The rest goes
	// to cutting delay.
	gainShare = 0.9

	// A search with enough effort first makes up to freshStarts restarts, each from an empty tour, in
	// exploreShare of its time for value. It then goes on from the best tour, with the cooling schedule set
	// back to reheat.
	freshStarts  = 6
	exploreShare = 0.65
	reheat       = 0.3
	minStart     = 2_000_000 // steps of effort for each restart

	// moveOverhead is the steps of work in a move that are not counted as it goes.
	moveOverhead = 400

	// The temperature falls geometrically from hot to cold. It is in mean worths while the search raises
	// value (gain), and in shares of the delay while it cuts delay (polish).
	hotGain, coldGain     = 0.6, 0.1
	hotPolish, coldPolish = 0.02, 0.001
)

// Effort returns the steps of work that a thorough search takes, for a number of visits.
func Effort(visits int) int {
	const each, most = 20_000, 100_000_000
	n := min(visits, Head)
	return min(most, max(each*n, n*n*n*n))
}

// Search improves a tour by ruin and recreate (large neighbourhood search) with simulated annealing. Each
// move takes some visits out, and puts them and others back. The search can be stopped at any time, and
// one seed gives one result. The world, the jobs and the tour must not change meanwhile.
type Search struct {
	origin *Tour  // the tour that the search started from
	tail   []Stop // the stops beyond the head, which do not move
	jobs   []*Job // the jobs that may be taken out or put in
	random *rand.Rand

	current, trial, best    Tour
	currentScore, bestScore float64

	effort, spent int  // the steps of work that are allowed, and that are used
	starts, round int  // the number of restarts, and the current round
	gaining       bool // the search is raising value, and not yet cutting delay
	meanWorth     float64

	detached   []*Plan     // the parts of jobs that the current move must put back
	candidates []candidate // the jobs that the current move may put in
}

// Search starts a search for a better tour, which may take in some jobs from outside the tour.
func (t *Tour) Search(outsiders []*Job, effort int, seed uint64) *Search {
	s := &Search{origin: t, effort: effort, random: rand.New(rand.NewPCG(seed, 0))}
	s.starts = min(freshStarts, effort/minStart)
	s.splitTail()

	mark := t.world.mark()
	offer := func(j *Job) {
		if j.mark != mark && s.movable(j) {
			j.mark = mark
			s.jobs = append(s.jobs, j)
			s.meanWorth += (j.Worth - s.meanWorth) / float64(len(s.jobs))
		}
	}
	for i := range s.current.stops[:s.current.open()] {
		offer(s.current.stops[i].job)
	}
	for _, j := range outsiders[:min(len(outsiders), MaxOutsiders)] {
		if !j.Required {
			offer(j)
		}
	}

	s.best.copy(&s.current)
	appraisal := s.best.Appraise()
	s.currentScore, s.bestScore = appraisal.Score, appraisal.Score
	s.gaining = appraisal.Value < s.meanWorth*float64(len(s.jobs))-rounding
	return s
}

// splitTail splits off the stops beyond the head, and puts one end stop in their place.
func (s *Search) splitTail() {
	t := s.origin
	t.backwardPass(true)
	head := min(Head, t.open())
	if t.uses.timeAboard { // a ride that ends in the tail could not be timed
		for _, r := range t.rides() {
			if r.from < head && r.to >= head && r.to < 2*Head {
				head = r.to + 1
			}
		}
	}
	for head < t.open() && t.stops[head].Tied {
		head++
	}

	s.current = Tour{world: t.world, stops: slices.Clone(t.stops[:head]), fixed: t.fixed, uses: t.uses}
	s.current.cargo = t.cargoBefore(head)
	s.tail = t.stops[head:]
	if len(s.tail) > 0 {
		first := s.tail[0]
		s.current.end(Visit{Place: first.Place, Exit: Here, Opens: first.Opens, Closes: first.latest},
			first.weight)
	}
	for i := range t.stops {
		if i < t.fixed || i >= head {
			t.stops[i].job.anchoredBy = s
		}
	}
	t.world.Work += len(t.stops)
}

// open returns the number of stops, without any end stop.
func (t *Tour) open() int {
	if t.ended {
		return len(t.stops) - 1
	}
	return len(t.stops)
}

// movable reports whether a job may be taken out whole, or put in.
func (s *Search) movable(j *Job) bool {
	return j.anchoredBy != s && (len(s.tail) == 0 || !j.linked()) &&
		!slices.ContainsFunc(j.later, func(other *Job) bool { return other.anchoredBy == s }) &&
		!slices.ContainsFunc(j.earlier, func(other *Job) bool { return other.anchoredBy == s && len(s.tail) > 0 })
}

// Work searches for about budget steps, and reports whether the search is done.
func (s *Search) Work(budget int) (done bool) {
	w := s.origin.world
	for until := w.Work + budget; w.Work < until && s.spent < s.effort; {
		began := w.Work
		s.move()
		w.Work += moveOverhead
		s.spent += w.Work - began
	}
	return s.spent >= s.effort
}

// Spent returns the steps of work that the search has done.
func (s *Search) Spent() int { return s.spent }

// phase goes on to the next round if that is due, and returns how far the current round has cooled, from
// 0 to 1.
func (s *Search) phase() (cooled float64) {
	progress := float64(s.spent) / float64(s.effort)
	if s.gaining && progress >= gainShare {
		s.gaining = false
		s.currentScore = s.bestScore
		s.current.copy(&s.best)
	}
	if !s.gaining {
		return progress
	}
	progress /= gainShare
	if s.starts == 0 {
		return progress
	}

	rounds := progress / exploreShare * float64(s.starts)
	if round := min(int(rounds), s.starts); round != s.round {
		s.round = round
		s.startRound()
	}
	if s.round < s.starts {
		return rounds - float64(s.round)
	}
	return reheat + (1-reheat)*(progress-exploreShare)/(1-exploreShare)
}

func (s *Search) startRound() {
	s.current.copy(&s.best)
	if s.round < s.starts {
		s.current.removeVisits(func(v *Visit) bool {
			return !v.job.Required && !v.job.linked() && s.movable(v.job)
		})
	}
	if s.current.retime(0) != feasible {
		s.current.copy(&s.best)
	}
	s.currentScore = s.current.Appraise().Score
}

// move makes one move, and accepts the result by the Metropolis criterion.
func (s *Search) move() {
	progress := s.phase()
	s.trial.copy(&s.current)
	s.trial.options = insertOptions{
		keepMargins: s.trial.world.VarianceRate > 0 && s.random.IntN(4) > 0, minTime: s.gaining,
		random: s.random, workLimit: s.trial.world.Work + maxPlacing,
	}
	if !s.ruin() || !s.recreate() {
		return
	}

	appraisal := s.trial.Appraise()
	if appraisal.Score > s.bestScore+rounding*rounding {
		s.bestScore = appraisal.Score
		s.best.copy(&s.trial)
	}
	if appraisal.Score > s.currentScore-s.temperature(progress, appraisal.Delay)*s.random.ExpFloat64() {
		s.current, s.trial = s.trial, s.current
		s.currentScore = appraisal.Score
	}
}

func (s *Search) temperature(progress, delay float64) float64 {
	if s.gaining {
		return s.meanWorth * hotGain * math.Pow(coldGain/hotGain, progress)
	}
	w := s.origin.world
	return w.delayCost(delay*(1+hotPolish*math.Pow(coldPolish/hotPolish, progress))) - w.delayCost(delay)
}

// Best returns the best tour so far, which is never worse than the tour that the search started from.
func (s *Search) Best() *Tour {
	t := s.origin
	found := &Tour{world: t.world, fixed: t.fixed, ended: t.ended, uses: s.best.uses}
	found.cargo.ownOnly = t.cargo.ownOnly
	found.stops = slices.Concat(s.best.stops[:s.best.open()], s.tail)

	if found.retime(0) == feasible && found.Appraise().Score > t.Appraise().Score {
		return found
	}
	return t
}
