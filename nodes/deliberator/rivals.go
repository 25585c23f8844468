package deliberator

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
)

// rivals returns the visits to compare with the timetable's first: that which is
// in hand, the nearest others of the same mission, and the next of other missions.
func (d *Node) rivals(r *review) (openers []*schedule.Visit) {
	stops := d.tour.Stops()
	if len(stops) == 0 || stops[0].Tied || d.intention.engrossed() {
		return nil
	}

	taken := []step{opening(stops[0].Visit)}
	add := func(v *schedule.Visit, most int) {
		s := opening(v)
		if len(openers) < most && !slices.Contains(taken, s) {
			openers, taken = append(openers, v), append(taken, s)
		}
	}

	if held := d.world.Held; held != nil {
		if i := slices.IndexFunc(stops, func(s schedule.Stop) bool { return d.world.Holds(s.Visit) }); i > 0 {
			add(stops[i].Visit, 1)
		} else if i := slices.IndexFunc(held.Openers(), d.world.Holds); i >= 0 {
			add(held.Openers()[i], 1)
		}
	}

	own := stops[0].Job().Openers()
	slices.SortStableFunc(own, func(a, b *schedule.Visit) int {
		return cmp.Compare(d.nearness(a), d.nearness(b))
	})
	for _, v := range own {
		add(v, max(1, r.rivals-1))
	}

	seen := []*schedule.Job{stops[0].Job()}
	for i := 1; i < min(len(stops), expandedSteps); i++ {
		if job := stops[i].Job(); !slices.Contains(seen, job) {
			seen = append(seen, job)
			add(stops[i].Visit, r.rivals)
		}
	}
	if outsiders := d.contenders(d.tour); len(outsiders) > 0 {
		add(outsiders[0].Openers()[0], r.rivals)
	}
	return openers
}

// nearness returns the cost of getting to a visit now.
func (d *Node) nearness(v *schedule.Visit) float64 {
	if v.Place == schedule.Here {
		return 0
	}
	leg := d.travel.Leg(d.world.Start, v.Place, d.world.Now)
	return leg.Time + leg.Worse
}

// compare finds a future for each rival, and puts them all in order, best first.
func (d *Node) compare(r *review) (done bool) {
	const rivalEffort = thought / 16

	for ; len(r.openers) > 0; r.openers = r.openers[1:] {
		if d.world.Work >= d.quota {
			return false
		}
		if t := d.tour.Starting(r.openers[0]); t != nil {
			search := d.newSearch(t, min(rivalEffort, schedule.Effort(d.size())))
			search.Work(rivalEffort)
			t = search.Best()
			r.futures = append(r.futures, future{t, t.Appraise()})
		}
	}

	slices.SortStableFunc(r.futures, func(a, b future) int { return cmp.Compare(b.Score, a.Score) })
	return true
}
