package task

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// Open names the belief open(PLACE): the time of day is within the place's opening hours.
const Open = "open"

// ParseCondition reads the condition of a method, and checks that the robot can tell all that it mentions.
func ParseCondition(written string, s *site.Site) (apl.Condition, error) {
	c, err := apl.ParseCondition(written)
	if err != nil {
		return c, fmt.Errorf("in the condition %.80q: %w", written, err)
	}
	for _, a := range c.Atoms {
		kind, known := "place", s.PlaceNames()
		switch a.Name {
		case apl.At, Open:
		case apl.Shut:
			kind, known = "door", s.DoorNames()
		case apl.Battery:
			kind, known = "state of the battery", []string{apl.Low}
			if s.Reserve == nil {
				return c, errors.New(`the site has no battery; describe it under "maintain"`)
			}
		default:
			return c, fmt.Errorf("a condition cannot test %.60q; it tests at(PLACE), open(PLACE), shut(DOOR),"+
				" battery(low), or a parameter as in $size > 2", a.Text)
		}
		if !slices.Contains(known, a.Argument) {
			return c, errors.New(text.Unknown(kind, a.Argument, known))
		}
	}
	return c, nil
}

// readCondition keeps the condition of a node, if it has one.
func (t *Tree) readCondition(node int, s *site.Site) error {
	n := &t.Nodes[node]
	if n.When == "" {
		return nil
	}
	if node == 0 || t.Nodes[n.Parent].Kind != msgs.TaskAny {
		return errors.New("only a method of a job has a condition")
	}
	c, err := ParseCondition(n.When, s)
	if t.conditions == nil {
		t.conditions = map[int]apl.Condition{}
	}
	t.conditions[node] = c
	return err
}

// Conditional returns the methods that have a condition, in order.
func (t *Tree) Conditional() []int { return slices.Sorted(maps.Keys(t.conditions)) }

// HasConditions reports whether any method has a condition.
func (t *Tree) HasConditions() bool { return len(t.conditions) > 0 }

// Applies reports whether the condition of a method holds, given the truth of each atom.
func (t *Tree) Applies(method int, believed func(apl.Atom) bool) bool {
	c, some := t.conditions[method]
	var beliefs apl.Set
	for i, a := range c.Atoms {
		beliefs.Put(i, believed(a))
	}
	return !some || c.Holds(&beliefs)
}
