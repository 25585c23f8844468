package train

import (
	"math/rand/v2"
	"slices"

	"github.com/milou-robot/milou/internal/scenario"
)

// Vary returns a workload of other days like a scenario's: the missions are dealt afresh to
// their release times, so that a policy learns the site and not one order of events. Those
// with links or changes keep their times.
func Vary(s *scenario.Scenario) func(seed uint64) *scenario.Scenario {
	const stream = 0xdea1

	linked := scenario.Linked(s.Missions)
	var loose []int
	for i, m := range s.Missions {
		if !linked[m.Name] && len(m.Changes) == 0 {
			loose = append(loose, i)
		}
	}

	return func(seed uint64) *scenario.Scenario {
		day := *s
		day.Missions = slices.Clone(s.Missions)
		rand.New(rand.NewPCG(seed, stream)).Shuffle(len(loose), func(i, j int) {
			a, b := &day.Missions[loose[i]], &day.Missions[loose[j]]
			a.Release, b.Release = b.Release, a.Release
		})
		return &day
	}
}
