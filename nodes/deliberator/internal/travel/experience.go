package travel

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	// initialVariance is the variance of travel until there is experience, in s² for each second: a journey of
	// 40 s is then out by 3 s. Experience lowers it to no less than minVariance.
	initialVariance = 0.225
	minVariance     = 0.05

	// initialSpread is the standard deviation of a call until there is experience, as a share of its time.
	initialSpread = 0.15

	// A prior counts as priorCount trials, and an average goes back about memory trials.
	priorCount = 3
	memory     = 30

	// A journey counts as at most maxPace times as slow, or as fast, as its estimate.
	maxPace = 2.0

	// minEstimate is the shortest estimate, in seconds, of a journey that is learned from.
	minEstimate = 5.0
)

// average is a running mean that becomes an exponential moving average once its count reaches a limit.
type average struct{ mean, count float64 }

func (a *average) add(value, maxCount float64) {
	a.count = min(a.count+1, maxCount)
	a.mean += (value - a.mean) / a.count
}

// Experience holds how far estimates have been from the real times. A pace is a real time
// divided by its estimate.
type Experience struct {
	pace, variance average
	skills         map[string]*skillStats
}

// skillStats holds the mean and the variance of a skill's pace.
type skillStats struct{ pace, variance average }

func newExperience() Experience {
	return Experience{
		pace: average{1, priorCount}, variance: average{initialVariance, priorCount},
		skills: map[string]*skillStats{},
	}
}

// Variance returns the variance of travel, in s² for each second of it.
func (e *Experience) Variance() float64 { return max(e.variance.mean, minVariance) }

// ObserveJourney takes in a journey from a place or from Robot: the navigator's estimate, and the seconds
// that it took. An outlier counts towards the variance, but not towards the pace.
func (t *Table) ObserveJourney(from, to int, estimate, took float64, outlier bool) {
	if estimate < minEstimate {
		return
	}

	pace := geom.Clamp(took/estimate, 1/maxPace, maxPace)
	off := pace - t.pace.mean
	t.variance.add(off*off*estimate, memory)
	if outlier {
		return
	}

	t.pace.add(pace, memory)
	if l := t.find(from, to); l != nil && from != Robot {
		l.pace.add(pace, memory)
	}
}

// ObserveCall takes in a call of a skill: the time that was stated for it, and the time that it took.
func (e *Experience) ObserveCall(skill string, takes, took time.Duration) {
	stats := e.statsOf(skill)
	pace := took.Seconds() / takes.Seconds()
	off := pace - stats.pace.mean
	stats.variance.add(off*off, memory)
	stats.pace.add(pace, memory)
}

// ExpectCall returns the seconds that a call is expected to take, and their variance.
func (e *Experience) ExpectCall(skill string, takes time.Duration) (seconds, variance float64) {
	stats, stated := e.statsOf(skill), takes.Seconds()
	return stated * stats.pace.mean, stated * stated * stats.variance.mean
}

func (e *Experience) statsOf(skill string) *skillStats {
	if e.skills[skill] == nil {
		e.skills[skill] = &skillStats{average{1, priorCount}, average{initialSpread * initialSpread, priorCount}}
	}
	return e.skills[skill]
}
