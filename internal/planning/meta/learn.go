package meta

import (
	"math"
	"slices"
)

// Policy holds the action for each state that has been seen enough.
type Policy map[State]Rule

// PolicyVersion is that of the files of policies. It changes with the features and their bounds.
const PolicyVersion = 1

// Rule is what has been learned of a state.
type Rule struct {
	Action Action
	Seen   int     // times
	Gain   float64 // in worth, over the action of SHS
}

// Choice is one step of an episode.
type Choice struct {
	State
	Action Action
	Time   float64 // s
	Reward float64 // the worth that came of the missions which it could bear on
}

const (
	// An action counts once it has been tried minTrials times in a state.
	minTrials = 20

	// It takes the place of that of SHS if it is better by sureness standard errors.
	sureness = 2

	// discount is that of each transition.
	discount = 0.5
)

// Model is a Markov decision process, as estimated from episodes.
type Model struct {
	stride  float64 // s
	numbers map[State]int
	states  []modelled
}

type modelled struct {
	State
	actions []tried // as the question lists them
	value   float64
}

// tried is what has followed from one action in one state.
type tried struct {
	count           float64
	reward, squared float64 // sums
	next            []transition
	q               float64
}

// transition counts the times that a state has followed.
type transition struct {
	state int
	count float64
}

// NewModel returns one of no episode. A transition leads to the first choice that is at least a
// stride of seconds later. The features tell too little for a shorter one: what a choice has
// done would be forgotten before it had paid.
func NewModel(stride float64) *Model { return &Model{stride: stride, numbers: map[State]int{}} }

func (m *Model) number(s State) int {
	if _, known := m.numbers[s]; !known {
		m.numbers[s] = len(m.states)
		m.states = append(m.states, modelled{State: s, actions: make([]tried, len(s.Question.Actions()))})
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
		t.count, t.reward, t.squared = t.count+1, t.reward+c.Reward, t.squared+c.Reward*c.Reward
		if next < len(choices) {
			t.leadTo(m.number(choices[next].State))
		}
	}
}

func (t *tried) leadTo(state int) {
	at := slices.IndexFunc(t.next, func(n transition) bool { return n.state == state })
	if at < 0 {
		at, t.next = len(t.next), append(t.next, transition{state: state})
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
		best, usual := m.choose(s)
		if s.actions[best].count < minTrials {
			continue
		}

		rule := Rule{Action: s.Question.Actions()[best], Gain: s.actions[best].q - s.actions[usual].q}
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
		change, s.value = max(change, math.Abs(s.actions[best].q-s.value)), s.actions[best].q
	}
	return change
}

// choose returns the action of the highest Q among those that surely beat the usual one, which
// is that of SHS. Chance would otherwise decide the many states that are seldom seen.
func (m *Model) choose(s *modelled) (best, usual int) {
	usual = slices.Index(s.Question.Actions(), sophisticated(s.State))
	best = usual
	base := &s.actions[usual]

	for a := range s.actions {
		t := &s.actions[a]
		if min(t.count, base.count) >= minTrials && t.q > s.actions[best].q &&
			t.q-base.q > sureness*math.Sqrt(t.doubt()+base.doubt()) {
			best = a
		}
	}
	return best, usual
}

// doubt is the variance of the mean reward.
func (t *tried) doubt() float64 {
	mean := t.reward / t.count
	return max(0, t.squared/t.count-mean*mean) / t.count
}
