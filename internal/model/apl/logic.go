package apl

import (
	"math/bits"
	"slices"
	"strings"
)

// The names of the beliefs that the robot's senses set.
const (
	At      = "at"      // at(PLACE): the robot has arrived at the place, and not left
	Shut    = "shut"    // shut(DOOR): the door was shut when last seen
	Battery = "battery" // battery(low): the charge is near the reserve, or below it
	Told    = "told"    // told(FACT): another agent has told the fact

	Low = "low" // the only argument of battery
)

var sensedNames = []string{At, Shut, Battery, Told}

// Atom is a ground fact, such as clean(hall).
type Atom struct {
	Position              // where the atom is first mentioned
	Text           string // the canonical spelling
	Name, Argument string // with several arguments, Argument is the list of them
	Tested         bool   // a formula, a goal or an "exclusive" reads the atom
}

// Inner returns the arguments as they are written.
func (a Atom) Inner() string {
	return strings.TrimSuffix(strings.TrimPrefix(a.Text, spell(a.Name)+"("), ")")
}

// Set is a bit set of atoms, by their indices. An atom that is not in a set of beliefs is believed false.
type Set [MaxAtoms / 64]uint64

// Has reports whether an atom is in the set.
func (s *Set) Has(atom int) bool { return s[atom/64]&(1<<(atom%64)) != 0 }

// Put adds an atom, or takes it out.
func (s *Set) Put(atom int, in bool) {
	s[atom/64] &^= 1 << (atom % 64)
	if in {
		s[atom/64] |= 1 << (atom % 64)
	}
}

// All yields the atoms in order.
func (s Set) All(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// Count returns the number of atoms in the set.
func (s Set) Count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// With returns the union of two sets.
func (s Set) With(other Set) Set {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

// Without returns the difference of two sets.
func (s Set) Without(other Set) Set {
	for i := range s {
		s[i] &^= other[i]
	}
	return s
}

// Among returns the intersection of two sets.
func (s Set) Among(other Set) Set { return s.Without(s.Without(other)) }

// Literal is an atom or its negation.
type Literal struct {
	Atom    int
	Negated bool
}

func (l Literal) text(atoms []Atom) string {
	if l.Negated {
		return "not " + atoms[l.Atom].Text
	}
	return atoms[l.Atom].Text
}

// Operator is the kind of a formula.
type Operator uint8

// The operators. Is tests one atom. An And of no parts is true, and an Or of no parts is false.
const (
	Is Operator = iota
	Not
	And
	Or
)

// Formula is a condition on beliefs.
type Formula struct {
	Operator
	Atom  int
	Parts []*Formula
}

// Holds reports whether the formula is true of a set of beliefs.
func (f *Formula) Holds(s *Set) bool {
	switch f.Operator {
	case Is:
		return s.Has(f.Atom)
	case Not:
		return !f.Parts[0].Holds(s)
	default:
		decisive := f.Operator == Or
		return slices.ContainsFunc(f.Parts, func(part *Formula) bool { return part.Holds(s) == decisive }) ==
			decisive
	}
}

// Mentions reports whether an atom occurs in the formula.
func (f *Formula) Mentions(atom int) bool {
	return f.Operator == Is && f.Atom == atom ||
		slices.ContainsFunc(f.Parts, func(part *Formula) bool { return part.Mentions(atom) })
}

// Notation is the words in which a formula is written.
type Notation struct{ True, False, Not, And, Or string }

var english = Notation{"true", "false", "not ", " and ", " or "}

// Write gives the formula as text.
func (f *Formula) Write(n Notation, atom func(int) string) string {
	var parts []string
	for _, part := range f.Parts {
		text := part.Write(n, atom)
		if len(part.Parts) > 1 || part.Operator == Not && f.Operator == Not {
			text = "(" + text + ")"
		}
		parts = append(parts, text)
	}

	switch {
	case f.Operator == Is:
		return atom(f.Atom)
	case f.Operator == Not:
		return n.Not + parts[0]
	case f.Operator == And && parts == nil:
		return n.True
	case f.Operator == And:
		return strings.Join(parts, n.And)
	case parts == nil:
		return n.False
	default:
		return strings.Join(parts, n.Or)
	}
}

func (f *Formula) text(atoms []Atom) string {
	return f.Write(english, func(atom int) string { return atoms[atom].Text })
}

// Condition is a formula that stands alone, with its own atoms.
type Condition struct {
	*Formula
	Atoms []Atom
}

func (c Condition) String() string { return c.text(c.Atoms) }

// Simplified returns the condition without any true or false in it. If that settles the condition, the one
// that is returned has no formula, and holds is its value.
func (c Condition) Simplified() (_ Condition, holds bool) {
	f, holds := c.simplified()
	return Condition{f, c.Atoms}, holds
}

func (f *Formula) simplified() (_ *Formula, holds bool) {
	if f.Operator == Is {
		return f, true
	}
	left := &Formula{Operator: f.Operator}
	for _, part := range f.Parts {
		switch simple, value := part.simplified(); {
		case simple != nil:
			left.Parts = append(left.Parts, simple)
		case f.Operator == Not:
			return nil, !value
		case value == (f.Operator == Or):
			return nil, value
		}
	}
	switch {
	case len(left.Parts) == 0:
		return nil, f.Operator == And
	case len(left.Parts) == 1 && f.Operator != Not:
		return left.Parts[0], true
	default:
		return left, true
	}
}
