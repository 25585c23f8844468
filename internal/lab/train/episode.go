package train

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/msgs"
)

// episode is what each robot chose in one run, and what became of the missions.
type episode struct {
	choices map[string][]meta.Choice
	endings []ending
}

type ending struct{ released, ended, earned float64 }

func (c Course) record(number int, control meta.Settings) (episode, error) {
	e := episode{choices: map[string][]meta.Choice{}}
	s, result, err := c.Play(Learning, number, control, func(message local.Message) {
		if m, is := message.Body.(msgs.Control); is {
			e.choices[message.Space] = append(e.choices[message.Space], meta.Choice{
				State: meta.Parse(m.Question, m.State), Action: meta.Action(m.Action), Time: message.Time.Seconds(),
			})
		}
	})
	if err != nil {
		return e, err
	}

	for i, given := range s.Missions {
		if m := result.Missions[i]; given.Release <= s.Limit {
			e.endings = append(e.endings, ending{given.Release.Seconds(), m.Finished, m.Utility(given)})
		}
	}
	return e, nil
}

// learner holds the model. Its first episodes set the stride.
type learner struct {
	model  *meta.Model
	stride float64 // s; the life of a usual mission
}

// study takes in episodes, in which the takes of each seed stand together.
func (l *learner) study(episodes []episode) {
	if l.model == nil {
		l.calibrate(episodes)
	}
	for alike := range slices.Chunk(episodes, takes) {
		centre(alike)
	}

	for _, e := range episodes {
		// A choice bears on the team's missions that are pending, and on those that come soon after.
		// Each counts whole, or it would pay to put a failure off.
		released := running(e, func(end ending) float64 { return end.released })
		ended := running(e, func(end ending) float64 { return end.ended })
		for _, robot := range slices.Sorted(maps.Keys(e.choices)) {
			for i, c := range e.choices[robot] {
				e.choices[robot][i].Reward = released(c.Time+l.stride/2) - ended(c.Time)
			}
			l.model.Observe(e.choices[robot])
		}
	}
}

// running returns the sum of the rewards of the missions whose given moment is before a time.
func running(e episode, moment func(ending) float64) func(time float64) float64 {
	endings := slices.SortedStableFunc(slices.Values(e.endings), func(a, b ending) int {
		return cmp.Compare(moment(a), moment(b))
	})
	sums := make([]float64, len(endings)+1)
	for i, end := range endings {
		sums[i+1] = sums[i] + end.earned
	}

	return func(time float64) float64 {
		return sums[sort.Search(len(endings), func(i int) bool { return moment(endings[i]) >= time })]
	}
}

// centre counts what each mission has earned from its mean over the takes of a seed. The luck of
// the seed would otherwise drown what the choices made of it.
func centre(alike []episode) {
	for i := range alike[0].endings {
		mean := 0.0
		for _, e := range alike {
			mean += e.endings[i].earned / float64(len(alike))
		}
		for _, e := range alike {
			e.endings[i].earned -= mean
		}
	}
}

func (l *learner) calibrate(episodes []episode) {
	var count, lived float64
	for _, e := range episodes {
		for _, end := range e.endings {
			count, lived = count+1, lived+end.ended-end.released
		}
	}
	l.stride = max(1, lived/max(1, count))
	l.model = meta.NewModel(l.stride)
}
