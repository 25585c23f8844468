// Package promela exports a mission of goals, with its world and properties, for the model checker Spin.
// It translates the rules itself, and may use no step function of package apl or package transition, so
// that Spin and the verifier check each other. Its doors shut at any time, whereas the doors of package
// transition shut as late as they can.
package promela

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/scenario"
)

// Heading starts the text of a model.
const Heading = `/* A model for Spin, as "milou verify" exported it. */`

// Model is a Promela file.
type Model struct {
	Text   string  `json:"-"`
	Claims []Claim `json:"claims"`
}

// Claim is the LTL formula for a property. The property holds if Spin finds no error in the claim. If the
// claim is Negated, the property holds if Spin finds an error.
type Claim struct {
	Name     string `json:"name"`
	Property string `json:"property"`
	Negated  bool   `json:"negated"`
}

type writer struct {
	*transition.Layout
	rules *apl.Program
	text  strings.Builder
}

// Export returns a scenario's model.
func Export(s *scenario.Scenario) (*Model, error) {
	limited := func(count int) bool { return count != scenario.AnyNumber }
	if slices.ContainsFunc(slices.Collect(maps.Values(s.Assume.MayFail)), limited) || len(s.Missions) != 1 ||
		!s.HasGoals() || len(s.Mates) > 0 || s.Missions[0].Repeats() ||
		s.Site.Reserve != nil && !s.Assume.SteadyBattery ||
		len(s.Assume.MayCloseBriefly)+len(s.Assume.LiftsMayPause) > 0 {
		return nil, errors.New("the export is of one robot with one mission of goals that does not repeat, and" +
			" of doors and lifts that fail for good and skills that fail any number of times;" +
			" take the rest out, and set may_drain to false")
	}
	l, err := transition.NewLayout(s)
	if err != nil {
		return nil, err
	}

	w := &writer{Layout: l, rules: s.Site.Rules}
	w.line(Heading)
	w.writeDeclarations()
	w.writeWorld()
	w.writeInlines()
	w.writeProcess()
	claims := w.writeClaims()
	return &Model{w.text.String(), claims}, nil
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.text, format+"\n", args...) }

// comment makes a user's text safe inside a Promela comment.
var comment = strings.NewReplacer("*/", "* /", "\\", "/").Replace

var notation = apl.Notation{True: "true", False: "false", Not: "!", And: " && ", Or: " || "}

func (w *writer) formula(f *apl.Formula) string {
	return "(" + f.Write(notation, func(atom int) string { return fmt.Sprintf("belief[%d]", atom) }) + ")"
}

func (w *writer) writeDeclarations() {
	for i, a := range w.rules.Atoms {
		w.line("/* belief[%d]: %s */", i, comment(a.Text))
	}
	w.line("bool belief[%d], goal[%d];", len(w.rules.Atoms), len(w.rules.Goals))
	w.line("short plan_at[%d]; /* of each rule's plan, from 1; or 0 */", len(w.rules.Rules))
	w.line("byte rank[%d]; /* each rule's place in the agenda, from 1; or 0 */", len(w.rules.Rules))
	w.line("bool shut[%d], seen[%[1]d], in_reach[%d];", len(w.Doors)+1, len(w.Floors[0].Areas))
	w.line("short area, at, anchor; /* places count from 1 */")
	w.line("bool ready, broken, ok, is_over, ended, calm;")
	w.line("int steps;")
	w.line("#define GOALS (%s)", join(len(w.rules.Goals), " || ", "goal[%d]"))
	w.line("#define PLANS (%s)", join(len(w.rules.Rules), " || ", "plan_at[%d] > 0"))
}

// join formats each number below count, and joins the results with link.
func join(count int, link, format string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, link)
}

// sensed returns the expression for what the robot now knows of an atom, and whether the atom is a sensed
// one.
func (w *writer) sensed(a apl.Atom) (_ string, is bool) {
	switch door := slices.Index(w.Doors, slices.Index(w.Site.DoorNames(), a.Argument)); {
	case a.Name == apl.At:
		return fmt.Sprintf("(at == %d)", w.Named(a.Argument)+1), true
	case a.Name == apl.Shut && door >= 0:
		return fmt.Sprintf("seen[%d]", door), true
	default:
		return "false", a.Name == apl.Shut || a.Name == apl.Battery || a.Name == apl.Told
	}
}

func (w *writer) fact(a apl.Atom) string {
	if text, is := w.sensed(a); is {
		return text
	}
	if atom := w.rules.Find(a.Text); atom != apl.None {
		return fmt.Sprintf("belief[%d]", atom)
	}

	switch a.Name {
	case scenario.Achieved:
		return "(is_over && !GOALS)"
	case scenario.Failed:
		return "(is_over && GOALS)"
	case scenario.Goal:
		return fmt.Sprintf("(!is_over && goal[%d])", slices.Index(w.rules.GoalNames(^uint64(0)), a.Inner()))
	default:
		return "false"
	}
}

// writeClaims writes the claim for each property. The claims of liveness are about the runs in which the
// world grows calm in the end.
func (w *writer) writeClaims() (claims []Claim) {
	for i, p := range w.PropertiesToCheck() {
		holds := "true"
		if p.Condition.Formula != nil {
			holds = p.Condition.Write(notation, func(atom int) string { return w.fact(p.Condition.Atoms[atom]) })
		}
		w.line("#define fact%d (ready && (%s))", i, holds)

		formula := map[string]string{
			scenario.Missions:    "(<> calm) -> (<> (is_over && !GOALS))",
			scenario.Maintenance: "[] (ready -> fact#)",
			scenario.Always:      "[] (ready -> fact#)",
			scenario.AfterEvery:  "[] (ended -> fact#)",
			scenario.AfterSome:   "[] (ended -> !fact#)",
			scenario.Eventually:  "(<> calm) -> (<> fact#)",
		}[p.Kind]
		if p.Within > 0 {
			formula = fmt.Sprintf("(<> calm) -> (<> (fact# && steps <= %d))", p.Within)
		}
		w.line("ltl claim%d { %s }", i+1, strings.ReplaceAll(formula, "#", fmt.Sprint(i)))
		claims = append(claims, Claim{fmt.Sprint("claim", i+1), p.String(), p.Kind == scenario.AfterSome})
	}
	return claims
}
