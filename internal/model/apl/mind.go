package apl

import (
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/text"
)

// Mind is the state of an agent. It is a value: no step changes its lists in place.
type Mind struct {
	Beliefs Set    // the agent's own beliefs, and the beliefs that it last sensed
	Told    Set    // the facts that the agent has told other agents
	Goals   uint64 // a bit for each goal of the program that is still to be achieved

	Plans  []int32 // the next instruction of each running plan, in the order of the rules
	Agenda []int32 // the applicable rules, in the order in which they will be applied

	Doing  int32 // the instruction whose action the robot is carrying out, or None
	Broken bool  // an action has failed, with no way to recover
}

// Choice is what a cycle does: Apply, or the index of the plan that takes a step.
type Choice = int

// Apply is the choice of applying the first rule of the agenda.
const Apply Choice = -1

// Start returns the mind of an agent with some goals.
func (p *Program) Start(goals uint64, sensed Set) Mind {
	return p.Sense(Mind{Beliefs: p.Beliefs, Goals: goals, Doing: None}, sensed)
}

// Sense replaces the beliefs that come from the senses.
func (p *Program) Sense(m Mind, sensed Set) Mind {
	m.Beliefs = m.Beliefs.Without(p.Sensed).With(sensed)
	return p.update(m)
}

// Forget drops a belief, as an agent that is short of memory must. Forgetting is not news, so any rule
// that it makes applicable goes last in the agenda.
func (p *Program) Forget(m Mind, atom int) Mind {
	m.Beliefs.Put(atom, false)
	return p.updateWith(Breadth, m)
}

// Choices appends what the next cycle may do to a list. There is no choice while the robot acts.
func (p *Program) Choices(choices []Choice, m *Mind) []Choice {
	if m.Doing != None || m.Broken {
		return choices
	}
	if len(m.Agenda) > 0 && (p.Strategy == Interleaved || len(m.Plans) == 0) {
		choices = append(choices, Apply)
	}
	for plan, at := range m.Plans {
		if in := &p.Code[at]; in.Test != nil || p.Actions[in.Action].caseFor(&m.Beliefs) != nil {
			choices = append(choices, plan)
		}
	}
	return choices
}

// caseFor returns the action's first case whose precondition is believed, or nil.
func (a *Action) caseFor(beliefs *Set) *Case {
	for i := range a.Cases {
		if a.Cases[i].Pre.Holds(beliefs) {
			return &a.Cases[i]
		}
	}
	return nil
}

// Step runs one reasoning cycle, with one of the Choices. It applies a rule, makes a test, or starts an
// action. An action that the robot must carry out stays current until Finish.
func (p *Program) Step(m Mind, choice Choice) Mind {
	if choice == Apply {
		rule := int(m.Agenda[0])
		at, _ := p.planOf(&m, rule)
		m.Plans = slices.Concat(m.Plans[:at], []int32{int32(p.Rules[rule].Entry)}, m.Plans[at:])
		return p.update(m)
	}

	switch in := &p.Code[m.Plans[choice]]; {
	case in.Test != nil && in.Test.Holds(&m.Beliefs):
		m.advance(choice, in.Next)
	case in.Test != nil:
		m.advance(choice, in.Else)
	case p.Actions[in.Action].Step.Kind == "":
		p.succeed(&m, choice)
	default:
		m.Doing = m.Plans[choice]
		return m
	}
	return p.update(m)
}

// Action returns the action that the robot is carrying out, or nil.
func (p *Program) Action(m *Mind) *Action {
	if m.Doing == None {
		return nil
	}
	return &p.Actions[p.Code[m.Doing].Action]
}

// Tells returns the atom that a choice would tell the other agents, or None.
func (p *Program) Tells(m *Mind, choice Choice) int {
	if choice == Apply || p.Code[m.Plans[choice]].Test != nil {
		return None
	}
	return p.Actions[p.Code[m.Plans[choice]].Action].Tells
}

// Finish ends the current action, and takes in what the robot then senses.
func (p *Program) Finish(m Mind, succeeded bool, sensed Set) Mind {
	switch plan, action := slices.Index(m.Plans, m.Doing), p.Action(&m); {
	case succeeded:
		p.succeed(&m, plan)
	case action.Recovers:
		m.believe(action.Failure)
		m.advance(plan, None)
	default:
		m.Broken = true
	}
	m.Doing = None
	return p.Sense(m, sensed)
}

func (p *Program) succeed(m *Mind, plan int) {
	in := &p.Code[m.Plans[plan]]
	action := &p.Actions[in.Action]
	m.believe(action.caseFor(&m.Beliefs).Post)
	if action.Tells != None {
		m.Told.Put(action.Tells, true)
	}
	m.advance(plan, in.Next)
}

func (m *Mind) believe(literals []Literal) {
	for _, l := range literals {
		m.Beliefs.Put(l.Atom, !l.Negated)
	}
}

func (m *Mind) advance(plan, next int) {
	m.Plans = slices.Clone(m.Plans)
	if next == None {
		m.Plans = slices.Delete(m.Plans, plan, plan+1)
	} else {
		m.Plans[plan] = int32(next)
	}
}

// planOf returns where a rule's plan is in Mind.Plans, or would go if it is not running.
func (p *Program) planOf(m *Mind, rule int) (index int, running bool) {
	return slices.BinarySearchFunc(m.Plans, rule, func(at int32, rule int) int {
		return p.Code[at].Rule - rule
	})
}

func (p *Program) update(m Mind) Mind { return p.updateWith(p.Resolution, m) }

// updateWith drops the goals that are believed, and brings the agenda up to date with a way of resolving
// conflicts. A rule does not apply again while its plan runs.
func (p *Program) updateWith(resolution Resolution, m Mind) Mind {
	for i, goal := range p.Goals {
		if m.Beliefs.Has(goal.Atom) != goal.Negated {
			m.Goals &^= 1 << i
		}
	}

	var applies, listed Set
	for i := range p.Rules {
		if rule := &p.Rules[i]; m.Goals&(1<<rule.Goal) != 0 && rule.Guard.Holds(&m.Beliefs) {
			applies.Put(i, true)
		}
	}
	for _, at := range m.Plans {
		applies.Put(p.Code[at].Rule, false)
	}
	for _, rule := range m.Agenda {
		listed.Put(int(rule), true)
	}
	if applies == listed {
		return m
	}

	agenda := make([]int32, 0, applies.Count())
	for _, rule := range m.Agenda {
		if applies.Has(int(rule)) {
			agenda = append(agenda, rule)
		}
	}
	at := len(agenda)
	if resolution == Depth {
		at = 0
	}
	for rule := range applies.Without(listed).All {
		agenda = slices.Insert(agenda, at, int32(rule))
		at++
	}
	m.Agenda = agenda
	return m
}

// Waits reports whether an agent that has no choice and no current action should wait for news. If it
// should not, it has ended, and has succeeded if it has no goal left.
func (p *Program) Waits(m *Mind) bool { return m.Goals != 0 && !m.Broken && p.Patient() }

// Describe says what a choice does, as in "applies the rule of line 7, for tidy".
func (p *Program) Describe(m *Mind, choice Choice) string {
	if choice == Apply {
		rule := &p.Rules[m.Agenda[0]]
		return fmt.Sprintf("applies the rule of line %d, for %s", rule.Line, p.Goals[rule.Goal].text(p.Atoms))
	}

	in := &p.Code[m.Plans[choice]]
	if in.Test != nil {
		return fmt.Sprintf("tests %s, which is %t", in.Test.text(p.Atoms), in.Test.Holds(&m.Beliefs))
	}
	return "takes the action " + p.Actions[in.Action].Name
}

// WhyStuck says why an agent has no choice.
func (p *Program) WhyStuck(m *Mind) string {
	if len(m.Plans) == 0 {
		return "no rule for " + text.List(p.GoalNames(m.Goals), "or") + " applies"
	}

	var reasons []string
	for _, at := range m.Plans {
		action := &p.Actions[p.Code[at].Action]
		needs := &Formula{Operator: Or}
		for _, c := range action.Cases {
			needs.Parts = append(needs.Parts, c.Pre)
		}
		if len(needs.Parts) == 1 {
			needs = needs.Parts[0]
		}
		reasons = append(reasons, action.Name+" needs "+needs.text(p.Atoms))
	}
	return text.List(reasons, "and")
}

// Clash returns beliefs that the mind holds together although they are declared exclusive, if it has any.
func (p *Program) Clash(m *Mind) (_ Set, some bool) {
	for _, exclusive := range p.Exclusive {
		if held := m.Beliefs.Among(exclusive); held.Count() > 1 {
			return held, true
		}
	}
	return Set{}, false
}
