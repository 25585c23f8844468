package meta

import (
	"math"
	"slices"
)

// Policy holds the learned action for each state that has been seen often enough.
type Policy map[State]Rule

// PolicyVersion is the version of the policy file format. It changes with the features and their bounds.
const PolicyVersion = 1

// Rule is what has been learned of a state.
type Rule struct {
	Action Action
	Seen   int     // how often the state occurred in training
	Gain   float64 // the worth that the action gains over the action of SHS
}

// Choice is one step of an episode.
type Choice struct {
	State
	Action Action
	Time   float64 // s
	Reward float64 // the worth earned by the missions that the choice could affect
}

const (
	// minTrials is how often an action must have been tried in a state before it counts.
	minTrials = 20

	// minZScore is the number of standard errors by which an action must beat the action of SHS to replace
	// it.
	minZScore = 2

	// discount is the discount factor of each transition.
	discount = 0.5
)

// Model is a Markov decision process, as estimated from episodes.
type Model struct {
	stride  float64       // s, the least time that a transition spans
	numbers map[State]int // the index of each state in states
	states  []stateStats
}

type stateStats struct {
	State
	actions []actionStats // in the order of Question.Actions
	value   float64
}

// actionStats is what has followed from one action in one state.
type actionStats struct {
	count           float64
	reward, squared float64 // the sum of the rewards, and of their squares
	next            []transition
	q               float64
}

// transition counts the times that a state has followed.
type transition struct {
	state int
	count float64
}

// NewModel returns a model that has seen no episode. A transition leads to the first choice that is at
// least stride seconds later. The features tell too little for a shorter stride: what a choice has done
// would be forgotten before it had paid off.
func NewModel(stride float64) *Model { return &Model{stride: stride, numbers: map[State]int{}} }

func (m *Model) number(s State) int {
	if _, known := m.numbers[s]; !known {
		m.numbers[s] = len(m.states)
		m.states = append(m.states, stateStats{State: s, actions: make([]actionStats, len(s.Question.Actions()))})
	}
	return m.numbers[s]
}

// Observe counts one robot's choices in an episode, which are in order of time.
func (m *Model) Observe(choices []Choice) {
	next := 0
	for _, c := range choices {
		for next < len(choices) && choices[next].Time < c.Time+m.stride {
			next++
		}

		from := m.number(c.State)
		t := &m.states[from].actions[slices.Index(c.Question.Actions(), c.Action)]
		t.count++
		t.reward += c.Reward
		t.squared += c.Reward * c.Reward
		if next < len(choices) {
			t.leadTo(m.number(choices[next].State))
		}
	}
}

func (t *actionStats) leadTo(state int) {
	at := slices.IndexFunc(t.next, func(n transition) bool { return n.state == state })
	if at < 0 {
		at = len(t.next)
		t.next = append(t.next, transition{state: state})
	}
	t.next[at].count++
}

// Solve finds the best policy of the model, by value iteration on Q.
func (m *Model) Solve() Policy {
	const settled, maxSweeps = 1e-4, 2000

	for range maxSweeps {
		if m.sweep() < settled {
			break
		}
	}

	policy := Policy{}
	for i := range m.states {
		s := &m.states[i]
		best, baseline := m.choose(s)
		if s.actions[best].count < minTrials {
			continue
		}

		rule := Rule{Action: s.Question.Actions()[best], Gain: s.actions[best].q - s.actions[baseline].q}
		for _, t := range s.actions {
			rule.Seen += int(t.count)
		}
		policy[s.State] = rule
	}
	return policy
}

// sweep brings each value up to date, and returns the largest change.
func (m *Model) sweep() (change float64) {
	for i := range m.states {
		s := &m.states[i]
		for a := range s.actions {
			t := &s.actions[a]
			total := t.reward
			for _, n := range t.next {
				total += discount * n.count * m.states[n.state].value
			}
			t.q = total / max(t.count, 1)
		}

		best, _ := m.choose(s)
		change = max(change, math.Abs(s.actions[best].q-s.value))
		s.value = s.actions[best].q
	}
	return change
}

// choose returns the action with the highest Q among the actions that beat the baseline significantly (a
// z-test). The baseline is the action of SHS. Without the test, chance would decide the many states that
// are seldom seen.
func (m *Model) choose(s *stateStats) (best, baseline int) {
	baseline = slices.Index(s.Question.Actions(), sophisticated(s.State))
	best = baseline
	base := &s.actions[baseline]

	for a := range s.actions {
		t := &s.actions[a]
		if min(t.count, base.count) >= minTrials && t.q > s.actions[best].q &&
			t.q-base.q > minZScore*math.Sqrt(t.variance()+base.variance()) {
			best = a
		}
	}
	return best, baseline
}

// variance returns the variance of the mean reward: the square of its standard error.
func (t *actionStats) variance() float64 {
	mean := t.reward / t.count
	return max(0, t.squared/t.count-mean*mean) / t.count
}
