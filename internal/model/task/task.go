// Package task gives task trees their meaning: which steps may come next, what quality they earn, and when
// the whole is done or has failed. The deliberator, the verifier and the simulator's judge share it, so they
// agree on what a mission asks for. It knows nothing of the present time or of the cost of travel.
//
// # Representation
//
// A task tree is a flat list of [msgs.TaskNode], since a ROS message cannot be recursive. The root is node 0.
// Every other node comes after its parent and holds the parent's index, and siblings keep their order. A
// node is named by its index everywhere, in the journal too. For example:
//
//	sequence:            0  sequence
//	  - goto: Store      1  goto Store  parent 0
//	  - any:             2  any         parent 0
//	      - do: ring     3  do ring     parent 2
//	      - wait: 1m     4  wait 1m     parent 2
//
// The leaves are steps, which the robot carries out: goto, wait, do, ask, and [Part] for another robot's
// task. The inner nodes combine their children: sequence, all, any, sum and max, as in TAEMS. A min is read
// as an all.
//
// An order may also have jobs. [Expand] turns each into an any of its methods, before anything else is done.
//
// [New] checks a list against the site and returns a [Tree], which then never changes. How far a mission has
// come is kept apart, in a [Progress] with one state for each node. [Tree.Next] returns the steps that may
// come next, and [Tree.Finish] records the outcome of a step.
//
// # Adding a kind of task
//
// A new action for the robot needs no new kind: it is a skill, which the step "do" calls. See "Skills" in
// docs/missions.md.
//
// A kind is a string, so the compiler does not find the places that lack a case for it. These must learn of
// it, in the order in which a mission meets them:
//
//  1. The message. Add a constant and any new fields to msgs/msg/TaskNode.msg, and run "go generate ./msgs".
//  2. The file reader, internal/files/load: task.go reads the kind and its keys, and scenario.schema.json
//     describes them.
//  3. This package. Add the kind to [Kinds] and [Tree.Describe], and check its fields in node.go. A step also
//     goes in [Tree.IsStep]. An inner node needs its order and its outcome in progress.go, its quality in
//     quality.go, and its rules for links in links.go.
//  4. The deliberator, under nodes/deliberator/internal. Package missions checks the task and keeps its
//     progress, agenda turns it into visits for the scheduler, and executive carries a step out by the actor
//     that actorFor picks. ledger.Fingerprint may hash a new field only when it is set, or stored missions
//     would no longer match. report/timetable.go and negotiation/terms.go look at the kind too.
//  5. The simulator's judge, sim/judge.go, which checks against the truth that a step was really done.
//  6. The verifier, under internal/proof. Package transition models the kind (errand.go and journey.go) and
//     puts it into words (describe.go), and conformance checks it in recorded runs (mission.go).
//  7. The manual: "Tasks" in docs/missions.md.
//
// The console labels the inner nodes of a tree from a list of its own, in internal/console/page/plans.js.
// If rules may take a new step too, add it to the parser in internal/model/apl and to internal/proof/promela.
// To find every place, search for a similar kind, such as msgs.TaskDo or msgs.TaskAny.
package task

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// MaxNodes is the size of the largest tree. It bounds each step of deliberation.
const MaxNodes = 2000

// Kinds lists the kinds of node.
var Kinds = []string{
	msgs.TaskGoto, msgs.TaskWait, msgs.TaskDo, msgs.TaskAsk, msgs.TaskJob,
	msgs.TaskSequence, msgs.TaskAll, msgs.TaskAny, msgs.TaskMin, msgs.TaskSum, msgs.TaskMax,
}

// Tree is a checked task. Every goto in it has a position and a radius, and every do has all its
// settings. Every node has inherited its ancestors' window, quality and switched-off skills.
type Tree struct {
	Nodes    []msgs.TaskNode
	children [][]int // the children of each node

	parts map[int][]msgs.TaskNode // the task that each step of the kind Part stands for

	// Siblings that links join, directly or through tasks beneath them, are done one after another, in a chain.
	links []link
	chain map[int]int // the chain of each such sibling, named by one of its members
	rank  map[int]int // the order of each such sibling within its chain, lowest first

	optional []int // the optional nodes

	conditions map[int]apl.Condition // by method

	// Plain is set if the tree has no part, link, sum or max.
	Plain bool
}

// NodeError is an error in one node of a task.
type NodeError struct {
	Node int
	error
}

// Unwrap returns the error without its node.
func (e *NodeError) Unwrap() error { return e.error }

// New checks a task whose jobs have been expanded, and looks its places up in the site.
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
			return nil, &NodeError{i, err}
		}
	}
	for i := range t.Nodes {
		if !t.Nodes[i].Optional {
			continue
		}
		if err := t.checkOptional(i); err != nil {
			return nil, &NodeError{i, err}
		}
		t.optional = append(t.optional, i)
	}
	if flaw := t.splitParts(); flaw != nil {
		return nil, flaw
	}
	if flaw := t.resolveLinks(); flaw != nil {
		return nil, flaw
	}

	t.Plain = len(t.parts) == 0 && !slices.ContainsFunc(t.Nodes, func(node msgs.TaskNode) bool {
		return len(node.Enables) > 0 || accumulates(node.Kind)
	})
	return t, nil
}

// Goal converts a place of a site to a message.
func Goal(p site.Place) msgs.Place {
	return msgs.Place{
		Name: p.Name, Floor: p.Floor, X: p.At.X, Y: p.At.Y, Radius: p.Radius,
		Yaw: p.Yaw, YawTolerance: p.YawTolerance,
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
		place.Floor, place.X, place.Y, radius = known.Floor, known.At.X, known.At.Y, known.Radius
		if place.YawTolerance == 0 {
			place.Yaw, place.YawTolerance = known.Yaw, known.YawTolerance
		}
	}
	if place.Radius == 0 {
		place.Radius = radius
	}

	place.Floor = cmp.Or(place.Floor, s.On("").Floor)
	if s.On(place.Floor).Floor != place.Floor {
		return errors.New(text.Unknown("floor", place.Floor, s.FloorNames()))
	}
	if !geom.Finite(place.X, place.Y, place.Radius) || place.Radius < 0 {
		return errors.New("a goto needs a finite position and a positive radius")
	}
	if !geom.Finite(place.Yaw, place.YawTolerance) || place.YawTolerance < 0 {
		return errors.New("a goto needs a finite yaw, and a yaw_tolerance of 0 or more")
	}
	return nil
}

// IsStep reports whether a node is a goto, a wait, a do, an ask or another robot's part.
func (t *Tree) IsStep(node int) bool {
	kind := t.Nodes[node].Kind
	return kind == msgs.TaskGoto || kind == msgs.TaskWait || kind == msgs.TaskDo || kind == msgs.TaskAsk ||
		kind == Part
}

// Children returns the nodes that are directly beneath a node.
func (t *Tree) Children(node int) []int { return t.children[node] }

// Within reports whether a node is the node above, or a descendant of it.
func (t *Tree) Within(node, above int) bool {
	for node > above {
		node = int(t.Nodes[node].Parent)
	}
	return node == above
}

// Precedes reports whether a sequence, or a chain of links, puts step a before step b.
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
	case msgs.TaskAsk:
		return `ask "` + node.Prompt + `"`
	case msgs.TaskGoto:
		if node.Via {
			return "via " + node.Place.String()
		}
		return "goto " + node.Place.String()
	case Part:
		return "await " + node.Robot
	case msgs.TaskSum, msgs.TaskMax:
		return "end " + node.Kind
	default:
		return describeGroup(&node)
	}
}

// describeGroup names a job with its arguments, a method with its condition, and any other node by its kind.
func describeGroup(node *msgs.TaskNode) string {
	switch {
	case node.Job != "":
		return strings.TrimSpace("job " + node.Job + " " + describeArguments(node.Arguments))
	case node.When != "":
		return "method " + node.Method + ", when " + node.When
	case node.Method != "":
		return "method " + node.Method
	case node.Recovery:
		return "on failure"
	default:
		return node.Kind
	}
}

func describeArguments(arguments string) string {
	var given map[string]any
	if json.Unmarshal([]byte(arguments), &given) != nil || len(given) == 0 {
		return ""
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(given)) {
		pairs = append(pairs, fmt.Sprint(name, ": ", given[name]))
	}
	return "(" + strings.Join(pairs, ", ") + ")"
}
