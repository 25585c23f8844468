// Package train learns a meta-level policy for a workload by model-based reinforcement learning. It
// explores in episodes in the coarse world, estimates a Markov decision process from them, and
// solves that by value iteration. The deliberator in each episode is the one that robots run. The
// package knows no file format but the policy's.
package train

import (
	"maps"

	"gonum.org/v1/gonum/stat"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
)

const (
	// The episodes are divided into this many rounds. The policy is solved for after each.
	rounds = 10

	// exploration is the epsilon of epsilon-greedy. The first round makes every choice at random.
	// Later rounds make only this share at random, so that they see the states which a good policy
	// reaches.
	exploration = 0.3

	// repeats is how often each seed is played, with other random choices, so that those can be compared.
	repeats = 5

	// significanceLevel is the p-value below which the policy is said to beat the default.
	significanceLevel = 0.05
)

// Purpose keeps the seeds that a policy learns from apart from the seeds of each test of the policy.
type Purpose uint64

// The purposes of an episode.
const (
	Learning   Purpose = iota + 1
	Monitoring         // for the learning curve
	Evaluating         // for the final comparison
	Validating         // for deciding whether to keep the departures from SHS
)

// Trainer holds the workload and the settings from which a policy is learned.
type Trainer struct {
	// Workload returns the scenario of an episode. It is called from several goroutines.
	Workload func(seed uint64) *scenario.Scenario

	// World holds the options that run the workload's site in the coarse world.
	World run.Options

	Episodes   int // how many episodes to learn from
	CurveSeeds int // the seeds for each point of the learning curve; 0 for no curve
	Seed       uint64
	Progress   experiment.Progress
}

// CurvePoint is a point of the learning curve: the policy's mean utility after a number of episodes.
type CurvePoint struct {
	Episodes int     `json:"episodes"`
	Utility  float64 `json:"utility"`
}

// RunEpisode runs one episode under a strategy. Its seed depends only on the purpose and the
// number, so all strategies meet the same workloads.
func (t Trainer) RunEpisode(
	p Purpose, number int, control meta.Settings, observers ...func(local.Message),
) (*scenario.Scenario, *run.Result, error) {
	options := t.World
	options.Seed = t.Seed<<24 + uint64(p)<<20 + uint64(number)
	options.Observers = observers

	s := t.Workload(options.Seed)
	control.Unit, control.Commitment = s.Control.Unit, s.Control.Commitment
	s.Control = control
	result, err := run.Run(s, options)
	return s, result, err
}

// Learn returns the policy and its learning curve. The curve starts with SHS, the heuristic
// strategy that an empty policy follows.
func (t Trainer) Learn() (policy meta.Policy, curve []CurvePoint, err error) {
	var l learner
	done := 0
	for round := 0; round <= rounds; round++ {
		progress := t.Progress.Part(round, rounds+1)
		if count := (t.Episodes*round/rounds+repeats-1)/repeats*repeats - done; count > 0 {
			if err := t.explore(&l, policy, done, count, progress); err != nil {
				return nil, nil, err
			}
			policy = l.model.Solve()
			done += count
		}

		if t.CurveSeeds > 0 && (round == 0 || done > curve[len(curve)-1].Episodes) {
			utilities, err := t.utilities(Monitoring, t.CurveSeeds, policy, func(int, int) {})
			if err != nil {
				return nil, nil, err
			}
			curve = append(curve, CurvePoint{done, stat.Mean(utilities, nil)})
		}
	}
	return policy, curve, t.validate(policy)
}

// validate removes a policy's departures from SHS, unless together they earn more on held-out
// seeds. Among so many states, some look better by luck.
func (t Trainer) validate(policy meta.Policy) (err error) {
	const minSeeds, maxP = 10, 0.3 // maxP is the p-value of about one standard error

	departs := func(_ meta.State, rule meta.Rule) bool { return rule.Gain > 0 }
	plain := maps.Clone(policy)
	maps.DeleteFunc(plain, departs)
	if len(plain) == len(policy) {
		return nil
	}

	var utilities [2][]float64
	for i, p := range []meta.Policy{policy, plain} {
		utilities[i], err = t.utilities(Validating, max(minSeeds, t.Episodes/rounds), p, func(int, int) {})
		if err != nil {
			return err
		}
	}
	if test := experiment.Compare(utilities[0], utilities[1]); test.Difference <= 0 || test.PairedP > maxP {
		maps.DeleteFunc(policy, departs)
	}
	return nil
}

func (t Trainer) explore(l *learner, policy meta.Policy, first, count int, p experiment.Progress) error {
	control := meta.Settings{Strategy: meta.RL, Policy: policy, Explore: exploration}
	if first == 0 {
		control.Explore = 1
	}

	episodes := make([]episode, count)
	err := experiment.InParallel(count, 0, p, func(i int) (err error) {
		take := control
		take.Take = uint64(i % repeats)
		episodes[i], err = t.record((first+i)/repeats, take)
		return err
	})
	if err == nil {
		l.update(episodes)
	}
	return err
}

func (t Trainer) utilities(
	p Purpose, count int, policy meta.Policy, progress experiment.Progress,
) ([]float64, error) {
	utilities := make([]float64, count)
	return utilities, experiment.InParallel(count, 0, progress, func(i int) error {
		s, result, err := t.RunEpisode(p, i, meta.Settings{Strategy: meta.RL, Policy: policy})
		if err == nil {
			utilities[i] = result.Utility(s)
		}
		return err
	})
}
