package agents

import (
	"math"
	"slices"
)

// Evaluation is how an agent does in a task environment.
type Evaluation struct {
	// If the agent does not succeed on every run, Failure is a shortest run on which it fails. Endless says
	// that the run then goes on for ever.
	Succeeds bool
	Failure  []Turn
	Endless  bool

	Chance  float64 // the probability of success
	Utility float64 // the expected utility; minus infinity if it does not converge
}

// system is the product of an agent and an environment: a Markov chain that holds all the agent's runs.
type system struct {
	task   Task
	points []point
}

// point is a state of the product: a situation with an internal state of the agent.
type point struct {
	situation
	internal int // None if the agent has no transition for its percept

	from    int // the previous point on a shortest run to this point
	action  int // the action that led here from the previous point
	next    []link
	illegal bool // the agent's action cannot be taken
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
			s.points[i].internal = 0 // the run has ended, so the agent needs no transition
		}
		if len(actions) == 0 || p.internal == None {
			continue
		}

		action := a.Action[p.internal]
		s.points[i].illegal = !slices.Contains(actions, action)
		if s.points[i].illegal {
			continue
		}
		for _, o := range env.Next(p.state, action) {
			k := key{t.enter(o.State, p.achieved), None}
			if next, knows := a.Next[p.internal][env.See(o.State)]; knows {
				k.internal = next
			}
			if _, known := numbers[k]; !known {
				numbers[k] = len(s.points)
				s.points = append(s.points, point{
					situation: k.situation, internal: k.internal, from: i, action: action,
				})
			}
			s.points[i].next = append(s.points[i].next, link{numbers[k], o.Chance, o.Utility})
		}
	}
	return s
}

// Evaluate follows all the runs of an agent. A run ends where the agent has no transition for its
// percept.
func Evaluate(env Environment, t Task, a *Agent) Evaluation {
	s := newSystem(env, t, a)
	e := Evaluation{Chance: s.chance(), Utility: s.utility(func(situation) float64 { return 0 })}

	at, endless := s.failure(func(p situation) bool { return p.achieved })
	e.Succeeds, e.Endless = at == None, endless
	for ; at > 0; at = s.points[at].from {
		e.Failure = append(e.Failure, Turn{s.points[at].action, s.points[at].state})
	}
	slices.Reverse(e.Failure)
	return e
}

// Situations returns, for each internal state of an agent, the states that the environment can then be
// in.
func Situations(env Environment, t Task, a *Agent) [][]int {
	states := make([][]int, len(a.Action))
	for _, p := range newSystem(env, t, a).points {
		if p.internal != None && len(env.Actions(p.state)) > 0 {
			states[p.internal] = append(states[p.internal], p.state)
		}
	}
	return states
}

// failure returns the first point at which a run fails, or from which a run can go on for ever with
// nothing achieved; or else None. Where the agent has no transition, mayWin says whether the run may
// still succeed.
func (s *system) failure(mayWin func(situation) bool) (at int, endless bool) {
	at = slices.IndexFunc(s.points, func(p point) bool {
		if p.internal == None {
			return s.task.broken(p.situation) || !mayWin(p.situation)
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

// solve finds the expected value of each point by iterative policy evaluation, from a first guess. A
// point that is final or has no link keeps its guess.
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

// utility returns the expected utility. Where the agent has no transition, beyond gives the utility that
// follows.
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
