package sim

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	doorSight = 1.5 // m from which a robot of the coarse world sees a door
	doorStop  = 1.0 // m before a shut door at which that robot stops

	// opportunityLife is how long a door that has opened is reported as an opportunity.
	opportunityLife = 10 * time.Second
)

// coarseDoors is what a robot of the coarse world has seen of the doors.
type coarseDoors struct {
	world  *world
	shut   []bool          // by door: it was shut when last seen
	seenAt []time.Duration // by door: when it was last seen shut, or seen to have opened
	news   []msgs.Opportunity
}

func newCoarseDoors(w *world) coarseDoors {
	return coarseDoors{world: w, shut: make([]bool, len(w.shut)), seenAt: make([]time.Duration, len(w.shut))}
}

func (d *coarseDoors) name(door int) string { return "door " + d.world.site.Doors[door].Name }

// look observes the doors that are in sight, and returns the recent sightings of doors that have opened.
func (d *coarseDoors) look(now time.Duration, from geom.Point) []msgs.Opportunity {
	for len(d.news) > 0 && now-d.news[0].SeenAt > opportunityLife {
		d.news = d.news[1:]
	}

	for i, shut := range d.world.shut {
		if !shut && !d.shut[i] || d.world.site.Doors[i].Distance(from) > doorSight {
			continue
		}
		d.shut[i], d.seenAt[i] = shut, now
		if !shut {
			opened := msgs.Opportunity{SeenAt: now, What: d.name(i), Text: d.name(i) + " is open again"}
			d.news = append(slices.Clip(d.news), opened)
		}
	}
	return d.news
}

// shutNames returns the names of the doors that were shut when last seen.
func (d *coarseDoors) shutNames() (shut []string) {
	for i, is := range d.shut {
		if is {
			shut = append(shut, d.world.site.Doors[i].Name)
		}
	}
	return shut
}

// shutSince returns the doors that were shut when last seen, at or after a time.
func (d *coarseDoors) shutSince(since time.Duration) (shut []int) {
	for i, is := range d.shut {
		if is && d.seenAt[i] >= since {
			shut = append(shut, i)
		}
	}
	return shut
}

// between reports whether a door that is truly shut lies between two points.
func (d *coarseDoors) between(from, to geom.Point) bool {
	for i, shut := range d.world.shut {
		if shut && d.world.site.Doors[i].Gap(geom.Segment{From: from, To: to}) == 0 {
			return true
		}
	}
	return false
}

// shutAhead names the shut door that stops a robot which has covered the share done of a route, if
// there is one.
func (d *coarseDoors) shutAhead(r route, done float64) string {
	for _, c := range r.crossings {
		if d.world.shut[c.door] && c.share > done && (c.share-done)*r.Direct.Distance <= doorStop {
			return d.name(c.door)
		}
	}
	return ""
}

// estimate returns a route's estimate. Its obstruction is the first door on the route that was last
// seen shut.
func (d *coarseDoors) estimate(r route) msgs.LegEstimate {
	e := r.LegEstimate
	if i := slices.IndexFunc(r.crossings, func(c doorCrossing) bool { return d.shut[c.door] }); i >= 0 {
		c := r.crossings[i]
		e.Obstruction, e.SeenAt, e.TimeToReach = d.name(c.door), d.seenAt[c.door], c.share*e.Direct.Time
	}
	return e
}
