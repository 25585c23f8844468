package task_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

var building = &site.Site{Places: []site.Place{{Name: "Lab", At: geom.Point{X: 3, Y: 4}, Radius: 0.5}}}

// sequence(all(2, 3), any(sequence(6, 7), 8)), in which the numbers are gotos.
var errand = []msgs.TaskNode{
	{Kind: "sequence"},
	{Kind: "all"}, {Kind: "goto", Parent: 1}, {Kind: "goto", Parent: 1},
	{Kind: "any"}, {Kind: "sequence", Parent: 4}, {Kind: "goto", Parent: 5}, {Kind: "goto", Parent: 5},
	{Kind: "goto", Parent: 4},
}

func TestWhatMayComeNext(t *testing.T) {
	for name, c := range map[string]struct {
		done, failed, next []int
		root               task.State
	}{
		"an all offers each child":       {nil, nil, []int{2, 3}, task.Pending},
		"a sequence waits for the all":   {[]int{3}, nil, []int{2}, task.Started},
		"an any offers each child":       {[]int{3, 2}, nil, []int{6, 8}, task.Started},
		"an any keeps to a begun child":  {[]int{2, 3, 6}, nil, []int{7}, task.Started},
		"an any turns from a failed one": {[]int{2, 3, 6}, []int{7}, []int{8}, task.Started},
		"one child is enough for an any": {[]int{2, 3, 8}, nil, nil, task.Done},
		"an any fails with its last":     {[]int{2, 3}, []int{6, 8}, nil, task.Failed},
		"an all fails with its first":    {nil, []int{3}, nil, task.Failed},
	} {
		tree, err := task.New(errand, building)
		if err != nil {
			t.Fatal(err)
		}

		progress := tree.Start()
		for _, step := range c.done {
			tree.Finish(progress, step, task.Done)
		}
		for _, step := range c.failed {
			tree.Finish(progress, step, task.Failed)
		}
		if next := tree.Next(progress); !slices.Equal(next, c.next) || progress[0] != c.root {
			t.Errorf("%s: next is %v with the root in state %d", name, next, progress[0])
		}
	}
}

func TestANamedPlaceIsLookedUp(t *testing.T) {
	tree, err := task.New([]msgs.TaskNode{{Kind: "goto", Place: msgs.Place{Name: "Lab"}}}, building)
	if want := (msgs.Place{Name: "Lab", X: 3, Y: 4, Radius: 0.5}); err != nil || tree.Nodes[0].Place != want {
		t.Errorf("got %+v, %v", tree, err)
	}
}

func TestAMalformedTreeIsRefusedWithAReason(t *testing.T) {
	for want, nodes := range map[string][]msgs.TaskNode{
		"1 to 2000 nodes":     nil,
		`did you mean "Lab"`:  {{Kind: "goto", Place: msgs.Place{Name: "lab"}}},
		`did you mean "goto"`: {{Kind: "go"}},
		"finite position":     {{Kind: "goto", Place: msgs.Place{X: math.NaN()}}},
		"cannot be negative":  {{Kind: "wait", Wait: -1}},
		"at least one task":   {{Kind: "all"}},
		"parent of node 1":    {{Kind: "all"}, {Kind: "all", Parent: 1}},
	} {
		if _, err := task.New(nodes, building); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
