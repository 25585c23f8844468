package modelcheck_test

import (
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/proof/modelcheck"
)

// textSystem is a system such as "a1b b?a": each move has a state, a class and a state. It starts at a,
// and z is its goal. Moves of class ? are optional, and all others are steps.
type textSystem string

func (textSystem) Initial() []byte { return []byte("a") }

func (s textSystem) Successors(state []byte, visit func([]byte, modelcheck.Label)) {
	for move := range strings.FieldsSeq(string(s)) {
		if move[0] == state[0] && move[1] == '?' {
			visit([]byte(move[2:]), modelcheck.Optional)
		} else if move[0] == state[0] {
			visit([]byte(move[2:]), modelcheck.Own(int(move[1]-'0'))|modelcheck.Step)
		}
	}
}

func (s textSystem) graph() (g *modelcheck.Graph, goal modelcheck.Set) {
	g = modelcheck.New(s)
	g.Grow(100)
	for state := range g.States() {
		goal = append(goal, string(g.State(state)) == "z")
	}
	return g, goal
}

func spell(g *modelcheck.Graph, run *modelcheck.Run) (text string) {
	if run == nil {
		return "none"
	}
	for _, hops := range [][]modelcheck.Hop{run.Lead, run.Loop} {
		for _, h := range hops {
			text += string(g.State(h.From))
		}
		text += "|"
	}
	return text
}

func TestOnlyFairRunsAvoidAGoal(t *testing.T) {
	for system, want := range map[textSystem]string{
		"a1b b1z":                     "none",
		"a1b a1z b1c":                 "ab||", // it ends
		"a1b b?z":                     "a||",  // and need not take an optional move
		"a1z a?b b1a":                 "none", // bad luck does not last
		"a1b b1a a1z":                 "|ab|", // but an agent may keep choosing badly
		"a1b b1a a2z":                 "none", // another gets its turn, though it is not always ready
		"a1b b1a a2z b1c c1b":         "a|bc|",
		"a1a a2b b2a":                 "|aab|", // a loop has a move of each
		"a?b a1z b1c c1c":             "ab|c|",
		"a1b b1c c1d d1z a1c c1e e1e": "ac|e|",
	} {
		if g, goal := system.graph(); spell(g, g.Avoid(goal)) != want {
			t.Errorf("%s: got %s, want %s", system, spell(g, g.Avoid(goal)), want)
		}
	}
}

func TestStepsAreCounted(t *testing.T) {
	g, goal := textSystem("a1b a1z b?c c?b c1d d1z z1y").graph()
	fewest, _ := g.Fewest(goal)
	if g.Most(modelcheck.Step, goal) != 3 || g.Most(modelcheck.Step, nil) != 4 || fewest != 1 ||
		spell(g, g.Exceed(2, goal)) != "abcd||" || g.Exceed(3, goal) != nil {
		t.Error(g.Most(modelcheck.Step, goal), g.Most(modelcheck.Step, nil), fewest, spell(g, g.Exceed(2, goal)))
	}

	g, goal = textSystem("a1b b?a b1z").graph()
	if g.Most(modelcheck.Step, goal) != modelcheck.Unbounded || spell(g, g.Exceed(2, goal)) != "abab||" {
		t.Error(g.Most(modelcheck.Step, goal), spell(g, g.Exceed(2, goal)))
	}
}
