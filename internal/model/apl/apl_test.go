package apl_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/internal/model/apl"
)

func parse(t *testing.T, text string) *apl.Program {
	t.Helper()
	p, _, err := apl.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func start(p *apl.Program) *apl.Agent {
	return &apl.Agent{Program: p, Mind: p.Start(1<<len(p.Goals)-1, apl.Set{}), Mission: "m"}
}

// actionsTaken runs an agent and returns the actions that it takes. The action named by failing fails.
func actionsTaken(a *apl.Agent, failing string) (taken []string) {
	for a.Cycles < 40 {
		choice, some := a.Choose()
		if !some {
			break
		}
		if name, is := strings.CutPrefix(a.Describe(&a.Mind, choice), "takes the action "); is {
			taken = append(taken, name)
		}
		a.Take(choice)
		if a.Doing != apl.None {
			a.Report(a.Action(&a.Mind).Name != failing, apl.Set{})
		}
	}
	return taken
}

func TestPlans(t *testing.T) {
	const two = "rule p <- true | do a; do b; believe p  rule q <- true | do c; do d; believe q"

	for _, c := range []struct {
		rules    string
		strategy apl.Strategy
		want     string
	}{
		{two, apl.Atomic, "do a, do b, believe p, do c, do d, believe q"},
		{two, apl.Interleaved, "do c, do a, do d, do b, believe q, believe p"},
		{"beliefs x rule g <- true | if not x { do a } else if x or y { do b } else {} believe g", apl.Atomic,
			"do b, believe g"},
		{"action up pre not a post a pre not b post b rule g <- true | while not b { up } believe g", apl.Atomic,
			"up, up, believe g"},
		{"beliefs dirty(hall) rule not dirty(hall) <- true | believe not dirty( hall )\n goto Dock", apl.Atomic,
			"believe not dirty(hall), goto Dock"},
		{"action bad = do x failure tried rule g <- not tried | bad; do y rule g <- tried | believe g",
			apl.Atomic,
			"bad, believe g"},
		{"action bad = do x rule g <- true | bad; do y", apl.Atomic, "bad"},
		{`rule g <- true | goto "Room 1"; wait 1 min; goto post; believe g # done`, apl.Atomic,
			`goto "Room 1", wait 1min, goto "post", believe g`},
	} {
		a := start(parse(t, c.rules).Under(c.strategy, apl.Depth))
		if got := strings.Join(actionsTaken(a, "bad"), ", "); got != c.want {
			t.Errorf("%s, %s: got %s", c.rules, c.strategy, got)
		}
	}
}

func TestErrorsSayWhereAndWhatWasExpected(t *testing.T) {
	many := func(count int, format string) (text string) {
		for i := range count {
			text += fmt.Sprintf(format, i)
		}
		return text
	}

	const rule = "rule g <- true | "
	for _, c := range [][2]string{
		{"", "1:1: there is no rule"},
		{"g <- true | do a", `1:1: expected "rule", "action", "beliefs" or "exclusive", and found "g"`},
		{rule + "do a\nh <- x | y", `2:1: expected "rule" before this rule`},
		{"rule g :- true | do a", `1:8: expected "<-" after the rule's goal, and found ":"`},
		{"rule g <- a & b | do a", `1:13: expected "|" before the plan, or "and" or "or", and found "&"; write`},
		{rule + "\n", "1:17: expected a plan, and found the end"},
		{rule + "do a do b", `1:23: expected ";" or a new line after the step`},
		{rule + "if a then do b", `1:23: expected "{" to open a plan, and found "then"`},
		{rule + "while a { do b\n", `1:32: expected "}" to close the plan, and found the end`},
		{"rule é <- true | wait soon", "1:23: expected a duration such as 10s or 5m"},
		{rule + `goto "Lab`, `1:23: expected the name of a place, and found "\""; the quote is not closed`},
		{"action lift " + rule + "lfit", `1:30: unknown action "lfit"; did you mean "lift"?`},
		{"action a action a", "1:17: two actions are named a"},
		{"action a post p, not p", "1:18: this has p both true and false"},
		{"action a post at(Lab)", "1:15: the robot senses at(Lab) for itself"},
		{"action a failure p", "1:10: only an action that is bound"},
		{"rule g <- battery(full) | wait 1s", "1:11: the robot senses at(PLACE)"},
		{"rule pre <- a | do b", `1:6: expected a belief, such as tidy or at(Lab), and found the keyword "pre"`},
		{"// note", "a comment starts with #"},
		{"rule g <- " + strings.Repeat("(", 1e5), "1:43: this is nested more than 32 deep"},
		{"rule g <- " + strings.Repeat("a(", 1e5), "nested more than 32 deep"},
		{rule + strings.Repeat("if a {", 1e4), "nested more than 32 deep"},
		{many(257, "beliefs b%d\n"), "257:9: there are more than 256 different beliefs"},
		{many(65, "rule g%d <- true | do a\n"), "65:1: there are more than 200 rules or 64 goals"},
		{rule + many(4001, " wait 1%d;"), "more than 4000 steps"},
		{strings.Repeat("#", apl.MaxBytes+1), "larger than 256 KiB"},
	} {
		_, _, err := apl.Parse(c[0])
		p, is := errors.AsType[*apl.Problem](err)
		if !is || !strings.Contains(fmt.Sprintf("%d:%d: %v", p.Line, p.Column, p), c[1]) {
			t.Errorf("%.60q: got %#v, want %s", c[0], err, c[1])
		}
	}
}

func TestABeliefThatNothingMakesTrueIsWarnedOf(t *testing.T) {
	_, warnings, _ := apl.Parse("rule delivered <- at(Lab) | believe deliverd")
	if len(warnings) != 1 || warnings[0].Column != 6 || !strings.Contains(warnings[0].Message, "delivered") {
		t.Error(warnings)
	}
}

func TestASavedAgentIsRestoredUnlessTheRulesHaveChanged(t *testing.T) {
	const text = "rule g <- true | believe p; do a; believe g"
	a := start(parse(t, text))
	a.Take(apl.Apply)
	a.Take(0)
	a.Take(0)
	saved := a.Save()

	if again, err := parse(t, "# A comment.\n"+text).Restore("m", &saved); err != nil ||
		!cmp.Equal(again.Mind, a.Mind) {
		t.Error(again, err)
	}
	if _, err := parse(t, text+"; do b").Restore("m", &saved); err == nil {
		t.Error("it was restored under other rules")
	}
	saved.Plans = []int32{99}
	if _, err := a.Restore("m", &saved); err == nil {
		t.Error("it was restored with a plan that does not exist")
	}
}

// FuzzParse checks that any text gives either an error at a position within it, or a program that runs.
func FuzzParse(f *testing.F) {
	paths, _ := filepath.Glob("../../../examples/rules/*.rules")
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		f.Add(string(text))
	}

	f.Fuzz(func(t *testing.T, text string) {
		if c, err := apl.ParseCondition(text); err == nil {
			if again, err := apl.ParseCondition(c.String()); err == nil && again.String() != c.String() {
				t.Errorf("%s reads back as %s", c, again)
			}
		}

		p, _, err := apl.Parse(text)
		if problem, is := errors.AsType[*apl.Problem](err); is {
			if problem.Line < 1 || problem.Line > 1+strings.Count(text, "\n") || problem.Column < 1 {
				t.Errorf("%+v", problem)
			}
			return
		}
		a := start(p.Under(apl.Interleaved, apl.Breadth))
		actionsTaken(a, "")
		if _, err := p.Restore("m", new(a.Save())); err != nil {
			t.Error(err)
		}
	})
}
