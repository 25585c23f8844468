// Package task gives task trees their meaning: which steps may come next, and
// when the whole is done or has failed. The deliberator and the simulator's
// judge share it. It knows nothing of time or cost.
package task

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/site"
	"github.com/milou-robot/milou/internal/words"
	"github.com/milou-robot/milou/msgs"
)

// MaxNodes is the size of the largest tree. It bounds each step of deliberation.
const MaxNodes = 2000

// Kinds lists the kinds of node.
var Kinds = []string{msgs.TaskGoto, msgs.TaskWait, msgs.TaskSequence, msgs.TaskAll, msgs.TaskAny}

// Tree is a checked task, in which every goto has a position and a radius,
// and every node does without the skills that those above it do without.
// Its leaves are steps. Nodes are named by their index, and the root is 0.
type Tree struct {
	Nodes    []msgs.TaskNode
	children [][]int
}

// New checks a task, and looks its places up in the site.
func New(nodes []msgs.TaskNode, s *site.Site) (*Tree, error) {
	if len(nodes) == 0 || len(nodes) > MaxNodes {
		return nil, fmt.Errorf("a task has 1 to %d nodes, not %d", MaxNodes, len(nodes))
	}

	t := &Tree{slices.Clone(nodes), make([][]int, len(nodes))}
	for i := 1; i < len(nodes); i++ {
		parent := int(nodes[i].Parent)
		if parent < 0 || parent >= i || t.IsStep(parent) {
			return nil, fmt.Errorf("the parent of node %d is not an earlier sequence, all or any", i)
		}
		t.children[parent] = append(t.children[parent], i)
	}

	for i := range t.Nodes {
		if err := t.complete(i, s); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *Tree) complete(i int, s *site.Site) error {
	node := &t.Nodes[i]
	for _, skill := range node.Without {
		if !slices.Contains(msgs.Skills(), skill) {
			return errors.New(words.Unknown("skill", skill, msgs.Skills()))
		}
	}
	if i > 0 {
		node.Without = slices.Concat(node.Without, t.Nodes[node.Parent].Without)
	}
	node.Without = slices.Compact(slices.Sorted(slices.Values(node.Without)))

	switch {
	case !slices.Contains(Kinds, node.Kind):
		return errors.New(words.Unknown("kind of task", node.Kind, Kinds))
	case node.Kind == msgs.TaskGoto:
		return Resolve(&node.Place, s)
	case node.Wait < 0:
		return errors.New("a wait cannot be negative")
	case !t.IsStep(i) && len(t.children[i]) == 0:
		return fmt.Errorf("%q needs at least one task", node.Kind)
	}
	return nil
}

// Resolve checks a place, and gives it its position and radius.
func Resolve(place *msgs.Place, s *site.Site) error {
	radius := site.DefaultRadius
	if place.Name != "" {
		known, ok := s.Place(place.Name)
		if !ok {
			return errors.New(words.Unknown("place", place.Name, s.PlaceNames()))
		}
		place.X, place.Y, radius = known.At.X, known.At.Y, known.Radius
	}
	if place.Radius == 0 {
		place.Radius = radius
	}

	if !geom.Finite(place.X, place.Y, place.Radius) || place.Radius < 0 {
		return errors.New("a goto needs a finite position and a positive radius")
	}
	return nil
}

// IsStep reports whether a node is a goto or a wait.
func (t *Tree) IsStep(node int) bool {
	return t.Nodes[node].Kind == msgs.TaskGoto || t.Nodes[node].Kind == msgs.TaskWait
}

// Describe names a step as a user would write it.
func (t *Tree) Describe(step int) string {
	if node := t.Nodes[step]; node.Kind == msgs.TaskWait {
		return "wait " + strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(node.Wait.String())
	}
	return "goto " + t.Nodes[step].Place.String()
}
