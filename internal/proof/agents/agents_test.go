package agents_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/milou-robot/milou/internal/proof/agents"
)

const actions, percepts = 2, 2

// table is an environment that is written out in full.
type table struct {
	next      [][actions][]agents.Outcome
	seen      []int
	good, bad []bool
	kind      int // the kind of task: 0 for achievement, 1 for maintenance, 2 for both
}

func (e *table) Actions(int) []int                       { return []int{0, 1} }
func (e *table) Next(state, action int) []agents.Outcome { return e.next[state][action] }
func (e *table) See(state int) int                       { return e.seen[state] }

func (e *table) task() (t agents.Task) {
	if e.kind != 1 {
		t.Good = func(state int) bool { return e.good[state] }
	}
	if e.kind != 0 {
		t.Bad = func(state int) bool { return e.bad[state] }
	}
	return t
}

// random returns an environment with loops, or else with layers that end every run after three actions.
func random(seed uint64, layered bool) *table {
	const width, layers = 3, 3

	r := rand.New(rand.NewPCG(seed, 4))
	size := 5
	if layered {
		size = 1 + width*layers
	}
	e := &table{next: make([][actions][]agents.Outcome, size), kind: int(seed % 3)}
	for state := range size {
		e.seen = append(e.seen, r.IntN(percepts))
		e.good = append(e.good, state > 0 && r.IntN(3) == 0)
		e.bad = append(e.bad, state > 0 && r.IntN(3) == 0)

		first, choices := 0, size
		if layered {
			first, choices = 1+(state+width-1)/width*width, width
		}
		for action := 0; action < actions && first < size; action++ {
			count := []int{0, 1, 1, 1, 2, 2, 2, 2, 2, 3}[r.IntN(10)]
			for _, offset := range r.Perm(choices)[:count] {
				e.next[state][action] = append(e.next[state][action],
					agents.Outcome{State: first + offset, Chance: 1 / float64(count), Utility: float64(r.IntN(9) - 4)})
			}
		}
	}
	return e
}

// machine is an agent as the lecture notes have it, with no state left out.
type machine struct {
	action []int
	next   [][percepts]int
}

// succeeds follows every run of a machine, until the run ends or repeats.
func (m machine) succeeds(e *table, state, internal int, achieved bool, path map[[3]int]bool) bool {
	achieved = achieved || e.kind == 1 || e.good[state]
	here := [3]int{state, internal, map[bool]int{true: 1}[achieved]}
	if e.kind != 0 && e.bad[state] {
		return false
	}
	outcomes := e.next[state][m.action[internal]]
	if path[here] || len(outcomes) == 0 {
		return achieved
	}

	path[here] = true
	defer delete(path, here)
	for _, o := range outcomes {
		if !m.succeeds(e, o.State, m.next[internal][e.seen[o.State]], achieved, path) {
			return false
		}
	}
	return true
}

func (m machine) wins(e *table) bool { return m.succeeds(e, 0, 0, false, map[[3]int]bool{}) }

func (m machine) utility(e *table, state, internal int) (sum float64) {
	for _, o := range e.next[state][m.action[internal]] {
		sum += o.Chance * (o.Utility + m.utility(e, o.State, m.next[internal][e.seen[o.State]]))
	}
	return sum
}

func asMachine(a *agents.Agent) (m machine) {
	for state, action := range a.Action {
		m.action = append(m.action, action)
		m.next = append(m.next, [percepts]int{a.Next[state][0], a.Next[state][1]})
	}
	return m
}

// machines returns every machine that has a number of states.
func machines(states int) (all []machine) {
	for code := range int(math.Pow(float64(actions*states*states), float64(states))) {
		var m machine
		for range states {
			m.action = append(m.action, code%actions)
			m.next = append(m.next, [percepts]int{code / actions % states, code / actions / states % states})
			code /= actions * states * states
		}
		all = append(all, m)
	}
	return all
}

// historyMachines returns a machine for every function from a history of up to two percepts to an action.
func historyMachines() (all []machine) {
	const histories = 7

	for code := range 1 << histories {
		var m machine
		for h := range histories {
			m.action = append(m.action, code>>h&1)
			m.next = append(m.next, [percepts]int{min(2*h+1, histories-1), min(2*h+2, histories-1)})
		}
		all = append(all, m)
	}
	return all
}

// reactive returns every function from a percept to an action.
func reactive(e *table) (all []machine) {
	next := [percepts]int{e.seen[0], 1 - e.seen[0]}
	for code := range actions * actions {
		all = append(all, machine{[]int{code % actions, code / actions}, [][percepts]int{next, next}})
	}
	return all
}

// best returns the highest expected utility among some machines, and among the machines that win.
func best(e *table, class []machine) (ofAll, ofWinners float64) {
	ofAll, ofWinners = math.Inf(-1), math.Inf(-1)
	for _, m := range class {
		ofAll = max(ofAll, m.utility(e, 0, 0))
		if m.wins(e) {
			ofWinners = max(ofWinners, m.utility(e, 0, 0))
		}
	}
	return ofAll, ofWinners
}

func worth(e *table, a *agents.Agent, err error) float64 {
	if a == nil || err != nil {
		return math.Inf(-1)
	}
	return asMachine(a).utility(e, 0, 0)
}

func alike(a, b float64) bool { return a == b || math.Abs(a-b) < 1e-6 }

func TestSynthesisAgreesWithEnumeratingAllAgents(t *testing.T) {
	all, tally := historyMachines(), map[string]int{}
	for seed := range uint64(600) {
		e := random(seed, true)
		optimum, ofWinners := best(e, all)

		agent, err := agents.Synthesise(e, e.task(), 1e4)
		if err != nil || (agent == nil) != math.IsInf(ofWinners, -1) || agent != nil &&
			!asMachine(agent).wins(e) {
			t.Errorf("seed %d: %+v, %v, and the best winner has %g", seed, agent, err, ofWinners)
		}
		tally[fmt.Sprint(e.kind, agent == nil)]++

		agent, err = agents.Optimal(e, 1e4)
		if got := agents.Evaluate(e, e.task(), agent); !alike(worth(e, agent, err), optimum) ||
			!alike(got.Utility, optimum) ||
			got.Succeeds != asMachine(agent).wins(e) || got.Succeeds != alike(got.Chance, 1) {
			t.Errorf("seed %d: %+v, and the optimum is %g", seed, got, optimum)
		}
	}
	for kind, count := range tally {
		if count < 20 || len(tally) != 6 {
			t.Errorf("%s is rare: %v", kind, tally)
		}
	}
}

func TestBoundedOptimalAgentsAreTheBestOfTheirClass(t *testing.T) {
	classes, gains := [][]machine{machines(1), machines(2), machines(3)}, 0
	for seed := range uint64(60) {
		e, before := random(seed, true), math.Inf(-1)
		for states, class := range append([][]machine{reactive(e)}, classes...) {
			ofAll, ofWinners := best(e, class)
			for sure, want := range map[bool]float64{false: ofAll, true: ofWinners} {
				agent, err := agents.Bounded(e, e.task(),
					agents.Bound{States: states, Reactive: states == 0, Sure: sure}, 1e5)
				if !alike(worth(e, agent, err), want) || agent != nil && states > 0 && len(agent.Action) > states {
					t.Errorf("seed %d, %d states, sure %t: %+v, %v, and want %g", seed, states, sure, agent, err, want)
				}
			}
			if states > 1 && ofAll > before+1e-6 {
				gains++
			}
			before = ofAll
		}
	}
	if gains < 10 {
		t.Errorf("memory paid only %d times", gains)
	}
}

func TestWhereRunsMayNeverEndAnAgentIsFoundIfASmallOneExists(t *testing.T) {
	small, found := machines(3), 0
	for seed := range uint64(120) {
		e := random(seed, false)
		agent, err := agents.Synthesise(e, e.task(), 1e4)
		if err != nil || agent != nil && !asMachine(agent).wins(e) {
			t.Fatalf("seed %d: %+v, %v", seed, agent, err)
		}
		if agent != nil {
			found++
		}
		for i := 0; i < len(small) && agent == nil; i++ {
			if small[i].wins(e) {
				t.Fatalf("seed %d: none was found, but %+v succeeds", seed, small[i])
			}
		}
	}
	if found < 20 || found > 100 {
		t.Errorf("%d of 120 had an agent", found)
	}
}
