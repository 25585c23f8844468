package apl

import (
	"hash/fnv"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// parser reads a rule file.
type parser struct {
	reader
	program  Program
	declared map[string]int // the index of each declared action, by name
	plans    [][]statement  // the plan of each rule
	steps    int            // the number of statements so far
	asserted Set            // the atoms that something makes true
}

// statement is a step of a plan as it is written: an action, or else an if or a while.
type statement struct {
	Position
	action int
	named  string // the name of a declared action; empty if the action is written in place

	test            *Formula
	loops           bool
	then, otherwise []statement
}

// Parse parses the text of a rule file. An error is a *Problem, as is each warning.
func Parse(source string) (_ *Program, warnings []*Problem, _ error) {
	p := &parser{reader: reader{scanner: newScanner(source)}, declared: map[string]int{}}
	for p.text != "" {
		p.declaration()
	}
	if len(p.plans) == 0 {
		p.fail(p.Position, `there is no rule; write one as in "rule at(Lab) <- true | goto Lab"`)
	}
	for i := 0; i < len(p.plans) && p.problem == nil; i++ {
		p.program.Rules[i].Entry = p.compile(i, p.plans[i], None)
	}
	p.checkSenses()
	if p.problem != nil {
		return nil, nil, p.problem
	}

	sum := fnv.New64a()
	_, _ = sum.Write([]byte(strings.Join(p.read, "\n"))) // it cannot fail
	p.program.Atoms = p.atoms
	p.program.checksum = sum.Sum64() | 1
	return p.program.Under(Strategies[0], Resolutions[0]), p.warnings(), nil
}

func (p *parser) declaration() {
	switch at := p.Position; {
	case p.accept("beliefs"):
		for _, l := range p.effects() {
			p.program.Beliefs.Put(l.Atom, !l.Negated)
		}
	case p.accept("exclusive"):
		var exclusive Set
		for more := true; more; more = p.accept(",") {
			atom := p.number(p.term())
			exclusive.Put(atom, true)
			p.atoms[atom].Tested = true
		}
		p.program.Exclusive = append(p.program.Exclusive, exclusive)
		if exclusive.Count() < 2 {
			p.fail(at, "list at least two beliefs that exclude each other, with commas between")
		}
	case p.accept("action"):
		p.action()
	case p.accept("rule"):
		p.rule(at)
	default:
		p.expected(`"rule", "action", "beliefs" or "exclusive"`)
	}
}

// effects reads literals that are to be believed.
func (p *parser) effects() (literals []Literal) {
	for more := true; more; more = p.accept(",") || p.accept("and") {
		at := p.Position
		l := p.literal()
		if atom := p.atoms[l.Atom]; slices.Contains(sensedNames, atom.Name) {
			p.fail(at, "the robot senses %s for itself, so no rule can set it; remove it here", atom.Text)
		} else if slices.Contains(literals, Literal{l.Atom, !l.Negated}) {
			p.fail(at, "this has %s both true and false; keep one", atom.Text)
		}
		literals = append(literals, l)
		if !l.Negated {
			p.asserted.Put(l.Atom, true)
		}
	}
	return literals
}

func (p *parser) action() {
	at := p.Position
	name := p.takeName("the action's name")
	if _, taken := p.declared[name]; taken {
		p.fail(at, "two actions are named %s; rename one, or give one several pairs of pre and post", spell(name))
	}

	a := Action{Position: at, Tells: None}
	if p.accept("=") && !p.binding(&a) {
		p.expected(`"goto", "wait", "do" or "tell"`)
	}
	for p.text == "pre" || p.text == "post" {
		c := Case{Pre: &Formula{Operator: And}}
		if p.accept("pre") {
			c.Pre = p.formula()
		}
		if p.accept("post") {
			c.Post = p.effects()
		}
		a.Cases = append(a.Cases, c)
	}

	failure := p.Position
	if p.accept("failure") {
		a.Recovers = true
		a.Failure = p.effects()
		if a.Step.Kind == "" {
			p.fail(failure, "only an action that is bound to goto, wait or do can fail; remove this")
		}
	}
	if !p.atDeclaration() {
		p.expected(`"=", "pre", "post", "failure" or the next rule or action`)
	}
	a.Name = spell(name)
	p.declared[name] = p.add(a)
}

func (p *parser) atDeclaration() bool {
	return slices.Contains([]string{"", "beliefs", "exclusive", "action", "rule"}, p.text)
}

func (p *parser) add(a Action) int {
	if a.Cases == nil {
		a.Cases = []Case{{Pre: &Formula{Operator: And}}}
	}
	p.program.Actions = append(p.program.Actions, a)
	return len(p.program.Actions) - 1
}

// binding reads a goto, wait, do or tell into an action, if one comes next.
func (p *parser) binding(a *Action) (found bool) {
	switch kind := p.text; {
	case p.accept(msgs.TaskGoto):
		a.Position, a.Step.Kind = p.Position, kind
		a.Step.Place.Name = p.takeWord("the name of a place")
		a.Name = kind + " " + spell(a.Step.Place.Name)
	case p.accept(msgs.TaskDo):
		a.Position, a.Step.Kind = p.Position, kind
		a.Step.Skill = p.takeWord("the name of a skill")
		a.Name = kind + " " + spell(a.Step.Skill)
	case p.accept(msgs.TaskWait):
		p.wait(a)
	case p.accept("tell"):
		fact := p.argument()
		a.Name = "tell " + fact.Text
		a.Tells = p.number(Atom{Position: fact.Position, Text: Told + "(" + fact.Text + ")", Name: Told,
			Argument: fact.Text})
		p.asserted.Put(a.Tells, true)
	default:
		return false
	}
	return true
}

func (p *parser) wait(a *Action) {
	const want = "a duration such as 10s or 5m"

	at := p.Position
	written := p.takeName(want)
	if slices.Contains([]string{"s", "m", "min", "h"}, p.text) && p.Line == at.Line {
		written += p.takeName(want)
	}
	span, err := text.ParseSpan(written)
	if err != nil || span <= 0 || span > text.LongestSpan {
		p.fail(at, "expected %s, up to a year, and found %.40q", want, written)
	}
	a.Name = "wait " + written
	a.Step = msgs.TaskNode{Kind: msgs.TaskWait, Wait: span}
}

func (p *parser) rule(at Position) {
	goal := p.literal()
	p.atoms[goal.Atom].Tested = true
	if !slices.Contains(p.program.Goals, goal) {
		p.program.Goals = append(p.program.Goals, goal)
	}
	if len(p.program.Goals) > MaxGoals || len(p.plans) == MaxRules {
		p.fail(at, "there are more than %d rules or %d goals, which are the limits", MaxRules, MaxGoals)
	}

	rule := Rule{Position: at, Goal: slices.Index(p.program.Goals, goal)}
	p.expect("<-", "after the rule's goal")
	rule.Guard = p.formula()
	p.expect("|", `before the plan, or "and" or "or"`)

	plan := p.plan(p.atDeclaration)
	if len(plan) == 0 {
		p.expected("a plan")
	}
	p.program.Rules = append(p.program.Rules, rule)
	p.plans = append(p.plans, plan)
}

// plan reads steps until ended reports true. A line break or a closing brace will do for a semicolon.
func (p *parser) plan(ended func() bool) (plan []statement) {
	for !ended() && p.text != "" {
		s := p.statement()
		plan = append(plan, s)
		if !p.accept(";") && !ended() && s.test == nil && p.Line == p.last.Line {
			p.expected(`";" or a new line after the step`)
		}
	}
	return plan
}

func (p *parser) statement() statement {
	defer p.nest()()
	s := statement{Position: p.Position, loops: p.text == "while"}
	a := Action{Tells: None}
	p.steps++
	if p.steps > MaxSteps {
		p.fail(p.Position, "the plans have more than %d steps, which is the limit", MaxSteps)
	}

	switch {
	case p.accept("if") || p.accept("while"):
		s.test = p.formula()
		s.then = p.block()
		if s.loops || !p.accept("else") {
			break
		}
		if p.text == "if" {
			s.otherwise = []statement{p.statement()}
		} else {
			s.otherwise = p.block()
		}
	case p.accept("believe"):
		var texts []string
		a.Cases = []Case{{Pre: &Formula{Operator: And}, Post: p.effects()}}
		for _, l := range a.Cases[0].Post {
			texts = append(texts, l.text(p.atoms))
		}
		a.Name = "believe " + strings.Join(texts, ", ")
		s.action = p.add(a)
	case p.binding(&a):
		s.action = p.add(a)
	default:
		if _, is := p.name(); !is {
			p.expected(`a step: an action's name, "goto", "wait", "do", "believe", "tell", "if" or "while"`)
		}
		s.named = p.takeName("a step")
		if p.text == "<-" {
			p.fail(s.Position, `expected "rule" before this rule`)
		}
	}
	return s
}

func (p *parser) block() []statement {
	p.expect("{", "to open a plan")
	plan := p.plan(func() bool { return p.text == "}" || p.atDeclaration() })
	p.expect("}", "to close the plan")
	return plan
}

// compile turns a plan into instructions that continue at next, and returns the index of the first.
func (p *parser) compile(rule int, plan []statement, next int) int {
	for _, s := range slices.Backward(plan) {
		in := Instruction{Rule: rule, Action: s.action, Test: s.test, Next: next}
		self := len(p.program.Code)
		p.program.Code = append(p.program.Code, in)

		switch {
		case s.loops:
			in.Next, in.Else = p.compile(rule, s.then, self), next
		case s.test != nil:
			in.Next, in.Else = p.compile(rule, s.then, next), p.compile(rule, s.otherwise, next)
		case s.named != "":
			in.Action = p.lookUp(s)
		}
		p.program.Code[self] = in
		next = self
	}
	return next
}

func (p *parser) lookUp(s statement) int {
	index, known := p.declared[s.named]
	if !known {
		var names []string
		for name := range p.declared {
			names = append(names, name)
		}
		slices.Sort(names)
		p.fail(s.Position, "%s", text.Unknown("action", s.named, names))
	}
	return index
}

func (p *parser) checkSenses() {
	for i, a := range p.atoms {
		sensed := slices.Contains(sensedNames, a.Name)
		p.program.Sensed.Put(i, sensed)
		if sensed && a.Argument == "" || a.Name == Battery && a.Argument != Low {
			p.fail(a.Position, "the robot senses at(PLACE), shut(DOOR), battery(low) and told(FACT), and not %s",
				a.Text)
		}
	}
}

// warnings returns a warning for each belief that can never be true. Most such beliefs are misspelt.
func (p *parser) warnings() (warnings []*Problem) {
	for i, a := range p.atoms {
		if !p.asserted.Has(i) && (!p.program.Sensed.Has(i) || a.Name == Told) {
			warnings = append(warnings, &Problem{a.Position, "nothing makes " + a.Text + " true; is it misspelt?"})
		}
	}
	return warnings
}
