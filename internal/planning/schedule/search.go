package schedule

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// Head is how many stops a search works on. The rest keep their order until
	// they come within it.
	Head = 128

	// MaxOutsiders are offered to a search.
	MaxOutsiders = 256

	// gainShare of a search goes to value, if any is lacking, and the rest to delay.
	gainShare = 0.9

	// A search with the effort for it first makes freshStarts, each from an empty
	// tour, in exploreShare of that time. It then goes on from the best, a little cooler.
	freshStarts  = 6
	exploreShare = 0.65
	reheat       = 0.3
	minStart     = 2_000_000 // steps

	// moveOverhead is the work of a move that is not counted as it goes.
	moveOverhead = 400

	// The temperature falls from hot to cold: in mean worths while value is
	// sought, and then in shares of the delay.
	hotGain, coldGain     = 0.6, 0.1
	hotPolish, coldPolish = 0.02, 0.001
)

// Effort returns the work that a thorough search of so many visits takes.
func Effort(visits int) int {
	const each, most = 20_000, 100_000_000
	n := min(visits, Head)
	return min(most, max(each*n, n*n*n*n))
}

// Search improves a tour by simulated annealing. Each move takes some visits out
// and puts them and others back. It can be stopped at any time, and one seed
// gives one result. The world, the jobs and the tour must not change meanwhile.
type Search struct {
	origin *Tour
	tail   []Stop
	jobs   []*Job // that may come and go
	random *rand.Rand

	current, trial, best    Tour
	currentScore, bestScore float64

	effort, spent int
	starts, round int
	gaining       bool
	meanWorth     float64

	loose   []*Plan
	wanting []candidate
}

// Search starts to improve the tour, with some jobs that are not in it.
func (t *Tour) Search(outsiders []*Job, effort int, seed uint64) *Search {
	s := &Search{origin: t, effort: effort, random: rand.New(rand.NewPCG(seed, 0))}
	s.starts = min(freshStarts, effort/minStart)
	s.cut()

	mark := t.world.mark()
	offer := func(j *Job) {
		if j.mark != mark && s.movable(j) {
			j.mark, s.jobs = mark, append(s.jobs, j)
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

// cut splits off the tail, and stands an end in for it.
func (s *Search) cut() {
	t := s.origin
	t.reckon(true)
	head := min(Head, t.open())
	for head < t.open() && t.stops[head].Tied {
		head++
	}

	s.current = Tour{world: t.world, stops: slices.Clone(t.stops[:head]), fixed: t.fixed}
	if s.tail = t.stops[head:]; len(s.tail) > 0 {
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

// open returns how many stops come before any end.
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

// Work searches for about so many steps, and reports whether it is done.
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

// Spent returns the work that it has done.
func (s *Search) Spent() int { return s.spent }

// phase goes on to the next round if that is due, and returns how far the round
// in hand has cooled, from 0 to 1.
func (s *Search) phase() (cooled float64) {
	progress := float64(s.spent) / float64(s.effort)
	if s.gaining && progress >= gainShare {
		s.gaining, s.currentScore = false, s.bestScore
		s.current.copy(&s.best)
	}
	if !s.gaining {
		return progress
	}
	if progress /= gainShare; s.starts == 0 {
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
	if s.current.copy(&s.best); s.round < s.starts {
		s.current.strike(func(v *Visit) bool { return !v.job.Required && !v.job.linked() && s.movable(v.job) })
	}
	if s.current.retime(0) != whole {
		s.current.copy(&s.best)
	}
	s.currentScore = s.current.Appraise().Score
}

func (s *Search) move() {
	progress := s.phase()
	s.trial.copy(&s.current)
	s.trial.manner = manner{
		careful: s.trial.world.Doubt > 0 && s.random.IntN(4) > 0, thrifty: s.gaining,
		random: s.random, hurryAt: s.trial.world.Work + maxPlacing,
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
		s.current, s.trial, s.currentScore = s.trial, s.current, appraisal.Score
	}
}

func (s *Search) temperature(progress, delay float64) float64 {
	if s.gaining {
		return s.meanWorth * hotGain * math.Pow(coldGain/hotGain, progress)
	}
	w := s.origin.world
	return w.regret(delay*(1+hotPolish*math.Pow(coldPolish/hotPolish, progress))) - w.regret(delay)
}

// Best returns the best tour so far, which is never worse than the first.
func (s *Search) Best() *Tour {
	t := s.origin
	found := &Tour{world: t.world, fixed: t.fixed, ended: t.ended}
	found.stops = slices.Concat(s.best.stops[:s.best.open()], s.tail)

	if found.retime(0) == whole && found.Appraise().Score > t.Appraise().Score {
		return found
	}
	return t
}
