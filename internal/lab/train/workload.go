package train

import (
	"math/rand/v2"
	"slices"

	"github.com/milou-robot/milou/internal/scenario"
)

// ShuffleReleases returns a workload of days like a scenario's. Each seed shuffles the release
// times among the missions, so that a policy learns the site and not one order of events. Missions
// with links or changes keep their times.
func ShuffleReleases(s *scenario.Scenario) func(seed uint64) *scenario.Scenario {
	const stream = 0xdea1

	linked := scenario.Linked(s.Missions)
	var movable []int
	for i, m := range s.Missions {
		if !linked[m.Name] && len(m.Changes) == 0 {
			movable = append(movable, i)
		}
	}

	return func(seed uint64) *scenario.Scenario {
		day := *s
		day.Missions = slices.Clone(s.Missions)
		rand.New(rand.NewPCG(seed, stream)).Shuffle(len(movable), func(i, j int) {
			a, b := &day.Missions[movable[i]], &day.Missions[movable[j]]
			a.Release, b.Release = b.Release, a.Release
		})
		return &day
	}
}
