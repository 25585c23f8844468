package synthesis

import (
	"encoding/binary"
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/proof/agents"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// defaultChance is the chance of a mishap for which none is stated. It serves only to choose among
// policies that all succeed.
const defaultChance = 0.1

// world is a scenario as an agents.Environment. The robot perceives only its last action, and whether
// that succeeded. The robot learns of a door only by going there, so the world need not decide until then
// whether the door is shut.
type world struct {
	*domain
	variant

	states  []state
	numbers map[string]int     // the index of each state, by its key
	system  *transition.System // the verifier's system, which evaluates the properties
}

// variant restricts or simplifies the scenario for one search.
type variant struct {
	spared      []string // doors and skills that never go wrong
	successOnly bool     // nothing counts but success
	narrow      bool     // steps are taken in one order, and doors passed only where some place needs it
	byRelease   bool     // no mission goes before one that is released earlier
}

type state struct {
	spot    int
	shut    regions.Doors
	works   []transition.Work // the progress of each mission
	owed    uint64            // a bit for each "eventually" property that has yet to hold
	percept int
	stopped bool
}

func newWorld(g *domain, v variant) *world {
	w := &world{domain: g, variant: v, numbers: map[string]int{}}
	w.system, _ = transition.New(g.Layout, nil, transition.None) // no mission has goals

	first := state{spot: g.start, shut: g.Closed, percept: agents.None}
	for _, e := range g.Errands {
		first.works = append(first.works, transition.Work{Progress: e.Tree.Start()})
	}
	for i, p := range g.Properties {
		if p.Kind == scenario.Eventually {
			first.owed |= 1 << i
		}
	}
	w.number(first)
	return w
}

// number returns the index of a state, and adds the state if it is new.
func (w *world) number(s state) int {
	for i, p := range w.Properties {
		if s.owed&(1<<i) != 0 && w.meets(p.Condition, &s) {
			s.owed &^= 1 << i
		}
	}

	key := binary.AppendUvarint(nil, s.owed)
	for _, n := range []int{s.spot, int(s.shut), s.percept} {
		key = binary.AppendVarint(key, int64(n))
	}
	for _, work := range s.works {
		for _, n := range []int{work.Anchor, work.Cargo.Loads, work.Cargo.Last} {
			key = binary.AppendVarint(key, int64(n))
		}
		for _, node := range work.Progress {
			key = append(key, byte(node))
		}
	}

	if _, known := w.numbers[string(key)]; !known {
		w.numbers[string(key)] = len(w.states)
		w.states = append(w.states, s)
	}
	return w.numbers[string(key)]
}

func percept(action int, succeeded bool) int {
	if succeeded {
		return 2 * action
	}
	return 2*action + 1
}

func (w *world) See(state int) int { return w.states[state].percept }

// status returns the status of a mission, given the missions that it needs or comes after.
func (w *world) status(s *state, mission int) transition.Status {
	e, status := w.Errands[mission], transition.Running
	for i, other := range slices.Concat(e.Needs, e.After) {
		switch theirs := w.status(s, other); {
		case theirs == transition.Failed && i < len(e.Needs):
			return transition.Failed
		case theirs < transition.Achieved:
			status = transition.Waiting
		}
	}
	if status == transition.Waiting {
		return status
	}
	return e.Status(&s.works[mission])
}

func (w *world) Actions(number int) []int {
	s := &w.states[number]
	if s.stopped || w.breaks(number) {
		return nil
	}

	actions := []int{stop}
	for i := range w.Errands {
		if w.status(s, i) == transition.Running && (!w.byRelease || w.isFirst(s, i)) {
			actions = append(actions, w.stepsOf(s, i)...)
			if w.narrow {
				break
			}
		}
	}

	for i, a := range w.actions {
		if a.Kind == policy.Goto && s.spot != a.to && w.within(s.spot, a.to) ||
			a.Crosses() && !s.shut.Has(a.door) && w.within(s.spot, a.from) && (w.divided || !w.narrow) {
			actions = append(actions, i)
		}
	}
	return actions
}

// isFirst reports whether no running mission is released earlier than the given mission.
func (w *world) isFirst(s *state, mission int) bool {
	for i, e := range w.Errands {
		if e.Release < w.Errands[mission].Release && w.status(s, i) == transition.Running {
			return false
		}
	}
	return true
}

// stepsOf returns the actions on a mission's next steps. A step can be given up if its place is cut off.
func (w *world) stepsOf(s *state, mission int) (actions []int) {
	e, work := w.Errands[mission], &s.works[mission]
	next := e.Tree.NextWith(work.Progress, work.Cargo)
	if w.narrow {
		next = e.OneOrder(next)
	}

	for _, node := range next {
		place, take := e.Where(work, node), w.steps[mission][node]
		switch {
		case place != transition.None && !w.floor.Joins(w.spots[s.spot].area, w.spots[place].area, s.shut):
			actions = append(actions, take+1)
		case !w.floor.Affords(e.Stay(node), place) || !e.Pays(work) || e.Overloads(work, node, w.floor.Capacity):
		case place == transition.None || w.within(s.spot, place):
			actions = append(actions, take)
		}
	}
	return actions
}

func (w *world) Next(number, index int) (outcomes []agents.Outcome) {
	if !slices.Contains(w.Actions(number), index) {
		return nil
	}

	before := w.states[number]
	a := &w.actions[index]
	outcome := func(succeeded bool, chance float64, to int, change func(*state) (seconds, gain float64)) {
		s := before
		s.spot, s.percept = to, percept(index, succeeded)
		seconds, gain := change(&s)
		next := w.number(s)
		outcomes = append(outcomes, agents.Outcome{
			State: next, Chance: chance, Utility: w.utility(next, seconds+w.travel(before.spot, to), gain),
		})
	}
	nothing := func(*state) (_, _ float64) { return 0, 0 }

	switch a.Kind {
	case policy.Stop:
		outcome(true, 1, before.spot, func(s *state) (_, _ float64) { s.stopped = true; return 0, 0 })
	case policy.Goto:
		outcome(true, 1, a.to, nothing)
	case policy.GiveUp:
		outcome(true, 1, before.spot, func(s *state) (_, _ float64) { return 0, w.finish(s, a, false) })
	case policy.Pass, policy.Ride:
		possible, chance := w.shuts(a.Name)
		outcome(true, 1-chance, a.from, func(s *state) (_, _ float64) {
			s.spot = a.to
			return w.crossing(a, a.to), 0
		})
		for i, ends := 0, w.setbacks(a); possible && i < len(ends); i++ {
			outcome(false, chance/float64(len(ends)), a.from, func(s *state) (_, _ float64) {
				s.spot, s.shut = ends[i], s.shut|1<<a.door
				return w.crossing(a, ends[i]), 0
			})
		}
	default:
		e := w.Errands[a.mission]
		step, to := &e.Tree.Nodes[a.Node], e.Where(&before.works[a.mission], a.Node)
		possible, chance := w.fails(step)
		if w.MayRefuse(step, to) && !slices.Contains(w.spared, w.Places[to].Name) {
			possible, chance = true, defaultChance
		}
		if to == transition.None {
			to = before.spot
		}
		for _, succeeded := range []bool{true, false} {
			chance = 1 - chance
			if succeeded || possible {
				outcome(succeeded, chance, to, func(s *state) (_, _ float64) {
					return (step.Wait + step.Service + step.Takes).Seconds(),
						w.finish(s, a, succeeded) - task.Mean(step.Costs)
				})
			}
		}
	}
	return outcomes
}

func (w *world) shuts(door string) (possible bool, chance float64) {
	if slices.Contains(w.spared, door) {
		return false, 0
	}
	if chance, stated := w.Assume.Chances[door]; stated && !w.successOnly {
		return true, chance
	}
	return true, defaultChance
}

func (w *world) fails(step *msgs.TaskNode) (possible bool, chance float64) {
	possible, chance = w.Risk(step, defaultChance)
	if !possible || slices.Contains(w.spared, step.Skill) {
		return false, 0
	}
	if w.successOnly {
		chance = defaultChance
	}
	return true, chance
}

// finish ends a step, and returns the worth that this earns.
func (w *world) finish(s *state, a *action, succeeded bool) float64 {
	s.works = slices.Clone(s.works)
	e, work := w.Errands[a.mission], &s.works[a.mission]
	work.Progress = slices.Clone(work.Progress)
	e.Finish(work, a.Node, succeeded)

	status := e.Status(work)
	worth := 0.0
	if status == transition.Running {
		return 0
	}
	ended := transition.Work{Progress: e.Tree.Start()}
	ended.Progress[0] = task.Failed
	if status == transition.Achieved {
		ended.Progress[0] = task.Done
		worth = (e.Importance + 1) * e.Tree.Secured(work.Progress, nil, 0)
	}
	*work = ended
	return worth
}

// utility returns the utility of a transition to a state, which takes some seconds and earns some gain.
func (w *world) utility(state int, seconds, gain float64) float64 {
	// minCost is the least cost of a minute, so that of two policies that earn the same the quicker wins.
	const minCost = 1e-7

	minutes := seconds / 60
	switch {
	case w.successOnly && w.fulfils(state) && !w.breaks(state):
		return 1
	case w.successOnly:
		return -minCost * minutes
	case w.breaks(state):
		gain -= w.Assume.BreachCost
	}
	return gain - max(w.Assume.MinuteCost, minCost)*minutes
}

func (w *world) task() agents.Task { return agents.Task{Good: w.fulfils, Bad: w.breaks} }

// holds reports whether a state meets all the properties of a kind.
func (w *world) holds(kind string, s *state) bool {
	return !slices.ContainsFunc(w.Properties, func(p scenario.Property) bool {
		return p.Kind == kind && !w.meets(p.Condition, s)
	})
}

func (w *world) meets(c apl.Condition, s *state) bool {
	robot := transition.Robot{At: transition.None, Seen: s.shut &^ w.Closed, Stranded: w.stranded(s)}
	if s.spot == w.start {
		robot.At = w.Start(0)
	} else if s.spot < w.start {
		robot.At = s.spot
	}

	view := &transition.State{Robots: []transition.Robot{robot}}
	for i := range w.Errands {
		view.Missions = append(view.Missions, transition.Mission{Status: w.status(s, i)})
	}
	return w.system.Test(c)(view)
}

// stranded reports whether the robot has stopped where a door could cut it off from its dock, there or on
// the way.
func (w *world) stranded(s *state) bool {
	return s.stopped && w.floor.Dock != transition.None && w.mayStrand(s.spot, s.shut)
}

// fulfils reports whether a state is good: the robot has stopped, with everything achieved that is
// checked.
func (w *world) fulfils(state int) bool {
	s := &w.states[state]
	for i := 0; s.stopped && w.Checks(scenario.Missions) && i < len(w.Errands); i++ {
		if w.status(s, i) != transition.Achieved {
			return false
		}
	}
	return s.stopped && s.owed == 0 && w.holds(scenario.AfterEvery, s)
}

// breaks reports whether a state is bad: it breaks the maintenance goal or an "always" property.
func (w *world) breaks(state int) bool {
	s := &w.states[state]
	return w.stranded(s) && w.Checks(scenario.Maintenance) || !w.holds(scenario.Always, s)
}
