package deliberator

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/task"
	"github.com/milou-robot/milou/msgs"
)

const (
	// impossible is the time of a leg that the navigator finds no way for, in seconds.
	// It puts such a step after all others.
	impossible = 1e6

	// lateWeight is how much the finish of a late mission still matters.
	lateWeight = 0.1
)

// future is an order of steps, and how it is expected to turn out.
type future struct {
	order []step
	value float64    // the worth of the missions that are on time
	late  []*mission // the others
	cost  float64    // s; the missions' mean finish, weighted by their worth
}

func (f future) first() step { return f.order[0] }

// effort is time from now, in seconds: as it is expected, and as it counts once
// worsened by low goodness.
type effort struct{ time, cost float64 }

func effortOf(way msgs.WaySummary) effort { return effort{way.Time, way.Cost()} }

func (e effort) plus(other effort, share float64) effort {
	return effort{e.time + share*other.time, e.cost + share*other.cost}
}

// expect is the cost model. It returns the effort of a leg that starts at the
// given time. What was seen shut may have opened by the time the robot gets
// there; if not, the robot takes the detour, or else waits. The longer a goal
// has been unreachable, the longer that wait is expected to be.
func expect(leg msgs.LegEstimate, start, blockedFor time.Duration) effort {
	direct := effortOf(leg.Direct)
	switch {
	case !leg.Direct.Possible:
		return effort{impossible, impossible}
	case leg.Obstruction == "":
		return direct
	}

	otherwise := effortOf(leg.Detour)
	if !leg.Detour.Possible {
		wait := (msgs.MeanReopening + blockedFor).Seconds()
		otherwise = direct.plus(effort{wait, wait}, 1)
	}

	shut := msgs.StillShut(start + seconds(leg.TimeToReach) - leg.SeenAt)
	return effort{}.plus(direct, 1-shut).plus(otherwise, shut)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// sketch is a future in the making.
type sketch struct {
	*weighing
	order []step
	from  msgs.Leg // where the next leg starts
	spent effort

	// By mission:
	plans    []plan
	finishes []effort // of its last step so far
}

func (w *weighing) present() sketch {
	k := sketch{weighing: w, from: msgs.Leg{FromRobot: true}, finishes: make([]effort, len(w.missions))}
	for _, m := range w.missions {
		k.plans = append(k.plans, m.plan)
	}
	return k
}

func (k *sketch) clone() sketch {
	c := *k
	c.order, c.plans, c.finishes = slices.Clone(k.order), slices.Clone(k.plans), slices.Clone(k.finishes)
	return c
}

// available returns the steps within the horizon that may come next.
func (k *sketch) available() (steps []step) {
	var bound []step
	for _, s := range k.steps {
		p := &k.plans[slices.Index(k.missions, s.mission)]
		if slices.Contains(p.bound, s.node) {
			bound = append(bound, s)
		} else if slices.Contains(p.next, s.node) {
			steps = append(steps, s)
		}
	}

	if len(bound) > 0 {
		return bound
	}
	return steps
}

func (k *sketch) effort(s step) effort {
	leg := k.from
	leg.End = s.place()

	switch {
	case s.isWait():
		return effort{s.task().Wait.Seconds(), s.task().Wait.Seconds()}
	case !leg.FromRobot && leg.Start == leg.End:
		return effort{}
	default:
		blockedFor := s.mission.records[s.node].blockedFor(k.now)
		return expect(k.estimates[leg], k.now+seconds(k.spent.time), blockedFor)
	}
}

func (k *sketch) take(s step) {
	k.spent = k.spent.plus(k.effort(s), 1)
	k.order = append(k.order, s)
	if !s.isWait() {
		k.from = msgs.Leg{Start: s.place()}
	}

	m := slices.Index(k.missions, s.mission)
	k.plans[m].finish(s.node, task.Done)
	k.finishes[m] = k.spent
}

// rule is a rule of thumb. It orders the steps that may come next.
type rule func(k *sketch, a, b step) int

func cheapestForItsWorth(k *sketch, a, b step) int {
	return cmp.Compare(k.effort(a).cost/a.mission.worth, k.effort(b).cost/b.mission.worth)
}

func soonestDue(k *sketch, a, b step) int {
	return cmp.Or(cmp.Compare(a.mission.due, b.mission.due), cheapestForItsWorth(k, a, b))
}

// finish completes a copy of the sketch by a rule, and appraises it.
func (k *sketch) finish(by rule, budget *int) future {
	c := k.clone()
	for next := c.available(); len(next) > 0; next = c.available() {
		s := slices.MinFunc(next, func(a, b step) int { return by(&c, a, b) })
		c.take(s)
		*budget -= len(c.steps)*len(next) + len(s.mission.plan.progress)
	}

	f, worth := future{order: c.order}, 0.0
	for i, m := range c.missions {
		weight := m.worth
		if c.finishes[i].time <= (m.due - c.now).Seconds() {
			f.value += m.worth
		} else {
			f.late, weight = append(f.late, m), lateWeight*m.worth
		}
		f.cost += weight * c.finishes[i].cost
		worth += weight
	}
	f.cost /= worth
	return f
}
