package task

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
)

const (
	// MaxTerms is the most children that a sum may have, since the scheduler weighs every subset of them.
	MaxTerms = 6

	// MaxOutcomes is the most outcomes that a distribution may have.
	MaxOutcomes = 100

	// MaxCost is the highest cost that a call may have.
	MaxCost = 1e6
)

// accumulates reports whether a kind of task may go on after one of its children is done.
func accumulates(kind string) bool { return kind == msgs.TaskSum || kind == msgs.TaskMax }

// Mean returns the mean of a distribution, or 0 if it is empty.
func Mean(outcomes []msgs.Chance) (mean float64) {
	for _, o := range outcomes {
		mean += o.Probability * o.Value
	}
	return mean
}

// Variance returns the variance of a distribution.
func Variance(outcomes []msgs.Chance) (variance float64) {
	mean := Mean(outcomes)
	for _, o := range outcomes {
		variance += o.Probability * (o.Value - mean) * (o.Value - mean)
	}
	return variance
}

func longest(durations []msgs.Chance) (most time.Duration) {
	for _, o := range durations {
		most = max(most, time.Duration(o.Value*float64(time.Second)))
	}
	return most
}

// applyDistributions checks a node's distributions, and sets its expected quality and duration to their
// means.
func applyDistributions(node *msgs.TaskNode) error {
	if len(node.Qualities)+len(node.Durations)+len(node.Costs) > 0 && node.Kind != msgs.TaskDo {
		return fmt.Errorf("only a do has a cost or a distribution, and not %q", node.Kind)
	}
	err := errors.Join(checkOutcomes("quality", node.Qualities, 1),
		checkOutcomes("duration", node.Durations, Longest.Seconds()), checkOutcomes("cost", node.Costs, MaxCost))
	if err != nil {
		return err
	}

	if len(node.Qualities) > 0 {
		node.Quality = min(1, Mean(node.Qualities))
	}
	if len(node.Durations) > 0 {
		node.Takes = time.Duration(Mean(node.Durations) * float64(time.Second))
	}
	if len(node.Qualities) > 0 && node.Quality == 0 || len(node.Durations) > 0 && node.Takes == 0 {
		return errors.New("a call's quality and duration cannot be 0 in every outcome")
	}
	return nil
}

func checkOutcomes(of string, outcomes []msgs.Chance, most float64) error {
	const rounding = 0.011 // so that three times 33% will do

	total := 0.0
	for _, o := range outcomes {
		if !(o.Value >= 0 && o.Value <= most && o.Probability >= 0) {
			return fmt.Errorf("each %s is from 0 to %g, with a probability of 0 or more", of, most)
		}
		total += o.Probability
	}

	switch {
	case len(outcomes) > MaxOutcomes:
		return fmt.Errorf("a %s has at most %d outcomes", of, MaxOutcomes)
	case len(outcomes) > 0 && math.Abs(total-1) > rounding:
		return fmt.Errorf("the chances of the %s add up to %.4g%%; make that 100%%", of, 100*total)
	}
	return nil
}

// completeSum checks a sum. The children that state no quality get equal shares of what the others leave.
// A max needs nothing.
func (t *Tree) completeSum(node int) error {
	if t.Nodes[node].Kind == msgs.TaskMax {
		return nil
	}
	if len(t.children[node]) > MaxTerms {
		return fmt.Errorf("a sum has at most %d tasks; make the others missions of their own", MaxTerms)
	}
	for above := node; above != 0; {
		above = int(t.Nodes[above].Parent)
		if t.Nodes[above].Kind == msgs.TaskSum {
			return errors.New("a sum cannot be within another; list its tasks in the outer one")
		}
	}

	left := t.Nodes[node].Quality
	unstated := slices.DeleteFunc(slices.Clone(t.children[node]), func(child int) bool {
		stated := t.statedQuality(child)
		if stated < 1 {
			left -= stated
		}
		return stated < 1 || t.Nodes[child].Quality > 0
	})
	if len(unstated) > 0 && left < 0.005 {
		return errors.New("the qualities of this sum leave nothing for its tasks that have none; give each one")
	}
	for _, child := range unstated {
		t.Nodes[child].Quality = left / float64(len(unstated))
	}
	return nil
}

// statedQuality returns the best quality of a task as the user wrote it, before complete has filled it
// in.
func (t *Tree) statedQuality(node int) float64 {
	return t.accrue(node, func(i int) (float64, bool) {
		quality := t.Nodes[i].Quality
		if outcomes := t.Nodes[i].Qualities; len(outcomes) > 0 {
			quality = Mean(outcomes)
		}
		if quality == 0 {
			quality = 1
		}
		return quality, len(t.children[i]) == 0
	})
}

// accrue applies the quality accumulation functions of TAEMS (sum, max and min) from the leaves up to a
// node. For each node, own returns a cap on the quality, and whether the cap is the quality itself,
// whatever the children have.
func (t *Tree) accrue(node int, own func(node int) (quality float64, final bool)) float64 {
	most, final := own(node)
	if final {
		return most
	}

	least, best, total := 1.0, 0.0, 0.0
	for _, child := range t.children[node] {
		if t.Nodes[child].Recovery {
			continue
		}
		quality := t.accrue(child, own)
		least, best, total = min(least, quality), max(best, quality), total+quality
	}
	switch t.Nodes[node].Kind {
	case msgs.TaskSum:
		return min(most, total)
	case msgs.TaskAny, msgs.TaskMax:
		return min(most, best)
	default:
		return min(most, least)
	}
}

// Outcomes holds the quality that each finished step achieved. A step that is not in it had its expected
// quality.
type Outcomes map[int]float64

// Secured returns the quality that a task has if no more of it is done.
func (t *Tree) Secured(p Progress, got Outcomes, node int) float64 {
	return t.quality(p, got, node, false)
}

// Best returns the quality that a task is expected to have if all goes well from here.
func (t *Tree) Best(p Progress, got Outcomes, node int) float64 { return t.quality(p, got, node, true) }

func (t *Tree) quality(p Progress, got Outcomes, node int, optimistic bool) float64 {
	return t.accrue(node, func(i int) (float64, bool) {
		quality, told := got[i]
		switch step := t.IsStep(i); {
		case p[i] == Failed && t.Nodes[i].Optional && i != node:
			return t.Nodes[i].Quality, true
		case p[i] == Failed, step && p[i] != Done && !optimistic:
			return 0, true
		case !step && p[i] == Done && optimistic:
			return t.Secured(p, got, i), true
		case told && step:
			return quality, true
		default:
			return t.Nodes[i].Quality, step
		}
	})
}

// Endable reports whether a node is a sum or a max that could end now, since one of its children is done.
func (t *Tree) Endable(p Progress, node int) bool {
	return accumulates(t.Nodes[node].Kind) && !p.Over(node) &&
		slices.ContainsFunc(t.children[node], func(child int) bool { return p[child] == Done })
}

// MaxImportance is the highest importance that a mission may have.
const MaxImportance = 1e6
