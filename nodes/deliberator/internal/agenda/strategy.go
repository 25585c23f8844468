package agenda

import (
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// strategy is a way to order missions.
type strategy interface {
	// place finds room for a new mission, and posts the event of its arrival.
	place(m *missions.Mission)

	// readmit may offer a place to a mission that has lost its own.
	readmit(m *missions.Mission)

	// review does a cycle's part of a review's scheduling, and reports whether that is done.
	review(r *Review) (done bool)

	// optimise uses a cycle with no review, and reports whether it has changed the timetable.
	optimise() (changed bool)
}

// amsia is Milou's own strategy, which seeks the most valuable timetable.
type amsia struct{ a *Agenda }

func (s amsia) place(m *missions.Mission) {
	a := s.a
	switch crowded := len(a.arrivals) > crowd; {
	case !crowded && !m.Job.Required && !m.Acknowledged():
		a.receive(m)
		return
	case !crowded || m.Job.Required:
		a.Offer(m)
	case !a.tour.Append(&m.Job):
		a.tour.Add(&m.Job)
	}
	a.announce(m)
}

func (s amsia) readmit(m *missions.Mission) {
	if !m.Ended() && !m.Dormant && !s.a.tour.Has(&m.Job) {
		s.a.Offer(m)
	}
}

func (amsia) review(r *Review) bool { return r.search() }

func (s amsia) optimise() bool { return s.a.optimiser.work() }

// Baseline is a way to order missions that a benchmark compares Milou's own with.
type Baseline interface {
	// Place finds room in a tour for a new job, if there is any.
	Place(tour *schedule.Tour, job *schedule.Job)

	// Order makes a timetable at each review. It may reorder jobs. The robot is at work on the jobs for which
	// begun holds.
	Order(world *schedule.World, jobs []*schedule.Job, begun func(*schedule.Job) bool) *schedule.Tour
}

// plugIn makes a strategy of a Baseline.
type plugIn struct {
	a *Agenda
	Baseline
}

func (s plugIn) place(m *missions.Mission) {
	s.Place(s.a.tour, &m.Job)
	s.a.announce(m)
}

func (plugIn) readmit(*missions.Mission) {}

func (s plugIn) review(*Review) bool {
	a := s.a
	a.tour = s.Order(&a.world, slices.Clone(a.jobs), func(j *schedule.Job) bool {
		return a.Executive.Last().Mission == missions.Of(j) || a.Executive.Intention().For(missions.Of(j))
	})
	return true
}

func (plugIn) optimise() bool { return false }
