package load

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// operationKinds are the events that are an operator's doing, and lastingOperations those that take a "for".
var (
	operationKinds = []string{
		scenario.Stop, scenario.Pause, scenario.Clear, scenario.Mode, scenario.Closure, scenario.Reopen,
	}
	lastingOperations = []string{scenario.Closure}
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
		case scenario.Mode:
			o.Name = nameAmong(value, "mode", msgs.Modes())
		case scenario.Closure, scenario.Reopen:
			o.Name = nameAmong(value, "zone, door or lift", s.Site.Closable())
			o.Lasts = positiveDuration(item.Key("for"), 0)
		default:
			continue
		}
		s.World.Operations = append(s.World.Operations, o)
	}
	slices.SortStableFunc(s.World.Operations, func(a, b scenario.Operation) int {
		return cmp.Compare(a.At, b.At)
	})
}

// nameAmong reads a name that must be one of the known names of some kind.
func nameAmong(v yamlfile.Value, kind string, known []string) string {
	if !slices.Contains(known, v.Name()) {
		v.Failf("%s", text.Unknown(kind, v.Name(), known))
	}
	return v.Name()
}
