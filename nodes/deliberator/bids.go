package deliberator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
	// scouting is how long a bid or an answer waits for the navigator. It then rests on straight lines.
	scouting = 1500 * time.Millisecond

	// hopeless is the bid for a mission that the robot has no way to do. If no robot has,
	// one takes it and says why.
	hopeless = -1e9

	// A mission is passed on only if it would be done so many seconds sooner.
	passingGain = 10
)

// scout is a question for the navigator, on which a bid or an answer waits.
type scout struct {
	*question
	then func()
}

// unfit says why the robot can take nothing on, if it cannot.
func (d *Node) unfit() string {
	switch {
	case d.status.State == msgs.StateHalted:
		return "it is halted: " + d.status.Reason
	case d.stopped:
		return "its emergency stop is latched"
	default:
		return d.Fault()
	}
}

// scout asks for the ways to the places of some missions, from the robot and from its first and last stops.
func (d *Node) scout(missions []*mission, then func()) {
	const ends = 6

	f := &focus{}
	for _, m := range missions {
		for _, s := range stepsOf(m, m.tree.Remaining(m.state)) {
			if s.isGoto() && len(f.places) < maxPaired {
				f.add(d.travel.Number(s.task().Place))
			}
		}
	}
	targets, stops := slices.Clone(f.places), d.tour.Stops()
	for i := range stops {
		if i < ends || i >= len(stops)-ends {
			f.add(stops[i].Exit)
		}
	}

	q := &question{}
	for _, from := range append([]int{travel.Robot}, f.places...) {
		for _, to := range targets {
			if from == travel.Robot || from != to && !d.travel.Has(from, to) {
				q.legs = append(q.legs, d.travel.Question(from, to))
			}
		}
	}
	d.scouts = append(d.scouts, scout{q, then})
	d.ask(q, d.clock.now(), patience)
}

func (d *Node) tendScouts(now time.Duration) {
	for len(d.scouts) > 0 {
		s := d.scouts[0]
		if (!s.answered || d.unfit() != "") && now-s.askedAt < scouting {
			return
		}
		d.scouts = d.scouts[1:]
		s.then()
	}
}

func (h host) Quote(orders []team.Order, answer func([]float64)) {
	d, drafts := h.d, make([]*mission, len(orders))
	for i, order := range orders {
		drafts[i], _ = d.draft(order.Goal, d.Name) // one that this robot's site lacks something for stays nil
	}

	d.scout(slices.DeleteFunc(slices.Clone(drafts), func(m *mission) bool { return m == nil }), func() {
		d.refresh(d.clock.now())
		scores := make([]float64, len(drafts))
		for i, m := range drafts {
			if scores[i] = math.Inf(-1); m != nil && !m.state.Over(0) && d.unfit() == "" {
				m.expand(m.tree.Remaining(m.state), expandedSteps)
				d.revise(m)
				d.world.Count(&m.job)
				scores[i] = d.bid(m, 0)
				d.world.Weigh(d.jobs)
			}
		}
		answer(scores)
	})
}

// bid returns what a mission adds to the timetable, as if it would be done so many seconds sooner.
func (d *Node) bid(m *mission, sooner float64) float64 {
	quote, possible := d.tour.Quote(&m.job)
	feasible := func(s step) bool { return !s.isGoto() || d.travel.RuledOut(s.task().Place) == "" }
	if !possible || !slices.ContainsFunc(stepsOf(m, m.tree.Next(m.state)), feasible) {
		return hopeless
	}
	quote.Delay -= sooner
	return quote.Score(m.job.Worth)
}

// loose reports whether another robot could take a mission over, with nothing done twice.
func (d *Node) loose(m *mission) bool {
	i := d.intention
	current := i != nil && i.mission == m && !i.record().blocked && d.unfit() == ""
	asked := slices.ContainsFunc(m.deals, func(k *deal) bool { return k.id != "" })
	return m.admitted && !m.ended && !m.dormant && m.goal.Robot == "" && !current && !i.engrosses(m) &&
		len(m.Progress.Done)+len(m.Served) == 0 && !asked
}

// Spare returns the missions with no place first, and then those that start last.
func (h host) Spare() (ids []string) {
	d := h.d
	add := func(job *schedule.Job) {
		if m := missionOf(job); len(ids) < maxOffered*crowd && d.loose(m) && !slices.Contains(ids, m.id) {
			ids = append(ids, m.id)
		}
	}

	for _, job := range d.contenders(d.tour) {
		add(job)
	}
	for _, stop := range slices.Backward(d.tour.Stops()) {
		if stop.Start > inSeconds(d.clock.now())+passingGain/2 || d.unfit() != "" {
			add(stop.Job())
		}
	}
	return ids
}

func (h host) Hold(id string) (score float64, spare bool) {
	d, m := h.d, h.d.byID[id]
	if m == nil || !d.loose(m) {
		return 0, false
	}
	if d.unfit() != "" {
		return hopeless, true
	}
	d.refresh(d.clock.now())
	return d.bid(m, passingGain), true
}
