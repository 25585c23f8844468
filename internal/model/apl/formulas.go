package apl

import (
	"fmt"
	"slices"
	"strings"
)

// reader reads atoms, literals and formulas, and numbers the atoms.
type reader struct {
	scanner
	atoms []Atom
}

// ParseCondition parses a text that is a single formula. An error is a *Problem.
func ParseCondition(text string) (Condition, error) {
	r := &reader{scanner: newScanner(text)}
	f := r.formula()
	if r.text != "" {
		r.expected(`"and", "or" or the end`)
	}
	if r.problem != nil {
		return Condition{}, r.problem
	}
	return Condition{f, r.atoms}, nil
}

// canonical returns the canonical spelling of a literal.
func canonical(text string) (string, error) {
	r := &reader{scanner: newScanner(text)}
	literal := r.literal()
	if r.text != "" {
		r.expected("one literal alone")
	}
	if r.problem != nil {
		return "", fmt.Errorf("in the goal %.80q: %w", text, r.problem)
	}
	return literal.text(r.atoms), nil
}

// term reads a name with any arguments, which may be literals themselves.
func (r *reader) term() Atom {
	a := Atom{Position: r.Position}
	a.Name = r.takeName("a belief, such as tidy or at(Lab)")
	a.Text = spell(a.Name)
	return r.arguments(a)
}

// argument reads a term whose name may be a keyword.
func (r *reader) argument() Atom {
	a := Atom{Position: r.Position}
	a.Name = r.takeWord("a name")
	a.Text = spell(a.Name)
	if word.MatchString(a.Name) && a.Name != "not" {
		a.Text = a.Name
	}
	return r.arguments(a)
}

func (r *reader) arguments(a Atom) Atom {
	defer r.nest()()
	if !r.accept("(") {
		return a
	}

	var arguments []string
	for more := true; more; more = r.accept(",") {
		negation := ""
		if r.accept("not") {
			negation = "not "
		}
		argument := r.argument()
		a.Argument = argument.Name
		if argument.Argument != "" || negation != "" {
			a.Argument = negation + argument.Text
		}
		arguments = append(arguments, negation+argument.Text)
	}
	r.expect(")", "to close the arguments")

	list := strings.Join(arguments, ", ")
	a.Text += "(" + list + ")"
	if len(arguments) > 1 {
		a.Argument = list
	}
	return a
}

// number returns the index of an atom, and adds the atom if it is new.
func (r *reader) number(a Atom) int {
	index := slices.IndexFunc(r.atoms, func(other Atom) bool { return other.Text == a.Text })
	switch {
	case index >= 0:
		return index
	case len(r.atoms) == MaxAtoms:
		r.fail(a.Position, "there are more than %d different beliefs, which is the limit", MaxAtoms)
		return 0
	default:
		r.atoms = append(r.atoms, a)
		return len(r.atoms) - 1
	}
}

func (r *reader) literal() Literal {
	negated := r.accept("not")
	return Literal{r.number(r.term()), negated}
}

// formula reads a formula by recursive descent. "not" binds most tightly, and "or" least.
func (r *reader) formula() *Formula {
	return r.chain(Or, "or", func() *Formula { return r.chain(And, "and", r.operand) })
}

// chain reads one or more parts that are joined by the word link.
func (r *reader) chain(operator Operator, link string, part func() *Formula) *Formula {
	f := &Formula{Operator: operator}
	for more := true; more; more = r.accept(link) {
		f.Parts = append(f.Parts, part())
	}
	if len(f.Parts) == 1 {
		return f.Parts[0]
	}
	return f
}

func (r *reader) operand() *Formula {
	defer r.nest()()

	switch {
	case r.accept("not"):
		return &Formula{Operator: Not, Parts: []*Formula{r.operand()}}
	case r.accept("true"):
		return &Formula{Operator: And}
	case r.accept("false"):
		return &Formula{Operator: Or}
	case r.accept("("):
		f := r.formula()
		r.expect(")", `or "and" or "or"`)
		return f
	default:
		atom := r.number(r.term())
		r.atoms[atom].Tested = true
		return &Formula{Atom: atom}
	}
}
