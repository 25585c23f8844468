package perception

import "time"

// echoPace is how fast the people near by walk, as far as sonar shows it. It covers them all, since a sonar
// cannot tell them apart.
type echoPace struct {
	mean, top float64 // m/s along the line of sight: of the last few echoes, and the highest mean lately
	echoes    int     // that have shown motion since there was last nobody about
	stamp     time.Duration
}

func (e *echoPace) add(speed float64, now time.Duration) {
	const memory, lapse = 8, 5 * time.Second // echoes; and how long they outlast all motion

	if (now - e.stamp).Abs() > lapse {
		*e = echoPace{stamp: now}
	}
	e.echoes++
	e.mean += (speed - e.mean) / memory
	e.top, e.stamp = max(e.mean, e.top-paceFading*(now-e.stamp).Seconds()), now
}

// known returns the pace, or 0 until the same people have been about for a while.
func (e *echoPace) known() float64 {
	const enough = 60 // echoes

	if e.echoes < enough {
		return 0
	}
	return e.top
}
