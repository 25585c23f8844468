package load

import (
	"maps"
	"slices"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// isDistribution reports whether a value is more than one number.
func isDistribution(v yamlfile.Value) bool { return v.Given() && !v.IsScalar() }

// readDistribution reads outcomes with their chances, as in {10s: 80%, 30s: 20%}.
func readDistribution(
	v yamlfile.Value, example string, value func(yamlfile.Value) float64,
) (all []msgs.Chance) {
	if v.IsList() || len(v.Entries(task.MaxOutcomes)) == 0 {
		v.Failf("give one value, or each outcome with its chance, as in %s", example)
	}
	for _, entry := range v.Entries(task.MaxOutcomes) {
		if !entry.Value.Given() {
			entry.Key.Failf("this outcome lacks its chance; write them as in %s", example)
		}
		all = append(all, msgs.Chance{Value: value(entry.Key), Probability: entry.Value.ShareOr(0)})
	}
	return all
}

// readOutcomes reads what a call may come to.
func readOutcomes(node *msgs.TaskNode, v yamlfile.Value) {
	if quality := v.Key("quality"); isDistribution(quality) {
		node.Qualities = readDistribution(quality, "{1: 90%, 0.5: 10%}", func(key yamlfile.Value) float64 {
			return key.ShareOr(0)
		})
	}

	if takes := v.Key("takes"); isDistribution(takes) {
		node.Durations = readDistribution(takes, "{10s: 80%, 30s: 20%}", func(key yamlfile.Value) float64 {
			return key.Duration().Seconds()
		})
	} else {
		node.Takes = positive(takes, 0)
	}

	amount := func(key yamlfile.Value) float64 { return key.Number(0, task.MaxCost) }
	if cost := v.Key("cost"); isDistribution(cost) {
		node.Costs = readDistribution(cost, "{0.1: 90%, 1: 10%}", amount)
	} else if cost.Given() {
		node.Costs = []msgs.Chance{{Value: amount(cost), Probability: 1}}
	}
}

// link has each task enable those whose labels it lists.
func (r *taskReader) link() {
	labelled := map[string]int{}
	for _, node := range r.own {
		if label := r.values[node].Key("label"); label.Given() {
			if _, taken := labelled[label.Name()]; taken {
				label.Failf("two tasks of this mission have the label %q; change one", label.Name())
			}
			labelled[label.Name()] = node
		}
	}

	for _, node := range r.own {
		for _, item := range oneOrMore(r.values[node].Key("enables"), task.MaxLinks) {
			target, known := labelled[item.Name()]
			if !known {
				item.Failf(`%s (a task gets one with "label: NAME")`,
					text.Unknown("label", item.Name(), slices.Sorted(maps.Keys(labelled))))
			}
			r.nodes[node].Enables = append(r.nodes[node].Enables, int32(target))
		}
	}
}
