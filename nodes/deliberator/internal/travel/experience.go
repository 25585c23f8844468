package travel

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	// firstDoubt is the variance of travel until there is experience, in s² for
	// each second: a journey of 40 s is then out by 3 s.
	firstDoubt = 0.225
	minDoubt   = 0.05

	// A skill is taken to be out by firstSpread of its time, until there is experience.
	firstSpread = 0.15

	// What is told or assumed counts as priorCount trials, and memory goes back
	// about memory trials.
	priorCount = 3
	memory     = 30

	// A journey counts as at most wildest times as slow, or as fast, as its estimate.
	wildest = 2.0

	// shortest is the least estimate that a journey teaches anything of, in seconds.
	shortest = 5.0
)

// average is a mean that slowly forgets.
type average struct{ mean, count float64 }

func (a *average) take(value, most float64) {
	a.count = min(a.count+1, most)
	a.mean += (value - a.mean) / a.count
}

// Experience is how far estimates have been from what came to pass.
type Experience struct {
	pace, doubt average
	skills      map[string]*habit
}

// habit is what a skill takes, for each second that it is said to.
type habit struct{ pace, variance average }

func newExperience() Experience {
	return Experience{
		pace: average{1, priorCount}, doubt: average{firstDoubt, priorCount}, skills: map[string]*habit{},
	}
}

// Variance returns the variance of travel, in s² for each second of it.
func (e *Experience) Variance() float64 { return max(e.doubt.mean, minDoubt) }

// Drove takes in a journey from a place or from Robot: the navigator's estimate,
// and the seconds that it took. A mishap adds to doubt alone.
func (t *Table) Drove(from, to int, estimate, took float64, mishap bool) {
	if estimate < shortest {
		return
	}

	pace := geom.Clamp(took/estimate, 1/wildest, wildest)
	off := pace - t.pace.mean
	t.doubt.take(off*off*estimate, memory)
	if mishap {
		return
	}

	t.pace.take(pace, memory)
	if l := t.find(from, to); l != nil && from != Robot {
		l.pace.take(pace, memory)
	}
}

// Called takes in a skill's call that was said to take one time, and took another.
func (e *Experience) Called(skill string, takes, took time.Duration) {
	h := e.habit(skill)
	pace := took.Seconds() / takes.Seconds()
	off := pace - h.pace.mean
	h.variance.take(off*off, memory)
	h.pace.take(pace, memory)
}

// Call returns the seconds that a call is expected to take, and their variance.
func (e *Experience) Call(skill string, takes time.Duration) (seconds, variance float64) {
	h, told := e.habit(skill), takes.Seconds()
	return told * h.pace.mean, told * told * h.variance.mean
}

func (e *Experience) habit(skill string) *habit {
	if e.skills[skill] == nil {
		e.skills[skill] = &habit{average{1, priorCount}, average{firstSpread * firstSpread, priorCount}}
	}
	return e.skills[skill]
}
