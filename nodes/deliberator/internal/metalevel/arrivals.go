package metalevel

import (
	"cmp"
	"math"
	"time"
)

// maxArrivals is how many of the latest missions say what to expect of the next.
const maxArrivals = 24

// arrivals models the missions to come as a Poisson process like the latest ones.
type arrivals struct {
	latest    []arrival
	meanValue float64
	meanTime  float64 // s of work
}

type arrival struct {
	at          time.Duration
	value, time float64
}

// note takes in a new mission, unless that could not be on time.
func (a *arrivals) note(now time.Duration, s Subject) {
	if !s.OnTime {
		return
	}
	a.latest = append(a.latest[max(0, len(a.latest)+1-maxArrivals):], arrival{now, s.Value, s.Time})

	a.meanValue, a.meanTime = 0, 0
	for _, each := range a.latest {
		a.meanValue += each.value / float64(len(a.latest))
		a.meanTime += each.time / float64(len(a.latest))
	}
}

// rate returns the worth that a second of work usually earns.
func (a *arrivals) rate() float64 { return cmp.Or(a.meanValue, 1) / cmp.Or(a.meanTime, 1) }

// chanceOfRival returns the chance that a mission which pays about as well as s arrives within some seconds.
func (a *arrivals) chanceOfRival(now time.Duration, s Subject, seconds float64) float64 {
	const alike = 0.9

	if len(a.latest) < 2 {
		return 0
	}
	rivals := 0.0
	for _, each := range a.latest[1:] {
		if each.value/each.time >= alike*s.Value/s.Time {
			rivals++
		}
	}
	return 1 - math.Exp(-rivals*seconds/max(1, (now-a.latest[0].at).Seconds()))
}
