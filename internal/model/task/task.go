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
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// MaxNodes is the size of the largest tree. It bounds each step of deliberation.
const MaxNodes = 2000

// Kinds lists the kinds of node.
var Kinds = []string{
	msgs.TaskGoto, msgs.TaskWait, msgs.TaskDo,
	msgs.TaskSequence, msgs.TaskAll, msgs.TaskAny, msgs.TaskMin, msgs.TaskSum, msgs.TaskMax,
}

// Tree is a checked task, in which every goto has a position and a radius,
// every do has all its settings, and every node has the window, the quality and
// the skills switched off of those above it.
// Its leaves are steps. Nodes are named by their index, and the root is 0.
type Tree struct {
	Nodes    []msgs.TaskNode
	children [][]int

	parts map[int][]msgs.TaskNode // by the node that stands for each
	links

	// Plain is set if it has no part, link, sum or max.
	Plain bool
}

// Flaw is what is wrong with one node.
type Flaw struct {
	Node int
	error
}

// New checks a task, and looks its places up in the site.
func New(nodes []msgs.TaskNode, s *site.Site) (*Tree, error) {
	if len(nodes) == 0 || len(nodes) > MaxNodes {
		return nil, fmt.Errorf("a task has 1 to %d nodes, not %d", MaxNodes, len(nodes))
	}

	t := &Tree{Nodes: slices.Clone(nodes), children: make([][]int, len(nodes))}
	for i := 1; i < len(nodes); i++ {
		parent := int(nodes[i].Parent)
		if parent < 0 || parent >= i || t.IsStep(parent) {
			return nil, fmt.Errorf("the parent of node %d is not an earlier node that has tasks", i)
		}
		t.children[parent] = append(t.children[parent], i)
	}

	for i := range t.Nodes {
		if err := t.complete(i, s); err != nil {
			return nil, &Flaw{i, err}
		}
	}
	if flaw := t.split(); flaw != nil {
		return nil, flaw
	}
	if flaw := t.link(); flaw != nil {
		return nil, flaw
	}

	t.Plain = len(t.parts) == 0 && !slices.ContainsFunc(t.Nodes, func(node msgs.TaskNode) bool {
		return len(node.Enables) > 0 || accumulates(node.Kind)
	})
	return t, nil
}

// Goal returns a place of a site as a message.
func Goal(p site.Place) msgs.Place {
	return msgs.Place{
		Name: p.Name, X: p.At.X, Y: p.At.Y, Radius: p.Radius, Yaw: p.Yaw, YawTolerance: p.YawTolerance,
	}
}

// Resolve checks a place, and gives it its position, radius and heading.
func Resolve(place *msgs.Place, s *site.Site) error {
	radius := site.DefaultRadius
	if place.Name != "" {
		known, ok := s.Place(place.Name)
		if !ok {
			return errors.New(text.Unknown("place", place.Name, s.PlaceNames()))
		}
		place.X, place.Y, radius = known.At.X, known.At.Y, known.Radius
		if place.YawTolerance == 0 {
			place.Yaw, place.YawTolerance = known.Yaw, known.YawTolerance
		}
	}
	if place.Radius == 0 {
		place.Radius = radius
	}

	if !geom.Finite(place.X, place.Y, place.Radius) || place.Radius < 0 {
		return errors.New("a goto needs a finite position and a positive radius")
	}
	if !geom.Finite(place.Yaw, place.YawTolerance) || place.YawTolerance < 0 {
		return errors.New("a goto needs a finite yaw, and a yaw_tolerance of 0 or more")
	}
	return nil
}

// IsStep reports whether a node is a goto, a wait, a do or another robot's part.
func (t *Tree) IsStep(node int) bool {
	kind := t.Nodes[node].Kind
	return kind == msgs.TaskGoto || kind == msgs.TaskWait || kind == msgs.TaskDo || kind == Part
}

// Children returns the nodes that are right beneath one.
func (t *Tree) Children(node int) []int { return t.children[node] }

// Within reports whether a node is another, or is beneath it.
func (t *Tree) Within(node, above int) bool {
	for node > above {
		node = int(t.Nodes[node].Parent)
	}
	return node == above
}

// Precedes reports whether a sequence, or the order that links are given, puts one step before another.
func (t *Tree) Precedes(a, b int) bool {
	for a != b {
		parentA, parentB := int(t.Nodes[a].Parent), int(t.Nodes[b].Parent)
		switch {
		case a > 0 && b > 0 && parentA == parentB:
			return a < b && t.Nodes[parentA].Kind == msgs.TaskSequence || t.chained(a, b)
		case a > b:
			a = parentA
		default:
			b = parentB
		}
	}
	return false
}

// Describe names a step as a user would write it, and any other node by its kind.
func (t *Tree) Describe(step int) string {
	switch node := t.Nodes[step]; node.Kind {
	case msgs.TaskWait:
		return "wait " + strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(node.Wait.String())
	case msgs.TaskDo:
		return "do " + node.Skill
	case msgs.TaskGoto:
		return "goto " + node.Place.String()
	case Part:
		return "await " + node.Robot
	case msgs.TaskSum, msgs.TaskMax:
		return "end " + node.Kind
	default:
		return node.Kind
	}
}
