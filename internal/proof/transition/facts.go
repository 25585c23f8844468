package transition

import (
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/scenario"
)

// Test is a predicate on states.
type Test func(*State) bool

// Test compiles a condition to a test. A belief holds if any robot or agent has it.
func (s *System) Test(c apl.Condition) Test {
	var tests []Test
	for _, a := range c.Atoms {
		tests = append(tests, s.fact(a))
	}

	return func(state *State) bool {
		var facts apl.Set
		for atom, test := range tests {
			facts.Put(atom, test(state))
		}
		return c.Holds(&facts)
	}
}

func (s *System) fact(a apl.Atom) Test {
	if sensor := s.sensor(a); sensor != nil {
		return anyRobot(sensor)
	}
	if rules := s.Site.Rules; rules != nil && rules.Find(a.Text) != apl.None {
		atom := rules.Find(a.Text)
		return AnyMission(func(m *Mission) bool { return m.Mind.Beliefs.Has(atom) })
	}

	mission := slices.IndexFunc(s.Errands, func(e *Errand) bool { return e.Name == a.Argument })
	switch a.Name {
	case scenario.Achieved:
		return func(state *State) bool { return state.Missions[mission].Status == Achieved }
	case scenario.Failed:
		return func(state *State) bool { return state.Missions[mission].Status == Failed }
	case scenario.Goal:
		return s.hasGoal(a.Inner())
	default:
		return Stranded
	}
}

// hasGoal returns a test that some mission still has a goal. A mission has its goals even before it
// begins.
func (s *System) hasGoal(literal string) Test {
	goal, _ := s.Site.Rules.GoalSet([]string{literal}) // the scenario has been checked
	return func(state *State) bool {
		for i, e := range s.Errands {
			if m := &state.Missions[i]; m.Status == Running && e.Tree == nil && m.Mind.Goals&goal != 0 ||
				m.Status == Waiting && e.Goals&goal != 0 {
				return true
			}
		}
		return false
	}
}

// Stranded tests for a robot that needs its dock, and is cut off from it.
var Stranded = anyRobot(func(r *Robot) bool { return r.Stranded })

func anyRobot(test func(*Robot) bool) Test {
	return func(state *State) bool { return some(state.Robots, test) }
}

// AnyMission returns a test that is true if some mission passes the given test.
func AnyMission(test func(*Mission) bool) Test {
	return func(state *State) bool { return some(state.Missions, test) }
}

func some[T any](items []T, test func(*T) bool) bool {
	for i := range items {
		if test(&items[i]) {
			return true
		}
	}
	return false
}

// Dropped tests for an agent that has ended with a goal unachieved.
func (s *System) Dropped(state *State) bool {
	for i, e := range s.Errands {
		if e.Tree == nil && state.Missions[i].Status == Failed {
			return true
		}
	}
	return false
}

// Inconsistent tests for an agent that believes two things which exclude each other.
func (s *System) Inconsistent(state *State) bool {
	return some(state.Missions, func(m *Mission) bool {
		_, clash := s.Rules.Clash(&m.Mind)
		return clash
	})
}

// Beliefs returns the most beliefs that any agent holds in a state: without its sensed beliefs, and with
// them.
func (s *System) Beliefs(state *State) (own, all int) {
	for i := range state.Missions {
		beliefs := &state.Missions[i].Mind.Beliefs
		own, all = max(own, beliefs.Without(s.Rules.Sensed).Count()), max(all, beliefs.Count())
	}
	return own, all
}
