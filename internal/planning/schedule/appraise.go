package schedule

import (
	"cmp"
	"math"
)

// sureDeviations is the slack, in standard deviations, at which a visit counts as certain to be on time.
const sureDeviations = 2.5

// margin returns the slack, in seconds, that makes a start time with some variance as good as certain.
func margin(variance float64) float64 { return sureDeviations * math.Sqrt(variance) }

// chance returns the probability of being on time, by a quadratic approximation to the normal
// distribution.
func chance(slack, variance float64) float64 {
	if slack*slack >= sureDeviations*sureDeviations*variance {
		return 1
	}
	short := 1 - slack/margin(variance)
	return 1 - short*short/2
}

// Appraisal is how good a tour is.
type Appraisal struct {
	Value float64 // the expected worth, given quality, cost and the chance of being late

	// Delay is the mean time to finish a job, in seconds, weighted by worth and with the legs' penalties. For
	// thrifty jobs, the driving to and from their stops is added in place of their times.
	Delay float64

	// Score is Value less the cost of Delay, and less a discount for the jobs that have Ease. No gain in Delay
	// makes up for a lost job.
	Score float64

	discount float64 // the part of Value that other robots could earn instead
}

const (
	// maxDelayCost is the cost of an endless delay, as a share of the lowest worth of any job.
	maxDelayCost = 0.2

	// halfDelay is the delay, in seconds, that costs half of maxDelayCost.
	halfDelay = 1000.0
)

func (w *World) delayCost(delay float64) float64 {
	return maxDelayCost * w.minWorth * delay / (delay + halfDelay)
}

// Appraise says how good the tour is.
func (t *Tour) Appraise() (a Appraisal) {
	w := t.world
	w.Work += 2 * len(t.stops)
	if t.uses.hours {
		t.backwardPass(false)
	}

	mark := w.mark()
	driving := 0.0
	for i := range t.stops {
		s := &t.stops[i]
		j := s.job
		if j.Thrifty || i > 0 && t.stops[i-1].job.Thrifty {
			driving += s.Leg.moving() + s.Leg.Penalty
		}
		if j.mark != mark {
			j.mark, j.quality, j.chance, j.finish = mark, 1, 1, 0
		} else {
			a.discount -= w.discount(j) * j.quality * j.chance
			a.Value -= j.Worth * j.quality * j.chance
		}

		finish := s.End() + s.penalty - w.Now
		a.Delay += j.weight() * (finish - j.finish)
		j.quality, j.chance, j.finish = min(j.quality, s.Quality), min(j.chance, s.chance()), finish
		a.Value += j.Worth*j.quality*j.chance - s.Cost
		a.discount += w.discount(j) * j.quality * j.chance
	}

	if w.weight > 0 {
		a.Delay /= w.weight
	}
	a.Delay += driving
	felt := a.Delay
	if w.Held != nil && (len(t.stops) == 0 || !w.Holds(t.stops[0].Visit)) {
		felt += w.SwitchPenalty
	}
	a.Score = a.Value - a.discount - w.delayCost(felt)
	return a
}

// chance returns the probability that the stop is on time. To slip into a shut span counts as late if the
// tour cannot wait that span out.
func (s *Stop) chance() float64 {
	last := s.closes
	if span, ok := s.shutAfter(s.Start); ok && span.To > s.latest {
		last = min(last, span.From)
	}
	return chance(max(0, last-s.Start), s.endVariance)
}

// Slack returns how many seconds later the robot could set off, with every stop still on time.
func (t *Tour) Slack() float64 {
	if len(t.stops) == 0 {
		return Never
	}
	t.backwardPass(false)
	return t.stops[0].latest - t.stops[0].Leg.Time - t.world.Now
}

// AtRisk returns the highest worth among the jobs that a delay of some seconds would make late.
func (t *Tour) AtRisk(delay float64) (worth float64) {
	leaving := t.world.Now
	for i := range t.stops {
		s := &t.stops[i]
		delay -= max(0, s.Start-leaving-s.Leg.Time) // idle time absorbs the delay
		leaving = s.End()
		if delay > 0 && len(s.Shut) > 0 {
			delay = s.nextOpen(s.Start+delay) - s.Start
		}
		if s.Start+delay > s.closes {
			worth = max(worth, s.job.Worth)
		}
	}
	t.world.Work += len(t.stops)
	return worth
}

// Leeway returns how many seconds later the stop at a position could start, with every stop still on
// time.
func (t *Tour) Leeway(position int) float64 {
	t.backwardPass(false)
	return t.stops[position].latest - t.stops[position].Start
}

// crowding makes a job's work count as a delay to this share of the tour's jobs, even to jobs that come
// before it. Without it, one robot is left with a long tail of jobs, and a team drives a tenth further.
const crowding = 0.6

// Fit says whether a tour can take a job.
type Fit uint8

// The kinds of fit.
const (
	Fits    Fit = iota // the tour can take the job, perhaps in place of others
	Crowded            // the job would fit but for other jobs
	Late               // the job would not be on time even alone
)

// Quote is the marginal value and delay of a job in a tour, from which a robot bids.
type Quote struct {
	Value float64 // the expected worth that the job adds
	Delay float64 // s, the job's own time to finish plus its delay to other jobs, weighted by relative worth

	// Relief is what the team gains if the job takes the place of one that is easier to pass on.
	Relief float64

	Fit Fit
}

// Score joins Value and Delay in one figure, for comparing the tours that a job of some worth could go
// to.
func (q Quote) Score(worth float64) float64 {
	delay := max(0, q.Delay)
	return q.Value + q.Relief - maxDelayCost*worth*delay/(delay+halfDelay)
}

// Quote says what a job would add to the tour, or what it adds if it is in the tour already. A job that
// does not fit has no value, and the delay that it would have alone. The result is false if the job
// cannot be done even alone.
func (t *Tour) Quote(j *Job) (_ Quote, possible bool) {
	w := t.world
	with := t.Clone()
	without := t.Clone()
	if t.Has(j) {
		without.remove([]*Job{j})
	} else if !with.Admit(j) {
		alone := w.Unbounded(j)
		if alone == nil {
			return Quote{}, false
		}
		finish, _ := alone.Finish(j)
		q := Quote{Delay: finish - w.Now, Fit: Late}
		if w.Alone(j) != nil {
			q.Fit = Crowded
		}
		return q, true
	}

	after, before := with.Appraise(), without.Appraise()
	q := Quote{
		Value: after.Value - before.Value, Delay: after.Delay - before.Delay,
		Relief: max(0, before.discount-after.discount),
	}
	if !j.Thrifty {
		busy, jobs := with.work()
		busyWithout, _ := without.work()
		q.Delay = q.Delay*cmp.Or(w.weight, 1)/j.Worth + crowding*jobs*(busy-busyWithout)
	}
	return q, true
}

// work returns the tour's seconds of driving and service, and how many jobs it has that are not provisional.
func (t *Tour) work() (seconds, jobs float64) {
	mark := t.world.mark()
	for i := range t.stops {
		s := &t.stops[i]
		seconds += s.Leg.Time + s.Service
		if s.job.mark != mark && !s.job.Provisional {
			s.job.mark = mark
			jobs++
		}
	}
	return seconds, jobs
}
