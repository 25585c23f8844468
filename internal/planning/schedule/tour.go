package schedule

import "slices"

// rounding is how late still counts as on time.
const rounding = 1e-6

// unknown is the place from which no leg has been worked out.
const unknown = -2

// whole is what the timing of a feasible tour returns, in place of a stop.
const whole = -1

// Stop is a visit in a tour.
type Stop struct {
	*Visit
	Leg      Leg     // from the stop before
	Start    float64 // of the service
	Charging *Charging

	from, at int     // the places before it and after it
	closes   float64 // the last start that it allows itself
	free     float64 // the end of its service, with no charging
	worse    float64 // the sum of Leg.Worse so far
	variance float64 // of its end

	// These are worked out backwards.
	latest float64 // the last start that all from here on allow
	room   float64 // the most that could be done before it, besides the way there
	weight float64 // the worth of the jobs that end from here on
}

// End returns when the service is over.
func (s *Stop) End() float64 { return s.Start + s.Service }

// Margin returns the slack that would make it all but sure to be on time.
func (s *Stop) Margin() float64 { return margin(s.variance) }

// Tour is a feasible order of visits: it holds each of its jobs whole, by one
// choice of alternatives, within every window and link, and above the reserve.
type Tour struct {
	world *World
	stops []Stop

	fixed int  // so many stops stay first
	ended bool // the last stop stays last

	careful  bool // insertions leave each stop its margin
	reckoned bool // the backward figures hold
	manner   manner
}

// New returns an empty tour.
func New(w *World) *Tour { return &Tour{world: w} }

// Stops returns the stops, which are good until the tour changes.
func (t *Tour) Stops() []Stop { return t.stops }

// Clone returns a copy.
func (t *Tour) Clone() *Tour {
	c := &Tour{}
	c.copy(t)
	return c
}

func (t *Tour) copy(from *Tour) {
	room := t.stops[:0]
	*t, t.stops = *from, room
	t.stops = append(t.stops, from.stops...)
	t.world.Work += len(t.stops)
}

// EndAt has an empty tour end at a place, by a time.
func (t *Tour) EndAt(place int, by float64) {
	t.end(Visit{Place: place, Exit: place, Closes: by}, 0)
}

// end adds a last stop that stands for all that is to follow.
func (t *Tour) end(v Visit, worth float64) {
	v.Quality, v.Steps = 0, nil
	job := &Job{Worth: worth, Due: Never, Required: true}
	job.SetPlan(&Plan{Visit: &v})
	t.put(len(t.stops), &v)
	t.ended = true
	t.retime(0)
}

func (t *Tour) put(position int, v *Visit) {
	t.stops = slices.Insert(t.stops, position, Stop{Visit: v, from: unknown, closes: v.lastStart()})
}

// leaving returns the state in which the robot sets off for a position.
func (t *Tour) leaving(position int) (now float64, at int, worse, variance float64) {
	if position == 0 {
		return t.world.Now, t.world.Start, 0, 0
	}
	s := &t.stops[position-1]
	return s.free, s.at, s.worse, s.variance
}

// retime times the stops from a position on. It returns the first that is
// infeasible, or whole.
func (t *Tour) retime(position int) (broken int) {
	w := t.world
	t.reckoned, broken = false, whole
	if w.Battery != nil {
		position = 0
	}
	w.Work += 2 * (len(t.stops) - position)

	now, at, worse, variance := t.leaving(position)
	for i := position; i < len(t.stops); i++ {
		s := &t.stops[i]
		if s.from != at || s.Leg.Varies {
			s.from, s.Leg = at, w.reach(at, s.Visit, now)
		}
		now, worse = now+s.Leg.Time, worse+s.Leg.Worse
		variance += w.Doubt * (s.Leg.Time + s.Leg.Worse)

		if idle := s.Opens - now; idle > 0 { // which takes up some of the doubt
			now = s.Opens
			if variance > 0 {
				left := max(0, margin(variance)-idle) / sureDeviations
				variance = left * left
			}
		}
		if s.Start = now; now > s.closes+rounding && broken == whole {
			broken = i
		}

		if s.Exit != Here {
			at = s.Exit
		}
		now, variance = now+s.Service, variance+s.Doubt
		s.at, s.free, s.worse, s.variance = at, now, worse, variance
	}

	if broken == whole && w.Battery != nil {
		return t.planCharging()
	}
	return broken
}

// reckon works out the backward figures.
func (t *Tour) reckon(careful bool) {
	if t.reckoned && t.careful == careful {
		return
	}
	t.reckoned, t.careful = true, careful
	t.world.Work += 2 * len(t.stops)

	mark, leave, weight := t.world.mark(), Never, 0.0
	for i := len(t.stops) - 1; i >= 0; i-- {
		s := &t.stops[i]
		if s.job.mark != mark {
			s.job.mark, weight = mark, weight+s.job.Worth
		}

		closes := s.closes
		if careful && s.variance > 0 {
			closes = max(closes-s.Margin(), s.free-s.Service)
		}
		s.latest, s.weight = min(closes, leave-s.Service), weight
		leave = s.latest - s.Leg.Time

		if s.room = leave - t.world.Now; i > 0 {
			s.room = leave - t.stops[i-1].free
		}
		if s.Tied {
			s.room = -Never
		} else if s.Leg.Varies {
			s.room += s.Leg.Time
		}
	}
}

// Jobs returns those that are in the tour.
func (t *Tour) Jobs() (jobs []*Job) {
	mark := t.world.mark()
	for i := range t.stops {
		if j := t.stops[i].job; j.mark != mark {
			j.mark, jobs = mark, append(jobs, j)
		}
	}
	return jobs
}

// Finish returns when a job ends, if it is in the tour.
func (t *Tour) Finish(j *Job) (float64, bool) {
	for i := len(t.stops) - 1; i >= 0; i-- {
		if t.stops[i].job == j {
			t.world.Work += len(t.stops) - i
			return t.stops[i].End(), true
		}
	}
	t.world.Work += len(t.stops)
	return 0, false
}

// Has reports whether a job is in the tour.
func (t *Tour) Has(j *Job) bool {
	_, has := t.Finish(j)
	return has
}

// Outsiders returns those of some jobs that are not in the tour, the strongest claim first.
func (t *Tour) Outsiders(jobs []*Job) (outsiders []*Job) {
	mark := t.world.mark()
	for i := range t.stops {
		t.stops[i].job.mark = mark
	}
	for _, j := range jobs {
		if j.mark != mark {
			outsiders = append(outsiders, j)
		}
	}

	t.world.Work += len(t.stops) + len(jobs) + 20*len(outsiders)
	slices.SortFunc(outsiders, ByWorth)
	return outsiders
}
