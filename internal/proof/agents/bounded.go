package agents

import (
	"math"
	"slices"
)

// Bound is a class of agents: the agents with at most States internal states, or the reactive agents.
type Bound struct {
	States   int
	Reactive bool

	// Sure admits only the agents that succeed on every run.
	Sure bool
}

// search finds the best agent of a class by branch and bound. It builds agents a transition at a time. It
// drops a partial agent that could not beat the best so far, even if it went on as an agent that sees the
// whole state.
type search struct {
	Bound
	env   Environment
	task  Task
	ideal *arena // the solved game with full observation, which gives the upper bound
	left  int    // the number of points that may still be examined

	agent     Agent       // the partial agent
	reactions map[int]int // the internal state for each percept, in a reactive agent
	best      *Agent
	utility   float64 // the expected utility of the best agent
}

// fullyObservable is an environment in which the agent perceives the whole state.
type fullyObservable struct{ Environment }

func (fullyObservable) See(state int) int { return state }

// Bounded returns the agent of the highest expected utility in a class, or nil if the class is empty.
func Bounded(env Environment, t Task, b Bound, limit int) (*Agent, error) {
	const pointsPerNode = 50

	ideal, err := newArena(fullyObservable{env}, t, false, limit)
	if err != nil {
		return nil, err
	}
	ideal.findWinning()
	ideal.optimise(func(option) bool { return true })

	s := &search{Bound: b, env: env, task: t, ideal: ideal, left: pointsPerNode * limit}
	s.reactions = map[int]int{env.See(0): 0}
	actions := env.Actions(0)
	if len(actions) == 0 {
		actions = []int{None}
	}
	for _, action := range actions {
		s.agent = Agent{}
		s.agent.add(action)
		s.extend()
	}

	if s.left < 0 {
		return nil, ErrTooLarge
	}
	return s.best, nil
}

func (s *search) node(at situation) *node {
	return &s.ideal.nodes[s.ideal.numbers[s.ideal.key([]member{{situation: at}})]]
}

// upperBound returns the most utility that can follow a situation.
func (s *search) upperBound(at situation) float64 {
	if value := s.node(at).value; !math.IsInf(value, -1) {
		return value
	}
	return math.MaxFloat32 // no run from there ends, so nothing is known
}

// extend tries every way to complete the partial agent.
func (s *search) extend() {
	if s.left < 0 {
		return
	}
	runs := newSystem(s.env, s.task, &s.agent)
	s.left -= len(runs.points)
	if slices.ContainsFunc(runs.points, func(p point) bool { return p.illegal }) {
		return
	}

	failure, endless := runs.failure(func(at situation) bool { return s.node(at).won })
	if s.Sure && failure != None || endless && runs.trapped() {
		return
	}
	utility := runs.utility(s.upperBound)
	if s.best != nil && utility <= s.utility+precision {
		return
	}

	if at := slices.IndexFunc(runs.points, func(p point) bool { return p.internal == None }); at >= 0 {
		s.branch(runs.points[runs.points[at].from].internal, runs.points[at].situation)
	} else {
		s.best = s.agent.minimal()
		s.utility = utility
	}
}

// trapped reports whether a run can come to a point from which it cannot end.
func (s *system) trapped() bool {
	ends := make([]bool, len(s.points))
	sweep(len(ends), func(i int) bool {
		was, next := ends[i], s.points[i].next
		ends[i] = len(next) == 0 || slices.ContainsFunc(next, func(l link) bool { return ends[l.to] })
		return ends[i] != was
	})
	return slices.Contains(ends, false)
}

// branch tries each internal state that the agent could go to from the state from, on seeing a state of
// the environment.
func (s *search) branch(from int, at situation) {
	a, percept := &s.agent, s.env.See(at.state)
	try := func(next int) {
		a.Next[from][percept] = next
		s.extend()
		delete(a.Next[from], percept)
	}

	if next, known := s.reactions[percept]; s.Reactive && known {
		try(next)
		return
	}
	for next := 0; !s.Reactive && next < len(a.Action); next++ {
		try(next)
	}

	// The ideal agent's choice comes first, so that a good agent is found early.
	actions := slices.Clone(s.env.Actions(at.state))
	if n := s.node(at); n.choice != None {
		first := slices.Index(actions, n.options[n.choice].action)
		actions[0], actions[first] = actions[first], actions[0]
	}
	for i := 0; i < len(actions) && (s.Reactive || len(a.Action) < s.States); i++ {
		s.reactions[percept] = a.add(actions[i])
		try(s.reactions[percept])
		delete(s.reactions, percept)
		a.Action, a.Next = a.Action[:len(a.Action)-1], a.Next[:len(a.Next)-1]
	}
}
