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
	choices  map[string][]meta.Choice
	outcomes []outcome
}

// outcome is when a mission was released and ended, in seconds, and the utility that it earned.
type outcome struct{ released, ended, earned float64 }

// record runs one episode to learn from.
func (t Trainer) record(number int, control meta.Settings) (episode, error) {
	e := episode{choices: map[string][]meta.Choice{}}
	s, result, err := t.RunEpisode(Learning, number, control, func(message local.Message) {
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
		if given.Release <= s.Limit {
			m := result.Missions[i]
			e.outcomes = append(e.outcomes, outcome{given.Release.Seconds(), m.Finished, m.Utility(given)})
		}
	}
	return e, nil
}

// learner estimates the Markov decision process from episodes.
type learner struct {
	model  *meta.Model
	stride float64 // s; the mean life of a mission in the first episodes, and the model's time step
}

// update adds episodes to the model. The repeats of each seed must be next to each other.
func (l *learner) update(episodes []episode) {
	if l.model == nil {
		l.calibrate(episodes)
	}
	for alike := range slices.Chunk(episodes, repeats) {
		subtractBaseline(alike)
	}

	for _, e := range episodes {
		// A choice's reward comes from the team's missions that are pending, and from those that are
		// released soon after. Each mission counts in full, or it would pay to put a failure off.
		released := cumulativeReward(e, func(o outcome) float64 { return o.released })
		ended := cumulativeReward(e, func(o outcome) float64 { return o.ended })
		for _, robot := range slices.Sorted(maps.Keys(e.choices)) {
			for i, c := range e.choices[robot] {
				e.choices[robot][i].Reward = released(c.Time+l.stride/2) - ended(c.Time)
			}
			l.model.Observe(e.choices[robot])
		}
	}
}

// cumulativeReward returns a function of time: the total reward of the missions whose given moment
// is before that time.
func cumulativeReward(e episode, moment func(outcome) float64) func(time float64) float64 {
	outcomes := slices.SortedStableFunc(slices.Values(e.outcomes), func(a, b outcome) int {
		return cmp.Compare(moment(a), moment(b))
	})
	sums := make([]float64, len(outcomes)+1)
	for i, o := range outcomes {
		sums[i+1] = sums[i] + o.earned
	}

	return func(time float64) float64 {
		return sums[sort.Search(len(outcomes), func(i int) bool { return moment(outcomes[i]) >= time })]
	}
}

// subtractBaseline subtracts from each mission's reward its mean over the repeats of one seed. The
// luck of the seed would otherwise drown the effect of the choices.
func subtractBaseline(alike []episode) {
	for i := range alike[0].outcomes {
		mean := 0.0
		for _, e := range alike {
			mean += e.outcomes[i].earned / float64(len(alike))
		}
		for _, e := range alike {
			e.outcomes[i].earned -= mean
		}
	}
}

func (l *learner) calibrate(episodes []episode) {
	var count, lived float64
	for _, e := range episodes {
		for _, o := range e.outcomes {
			count++
			lived = lived + o.ended - o.released
		}
	}
	l.stride = max(1, lived/max(1, count))
	l.model = meta.NewModel(l.stride)
}
