package agents

import (
	"math"
	"slices"
)

// Evaluation is how an agent does in a task environment.
type Evaluation struct {
	// Failure is a shortest run on which it fails, unless it Succeeds on all. Endless says that
	// the run then goes on for ever.
	Succeeds bool
	Failure  []Turn
	Endless  bool

	Chance  float64 // of success
	Utility float64 // expected; minus infinity if that does not settle
}

// system holds all the runs of an agent in an environment.
type system struct {
	task   Task
	points []point
}

// point is where some runs have come to.
type point struct {
	situation
	internal int // None if the agent does not know what to do with its percept

	from    int // the point before, on a shortest run to it
	action  int // that led here
	next    []link
	misstep bool // the agent's action cannot be taken
}

type link struct {
	to              int
	chance, utility float64
}

func newSystem(env Environment, t Task, a *Agent) *system {
	type key struct {
		situation
		internal int
	}
	s := &system{task: t, points: []point{{situation: t.enter(0, false), from: None}}}
	numbers := map[key]int{{s.points[0].situation, 0}: 0}

	for i := 0; i < len(s.points); i++ {
		p, actions := s.points[i], env.Actions(s.points[i].state)
		if len(actions) == 0 {
			s.points[i].internal = 0 // nothing is asked of it
		}
		if len(actions) == 0 || p.internal == None {
			continue
		}

		action := a.Action[p.internal]
		if s.points[i].misstep = !slices.Contains(actions, action); s.points[i].misstep {
			continue
		}
		for _, o := range env.Next(p.state, action) {
			k := key{t.enter(o.State, p.achieved), None}
			if next, knows := a.Next[p.internal][env.See(o.State)]; knows {
				k.internal = next
			}
			if _, known := numbers[k]; !known {
				numbers[k], s.points = len(s.points), append(s.points, point{
					situation: k.situation, internal: k.internal, from: i, action: action,
				})
			}
			s.points[i].next = append(s.points[i].next, link{numbers[k], o.Chance, o.Utility})
		}
	}
	return s
}

// Evaluate follows all the runs of an agent. One ends where the agent does not know what to do.
func Evaluate(env Environment, t Task, a *Agent) Evaluation {
	s := newSystem(env, t, a)
	e := Evaluation{Chance: s.chance(), Utility: s.utility(func(situation) float64 { return 0 })}

	at, endless := s.failure(func(p situation) bool { return p.achieved })
	for e.Succeeds, e.Endless = at == None, endless; at > 0; at = s.points[at].from {
		e.Failure = append(e.Failure, Turn{s.points[at].action, s.points[at].state})
	}
	slices.Reverse(e.Failure)
	return e
}

// Situations returns the states that the environment can be in, for each of an agent's.
func Situations(env Environment, t Task, a *Agent) [][]int {
	states := make([][]int, len(a.Action))
	for _, p := range newSystem(env, t, a).points {
		if p.internal != None && len(env.Actions(p.state)) > 0 {
			states[p.internal] = append(states[p.internal], p.state)
		}
	}
	return states
}

// failure returns the first point at which a run fails, or from which one can go on for ever with nothing
// achieved; or else None. It asks hopeful about the points where the agent does not know what to do.
func (s *system) failure(hopeful func(situation) bool) (at int, endless bool) {
	at = slices.IndexFunc(s.points, func(p point) bool {
		if p.internal == None {
			return s.task.broken(p.situation) || !hopeful(p.situation)
		}
		return s.task.broken(p.situation) || len(p.next) == 0 && !p.achieved
	})
	if at != None {
		return at, false
	}

	ends := make([]bool, len(s.points))
	sweep(len(ends), func(i int) bool {
		was, p := ends[i], &s.points[i]
		ends[i] = p.achieved || !slices.ContainsFunc(p.next, func(l link) bool { return !ends[l.to] })
		return ends[i] != was
	})
	if ends[0] {
		return None, false
	}

	at = 0
	for seen := map[int]bool{}; !seen[at]; {
		seen[at] = true
		at = s.points[at].next[slices.IndexFunc(s.points[at].next, func(l link) bool { return !ends[l.to] })].to
	}
	return at, true
}

// solve finds a value for each point, from a first guess. One with no link keeps that.
func (s *system) solve(
	guess func(*point) (value float64, final bool), gain func(link) float64,
) (_ []float64, settled bool) {
	values, final := make([]float64, len(s.points)), make([]bool, len(s.points))
	for i := range values {
		values[i], final[i] = guess(&s.points[i])
	}

	return values, sweep(len(values), func(i int) bool {
		if final[i] || len(s.points[i].next) == 0 {
			return false
		}
		was, sum := values[i], 0.0
		for _, l := range s.points[i].next {
			sum += l.chance * (gain(l) + values[l.to])
		}
		values[i] = sum
		return math.Abs(sum-was) > precision
	})
}

func (s *system) chance() float64 {
	oneIf := map[bool]float64{true: 1}
	values, _ := s.solve(func(p *point) (float64, bool) {
		return oneIf[p.achieved && !s.task.broken(p.situation)], s.task.broken(p.situation)
	}, func(link) float64 { return 0 })
	return values[0]
}

// utility asks beyond about the points where the agent does not know what to do.
func (s *system) utility(beyond func(situation) float64) float64 {
	values, settled := s.solve(func(p *point) (float64, bool) {
		if p.internal == None {
			return beyond(p.situation), true
		}
		return 0, false
	}, func(l link) float64 { return l.utility })
	if !settled {
		return math.Inf(-1)
	}
	return values[0]
}
