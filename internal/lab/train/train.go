// Package train learns a meta-level policy for a workload, from episodes in the coarse world:
// it explores, estimates a Markov decision process, and solves that. The deliberator in each
// episode is the one that robots run. The package knows no file but the policy's.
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
	// The policy is solved for after each of so many rounds of episodes.
	rounds = 10

	// The first round chooses at random. Later ones do that for this share of their choices, so
	// that they see the states which a good policy comes to.
	exploration = 0.3

	// Each seed is played so many times, with other choices, which are then judged against each other.
	takes = 5

	// Significant is the p below which a difference counts.
	Significant = 0.05
)

// Purpose keeps apart the seeds that a policy learns from, and those of each test of it.
type Purpose uint64

// The purposes.
const (
	Learning Purpose = iota + 1
	Watching
	Judging
	Confirming
)

// Course is what a policy is learned from.
type Course struct {
	// Workload returns the scenario of an episode. It is called from several goroutines.
	Workload func(seed uint64) *scenario.Scenario

	// World holds the atlas and the roads of the workload's site.
	World run.Options

	Episodes int
	Watched  int // seeds for each point of the curve; with 0 there is none
	Seed     uint64
	Progress experiment.Progress
}

// Point is one of the learning curve: the mean utility of the policy after so many episodes.
type Point struct {
	Episodes int     `json:"episodes"`
	Utility  float64 `json:"utility"`
}

// Play runs one episode under a strategy. All strategies get the same for a purpose and a number.
func (c Course) Play(
	p Purpose, number int, control meta.Settings, onlookers ...func(local.Message),
) (*scenario.Scenario, *run.Result, error) {
	options := c.World
	options.Seed, options.Onlookers = c.Seed<<24+uint64(p)<<20+uint64(number), onlookers

	s := c.Workload(options.Seed)
	control.Unit, control.Commitment = s.Control.Unit, s.Control.Commitment
	s.Control = control
	result, err := run.Run(s, options)
	return s, result, err
}

// Learn returns the policy, and its curve. That starts with SHS, which is the policy of no episode.
func (c Course) Learn() (policy meta.Policy, curve []Point, err error) {
	var l learner
	done := 0
	for round := 0; round <= rounds; round++ {
		progress := c.Progress.Part(round, rounds+1)
		if count := (c.Episodes*round/rounds+takes-1)/takes*takes - done; count > 0 {
			if err := c.explore(&l, policy, done, count, progress); err != nil {
				return nil, nil, err
			}
			policy, done = l.model.Solve(), done+count
		}

		if c.Watched > 0 && (round == 0 || done > curve[len(curve)-1].Episodes) {
			utilities, err := c.utilities(Watching, c.Watched, policy, func(int, int) {})
			if err != nil {
				return nil, nil, err
			}
			curve = append(curve, Point{done, stat.Mean(utilities, nil)})
		}
	}
	return policy, curve, c.confirm(policy)
}

// confirm takes a policy's departures from SHS out again, unless they earn more on other seeds. Among
// the many states, some look better by luck.
func (c Course) confirm(policy meta.Policy) (err error) {
	const minSeeds, likely = 10, 0.3 // a p of about one standard error

	departs := func(_ meta.State, rule meta.Rule) bool { return rule.Gain > 0 }
	plain := maps.Clone(policy)
	if maps.DeleteFunc(plain, departs); len(plain) == len(policy) {
		return nil
	}

	var utilities [2][]float64
	for i, p := range []meta.Policy{policy, plain} {
		utilities[i], err = c.utilities(Confirming, max(minSeeds, c.Episodes/rounds), p, func(int, int) {})
		if err != nil {
			return err
		}
	}
	if test := experiment.Compare(utilities[0], utilities[1]); test.Difference <= 0 || test.PairedP > likely {
		maps.DeleteFunc(policy, departs)
	}
	return nil
}

func (c Course) explore(l *learner, policy meta.Policy, first, count int, p experiment.Progress) error {
	control := meta.Settings{Strategy: meta.RL, Policy: policy, Explore: exploration}
	if first == 0 {
		control.Explore = 1
	}

	episodes := make([]episode, count)
	err := experiment.InParallel(count, 0, p, func(i int) (err error) {
		take := control
		take.Take = uint64(i % takes)
		episodes[i], err = c.record((first+i)/takes, take)
		return err
	})
	if err == nil {
		l.study(episodes)
	}
	return err
}

func (c Course) utilities(
	p Purpose, count int, policy meta.Policy, told experiment.Progress,
) ([]float64, error) {
	utilities := make([]float64, count)
	return utilities, experiment.InParallel(count, 0, told, func(i int) error {
		s, result, err := c.Play(p, i, meta.Settings{Strategy: meta.RL, Policy: policy})
		if err == nil {
			utilities[i] = result.Utility(s)
		}
		return err
	})
}
