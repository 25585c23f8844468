package schedule

import "slices"

// rounding is how many seconds late still counts as on time.
const rounding = 1e-6

// unknown is the value of Stop.from while the stop's leg has not been worked out.
const unknown = -2

// feasible is returned in place of the position of the first infeasible stop, when there is no such stop.
const feasible = -1

// Stop is a visit in a tour.
type Stop struct {
	*Visit
	Leg      Leg       // the journey from the stop before
	Start    float64   // s, when the service starts
	Charging *Charging // the stay at the dock before the stop, or nil

	from, at    int     // the robot's place before the stop, and after it
	closes      float64 // s, the latest start that the stop's own window and deadline allow
	free        float64 // s, when the service would end if there were no charging
	penalty     float64 // s, the sum of the legs' penalties up to this stop
	endVariance float64 // s², the variance of the time at which the stop ends
	putOff      float64 // s, the time to which a pick-up is put off so that its load is not aboard too long
	level       float64 // the room in use on arrival

	// backwardPass works out these figures.
	latest float64 // s, the latest start that keeps this stop and all later stops on time
	room   float64 // s, the most work that could be inserted before the stop, besides its leg
	weight float64 // the weight of the jobs that end at this stop or later
	detour float64 // s, the most work before the stop that the limits on time aboard allow
}

// End returns when the service is over.
func (s *Stop) End() float64 { return s.Start + s.Service }

// Opening returns the earliest start that the stop is held to: by its window, by the end of a shut span that
// it waits out, or because it is a pick-up that is put off.
func (s *Stop) Opening() float64 {
	if span, shut := s.shutAt(s.Start - rounding); shut {
		return max(s.earliest(), span.To)
	}
	return s.earliest()
}

// earliest returns the earliest start that the stop's window allows, or to which it is put off.
func (s *Stop) earliest() float64 {
	if s.putOff > 0 {
		return max(s.Opens, s.putOff)
	}
	return s.Opens
}

// startAfter returns when the service starts if the robot arrives at some time.
func (s *Stop) startAfter(arrival float64) float64 { return s.nextOpen(max(arrival, s.earliest())) }

// Margin returns the slack, in seconds, that would make the stop as good as certain to be on time.
func (s *Stop) Margin() float64 { return margin(s.endVariance) }

// Tour is a feasible order of visits. It holds each of its jobs whole, by one choice of alternatives. It
// keeps every window and link, the capacity and the limits on time aboard, and keeps the battery above the
// reserve.
type Tour struct {
	world *World
	stops []Stop

	fixed int  // the number of stops at the front that may not move
	ended bool // the last stop is an end stop, which stays last

	uses  features // what any of the stops so far has called for
	cargo cargo

	keepMargins   bool // the backward figures leave each stop its margin
	backwardValid bool // the backward figures are up to date
	options       insertOptions
}

// features says which constraints a tour has met, so that it spends no work on the others.
type features struct{ loads, timeAboard, hours bool }

func (f *features) note(v *Visit) {
	f.loads = f.loads || v.needsRoom() > 0
	f.timeAboard = f.timeAboard || v.MaxAboard > 0
	f.hours = f.hours || len(v.Shut) > 0
}

// New returns an empty tour.
func New(w *World) *Tour { return &Tour{world: w} }

// Stops returns the stops. The slice is valid until the tour changes.
func (t *Tour) Stops() []Stop { return t.stops }

// Clone returns a copy.
func (t *Tour) Clone() *Tour {
	c := &Tour{}
	c.copy(t)
	return c
}

func (t *Tour) copy(from *Tour) {
	reused := t.stops[:0]
	*t = *from
	t.stops = reused
	t.stops = append(t.stops, from.stops...)
	t.world.Work += len(t.stops)
}

// EndAt makes an empty tour end at a place, by a time.
func (t *Tour) EndAt(place int, by float64) {
	t.end(Visit{Place: place, Exit: place, Closes: by}, 0)
}

// end adds an end stop: a last stop that stands for all that is to follow.
func (t *Tour) end(v Visit, worth float64) {
	v.Quality, v.Steps = 0, nil
	job := &Job{Worth: worth, Due: Never, Required: true}
	job.SetPlan(&Plan{Visit: &v})
	t.put(len(t.stops), &v)
	t.ended = true
	t.retime(0)
}

func (t *Tour) put(position int, v *Visit) {
	t.uses.note(v)
	t.stops = slices.Insert(t.stops, position, Stop{Visit: v, from: unknown, closes: v.lastStart()})
}

// leaving returns the state in which the robot sets off for a position.
func (t *Tour) leaving(position int) (now float64, at int, penalty, variance float64) {
	if position == 0 {
		return t.world.Now, t.world.Start, 0, 0
	}
	s := &t.stops[position-1]
	return s.free, s.at, s.penalty, s.endVariance
}

// retime works out the times and loads after a change at a position. It returns the position of a stop that
// is infeasible, or feasible.
func (t *Tour) retime(position int) (broken int) {
	overloaded := feasible
	if t.countsLoads() {
		overloaded = t.stow()
	}

	if t.uses.timeAboard {
		broken = t.timeWithLimits()
	} else {
		broken = t.forwardPass(position)
	}
	if overloaded != feasible && (broken == feasible || overloaded < broken) {
		return overloaded
	}
	return broken
}

// forwardPass times the stops from a position on. It returns the position of the first stop that is late, or
// feasible.
func (t *Tour) forwardPass(position int) (broken int) {
	w := t.world
	t.backwardValid = false
	broken = feasible
	if w.Battery != nil {
		position = 0
	}
	w.Work += 2 * (len(t.stops) - position)

	held := t.uses.hours || t.uses.timeAboard
	now, at, penalty, variance := t.leaving(position)
	for i := position; i < len(t.stops); i++ {
		s := &t.stops[i]
		if s.from != at || s.Leg.Varies {
			s.from = at
			s.Leg = w.reach(at, s.Visit, now)
		}
		now += s.Leg.Time
		penalty += s.Leg.Penalty
		variance += w.VarianceRate * (s.Leg.Time + s.Leg.Penalty)

		opens := s.Opens
		if held {
			opens = s.startAfter(now)
		}
		if idle := opens - now; idle > 0 { // waiting absorbs some of the variance
			now = opens
			if variance > 0 {
				left := max(0, margin(variance)-idle) / sureDeviations
				variance = left * left
			}
		}
		s.Start = now
		if now > s.closes+rounding && broken == feasible {
			broken = i
		}

		if s.Exit != Here {
			at = s.Exit
		}
		now += s.Service
		variance += s.Variance
		s.at, s.free, s.penalty, s.endVariance = at, now, penalty, variance
	}

	if broken == feasible && w.Battery != nil {
		return t.planCharging()
	}
	return broken
}

// backwardPass works out each stop's latest start, room and weight, unless they are up to date.
func (t *Tour) backwardPass(keepMargins bool) {
	if t.backwardValid && t.keepMargins == keepMargins {
		return
	}
	t.backwardValid, t.keepMargins = true, keepMargins
	t.sweepBack(nil)
	if t.uses.timeAboard {
		t.limitBackward()
	}
}

// sweepBack works out the backward figures once. If limits is not nil, it holds a latest start for each stop.
func (t *Tour) sweepBack(limits []float64) {
	t.world.Work += 2 * len(t.stops)

	mark := t.world.mark()
	leave := Never
	weight := 0.0
	for i := len(t.stops) - 1; i >= 0; i-- {
		s := &t.stops[i]
		if s.job.mark != mark {
			s.job.mark = mark
			weight += s.job.weight()
		}

		closes := s.closes
		if t.keepMargins && s.endVariance > 0 {
			closes = max(closes-s.Margin(), s.free-s.Service)
		}
		s.latest = min(closes, leave-s.Service)
		if limits != nil {
			s.latest = min(s.latest, limits[i])
		}
		if len(s.Shut) > 0 {
			s.latest = s.latestOpen(t.keepMargins)
		}
		s.weight = weight
		leave = s.latest - s.Leg.Time

		s.room = leave - t.world.Now
		if i > 0 {
			s.room = leave - t.stops[i-1].free
		}
		if s.Tied {
			s.room = -Never
		} else if s.Leg.Varies {
			s.room += s.Leg.Time
		}
	}
}

// Jobs returns the jobs that are in the tour.
func (t *Tour) Jobs() (jobs []*Job) {
	mark := t.world.mark()
	for i := range t.stops {
		if j := t.stops[i].job; j.mark != mark {
			j.mark = mark
			jobs = append(jobs, j)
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

// Outsiders returns the given jobs that are not in the tour, in the order of ByWorth.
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
