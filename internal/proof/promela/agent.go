package promela

import (
	"fmt"
	"strings"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

// writeInlines writes the inline "sense", and the inline "settle", which drops achieved goals and updates
// the agenda.
func (w *writer) writeInlines() {
	p := w.rules
	w.line("inline sense() {")
	for atom := range p.Sensed.All {
		text, _ := w.sensed(p.Atoms[atom])
		w.line("  belief[%d] = %s;", atom, text)
	}
	w.line("  skip\n}\ninline settle() {")
	for i, goal := range p.Goals {
		w.line("  goal[%d] = goal[%[1]d] && belief[%d] == %t;", i, goal.Atom, goal.Negated)
	}

	applies := func(rule int) string {
		return fmt.Sprintf("(goal[%d] && plan_at[%d] == 0 && %s)", p.Rules[rule].Goal, rule,
			w.formula(p.Rules[rule].Guard))
	}
	count := len(p.Rules)
	for rule := range count {
		closeUp := strings.ReplaceAll(join(count, " ", "rank[%[1]d] = rank[%[1]d] - (rank[%[1]d] > rank[#]);"),
			"#", fmt.Sprint(rule))
		w.line("  if :: rank[%d] > 0 && !%s -> %s rank[%[1]d] = 0 :: else fi;", rule, applies(rule), closeUp)
	}
	for i := range count {
		rule, enter := i, "rank[#] = 1 + "+join(count, " + ", "(rank[%d] > 0)")
		if p.Resolution == apl.Depth {
			rule, enter = count-1-i, join(count, " ",
				"rank[%[1]d] = rank[%[1]d] + (rank[%[1]d] > 0);")+" rank[#] = 1"
		}
		w.line("  if :: rank[%d] == 0 && %s -> %s :: else fi;", rule, applies(rule),
			strings.ReplaceAll(enter, "#", fmt.Sprint(rule)))
	}
	w.line("  skip\n}")
}

// writeProcess writes the robot's process: its initial state, and the loop of reasoning cycles.
func (w *writer) writeProcess() {
	p, maxSteps := w.rules, 0
	for _, property := range w.Properties {
		maxSteps = max(maxSteps, property.Within)
	}
	w.line("#define COUNT steps = (steps > %d -> steps : steps + %d)", maxSteps, min(1, maxSteps))

	w.line("active proctype robot() {\n  d_step {")
	for atom := range p.Beliefs.All {
		w.line("    belief[%d] = true;", atom)
	}
	for goal := range p.Goals {
		w.line("    goal[%d] = %t;", goal, w.Errands[0].Goals&(1<<goal) != 0)
	}
	for door := range w.Closed.All {
		w.line("    shut[%d] = true;", door)
	}
	w.line("    at = %d; ready = true\n  };\n  mishaps();\n  d_step { sense(); settle() };", w.Start(0)+1)

	w.line("  do\n  :: mishaps();\n    if\n    :: broken -> break\n    :: else ->\n      if")
	for i, rule := range p.Rules {
		w.line("      :: d_step { rank[%d] == 1 && (%t || !PLANS) -> plan_at[%[1]d] = %[3]d; COUNT; settle() }"+
			" /* line %d */",
			i, p.Strategy == apl.Interleaved, rule.Entry+1, rule.Line)
	}
	for at, in := range p.Code {
		w.writeInstruction(at, in)
	}
	w.line("      :: else ->\n        if\n        :: %t && GOALS && (%s) -> d_step { sense(); settle() }",
		p.Patient(), w.news())
	w.line("        :: else -> break\n        fi\n      fi\n    fi\n  od;")
	w.line("  is_over = true; mishaps(); calm = true; ended = true\n}")
}

// news returns the condition that the robot senses something which its agent does not yet believe.
func (w *writer) news() string {
	parts := []string{"false"}
	for atom := range w.rules.Sensed.All {
		text, _ := w.sensed(w.rules.Atoms[atom])
		parts = append(parts, fmt.Sprintf("belief[%d] != %s", atom, text))
	}
	return strings.Join(parts, " || ")
}

func believe(literals []apl.Literal) string {
	text := "skip"
	for _, l := range literals {
		text += fmt.Sprintf("; belief[%d] = %t", l.Atom, !l.Negated)
	}
	return text
}

func (w *writer) writeInstruction(at int, in apl.Instruction) {
	here, pc := fmt.Sprintf("plan_at[%d] == %d", in.Rule, at+1), fmt.Sprintf("plan_at[%d]", in.Rule)
	if in.Test != nil {
		w.line("      :: d_step { %s -> %s = (%s -> %d : %d); COUNT; settle() }", here, pc, w.formula(in.Test),
			in.Next+1, in.Else+1)
		return
	}

	action, success := &w.rules.Actions[in.Action], ""
	var preconditions []string
	for _, c := range action.Cases { // a d_step takes the first option that it can
		preconditions = append(preconditions, w.formula(c.Pre))
		success += fmt.Sprintf(" :: %s -> %s", w.formula(c.Pre), believe(c.Post))
	}
	here += " && (" + strings.Join(preconditions, " || ") + ")"
	success = fmt.Sprintf("if%s fi; %s = %d", success, pc, in.Next+1)

	if action.Step.Kind == "" {
		w.line("      :: d_step { %s -> %s; COUNT; settle() } /* %s */", here, success, comment(action.Name))
		return
	}
	failure := "broken = true"
	if action.Recovers {
		failure = believe(action.Failure) + "; " + pc + " = 0"
	}

	w.line("      :: d_step { %s -> COUNT }; /* %s */\n        mishaps();", here, comment(action.Name))
	arrival := w.writeStep(&action.Step)
	w.line("        d_step { %s; if :: ok -> %s :: else -> %s fi; ok = false; sense(); settle() }", arrival,
		success, failure)
}

// writeStep writes a step, and returns the statements that are to run at the moment when it ends.
func (w *writer) writeStep(step *msgs.TaskNode) string {
	if step.Kind == msgs.TaskGoto {
		place := w.Named(step.Place.Name) + 1
		w.line("        go%d();", place)
		return fmt.Sprintf("anchor = (ok -> %d : 0); at = (ok -> %[1]d : at)", place)
	}

	// With one mission, only a skill that drives or a return that failed takes the robot from its place.
	w.line("        if")
	for place := 1; w.drives() && place <= len(w.Places); place++ {
		w.line("        :: anchor == %d && at != %[1]d -> go%[1]d(); at = (ok -> %[1]d : 0); mishaps()", place)
	}
	w.line("        :: else -> ok = true\n        fi;")

	tree, _ := task.New([]msgs.TaskNode{*step}, w.Site) // the rules have been checked
	skill, _ := w.Site.Skill(step.Skill)
	possible, _ := w.Risk(&tree.Nodes[0], 0)
	w.line("        if :: %t && !calm -> ok = false :: skip fi;", possible)
	return fmt.Sprintf("at = (%t -> 0 : at)", skill.Drives)
}

// drives reports whether any skill that the rules call commands the wheels.
func (w *writer) drives() bool {
	for _, a := range w.rules.Actions {
		if skill, _ := w.Site.Skill(a.Step.Skill); skill.Drives {
			return true
		}
	}
	return false
}
