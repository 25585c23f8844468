package load

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/scenario"
)

// operationKinds are the events that are an operator's doing, and lastingOperations those that take a "for".
var (
	operationKinds    = []string{scenario.Stop, scenario.Pause, scenario.Clear}
	lastingOperations []string
)

// readOperations reads the events that are an operator's doing. The scenario must have its robots and
// missions.
func readOperations(events yamlfile.Value, s *scenario.Scenario) {
	for _, item := range events.List(maxEvents) {
		kind, value := item.OneOf(eventKinds...)
		o := scenario.Operation{At: readAt(item.Key("at"), s), Kind: kind,
			Robot: robotName(item.Key("robot"), s.Names())}
		switch kind {
		case scenario.Stop, scenario.Pause:
			value.Text("true or false")
			o.On = value.BoolOr(false)
		case scenario.Clear:
			o.Mission = value.Name()
		default:
			continue
		}
		s.World.Operations = append(s.World.Operations, o)
	}
	slices.SortStableFunc(s.World.Operations, func(a, b scenario.Operation) int {
		return cmp.Compare(a.At, b.At)
	})
}
