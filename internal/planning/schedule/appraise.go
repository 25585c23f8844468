package schedule

import (
	"cmp"
	"math"
)

// sureDeviations of slack make a visit as good as certain to be on time.
const sureDeviations = 2.5

func margin(variance float64) float64 { return sureDeviations * math.Sqrt(variance) }

// chance is near the normal distribution's chance of being on time.
func chance(slack, variance float64) float64 {
	if slack*slack >= sureDeviations*sureDeviations*variance {
		return 1
	}
	short := 1 - slack/margin(variance)
	return 1 - short*short/2
}

// Appraisal is how good a tour is.
type Appraisal struct {
	Value float64 // the worth that is expected, given quality, cost and the chance of being late
	Delay float64 // the mean time to finish, weighted by worth and worsened by poor ways

	// Score joins the two. No gain in Delay makes up for a job.
	Score float64
}

const (
	// stake is the share of the least worth that an endless delay costs.
	stake = 0.2

	// halfDelay costs half of that.
	halfDelay = 1000.0
)

func (w *World) regret(delay float64) float64 { return stake * w.least * delay / (delay + halfDelay) }

// Appraise says how good the tour is.
func (t *Tour) Appraise() (a Appraisal) {
	w := t.world
	w.Work += 2 * len(t.stops)

	mark := w.mark()
	for i := range t.stops {
		s := &t.stops[i]
		j := s.job
		if j.mark != mark {
			j.mark, j.quality, j.chance, j.finish = mark, 1, 1, 0
		} else {
			a.Value -= j.Worth * j.quality * j.chance
		}

		finish := s.End() + s.worse - w.Now
		a.Delay += j.Worth * (finish - j.finish)
		j.quality, j.chance, j.finish = min(j.quality, s.Quality), min(j.chance, s.chance()), finish
		a.Value += j.Worth*j.quality*j.chance - s.Cost
	}

	if w.weight > 0 {
		a.Delay /= w.weight
	}
	felt := a.Delay
	if w.Held != nil && (len(t.stops) == 0 || !w.Holds(t.stops[0].Visit)) {
		felt += w.Loyalty
	}
	a.Score = a.Value - w.regret(felt)
	return a
}

func (s *Stop) chance() float64 { return chance(max(0, s.closes-s.Start), s.variance) }

// Slack returns how much later the robot could set off, with all still on time.
func (t *Tour) Slack() float64 {
	if len(t.stops) == 0 {
		return Never
	}
	t.reckon(false)
	return t.stops[0].latest - t.stops[0].Leg.Time - t.world.Now
}

// AtRisk returns the most worth of any job that a delay would make late.
func (t *Tour) AtRisk(delay float64) (worth float64) {
	leaving := t.world.Now
	for i := range t.stops {
		s := &t.stops[i]
		delay -= max(0, s.Start-leaving-s.Leg.Time) // idle time takes it up
		if leaving = s.End(); s.Start+delay > s.closes {
			worth = max(worth, s.job.Worth)
		}
	}
	t.world.Work += len(t.stops)
	return worth
}

// Leeway returns how much later the stop at a position could start, with all still on time.
func (t *Tour) Leeway(position int) float64 {
	t.reckon(false)
	return t.stops[position].latest - t.stops[position].Start
}

// crowding makes a job's work count as a delay to this share of the tour's jobs, even of those
// that come before it. Without that one robot is left with a long tail, and a team drives a tenth further.
const crowding = 0.6

// Quote is what a job adds to a tour.
type Quote struct {
	Value float64
	Delay float64 // to finish it, and to others; in seconds at its own worth
}

// Score joins the two, for comparing the tours that a job of some worth could go to.
func (q Quote) Score(worth float64) float64 {
	delay := max(0, q.Delay)
	return q.Value - stake*worth*delay/(delay+halfDelay)
}

// Quote says what a job would add to the tour, or adds if it is in it. One that has no
// place has no value, and the delay that it would have alone. It is false if it has none.
func (t *Tour) Quote(j *Job) (_ Quote, possible bool) {
	w, with, without := t.world, t.Clone(), t.Clone()
	if t.Has(j) {
		without.remove([]*Job{j})
	} else if !with.Admit(j) {
		alone := w.Unbounded(j)
		if alone == nil {
			return Quote{}, false
		}
		finish, _ := alone.Finish(j)
		return Quote{Delay: finish - w.Now}, true
	}

	after, before := with.Appraise(), without.Appraise()
	delay := (after.Delay - before.Delay) * cmp.Or(w.weight, 1) / j.Worth
	busy, jobs := with.work()
	busyWithout, _ := without.work()
	return Quote{after.Value - before.Value, delay + crowding*jobs*(busy-busyWithout)}, true
}

// work returns the tour's seconds of driving and service, and how many jobs it has.
func (t *Tour) work() (seconds, jobs float64) {
	mark := t.world.mark()
	for i := range t.stops {
		s := &t.stops[i]
		if seconds += s.Leg.Time + s.Service; s.job.mark != mark {
			s.job.mark, jobs = mark, jobs+1
		}
	}
	return seconds, jobs
}
