package load

import (
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

// isDistribution reports whether a value is given as a distribution, and not as one number.
func isDistribution(v yamlfile.Value) bool { return v.Given() && !v.IsScalar() }

// readDistribution reads outcomes with their probabilities, as in {10s: 80%, 30s: 20%}.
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

// readOutcomes reads the quality, duration and cost of a call of a skill. Each may be a distribution.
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
		node.Takes = positiveDuration(takes, 0)
	}

	amount := func(key yamlfile.Value) float64 { return key.Number(0, task.MaxCost) }
	if cost := v.Key("cost"); isDistribution(cost) {
		node.Costs = readDistribution(cost, "{0.1: 90%, 1: 10%}", amount)
	} else if cost.Given() {
		node.Costs = []msgs.Chance{{Value: amount(cost), Probability: 1}}
	}
}
