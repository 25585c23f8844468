package meta

import (
	"math/rand/v2"
	"time"
)

// Strategy is a way to answer the questions.
type Strategy string

// The strategies.
const (
	Deterministic Strategy = "deterministic" // always the most thorough action
	Random        Strategy = "random"
	NHS           Strategy = "nhs" // naive heuristic strategy: rules on the present state
	SHS           Strategy = "shs" // sophisticated heuristic strategy: rules that also look to future arrivals
	RL            Strategy = "rl"  // reinforcement learning: a learned policy, and SHS where that has no rule
)

// Strategies lists every strategy.
var Strategies = []Strategy{Deterministic, Random, NHS, SHS, RL}

// Settings say how a deliberator controls itself. The zero value is the default.
type Settings struct {
	Strategy   Strategy // SHS if empty
	Policy     Policy   // the learned policy that RL follows
	Commitment Commitment

	// Unit is the time unit of the paper's costs. The robot stands still for the cost of each decision. If
	// Unit is 0, thinking takes only its real time, and goes on while the robot works.
	Unit time.Duration

	Explore float64 // the share of RL's choices that are made at random (epsilon-greedy exploration)
	Take    uint64  // the random stream; each value gives other random choices from the same seed
}

// LongestUnit is the largest Settings.Unit that is allowed.
const LongestUnit = time.Minute

// The paper's costs, in multiples of Settings.Unit.
const (
	ChoiceCost   = 1 // one decision of the controller itself
	PutAsideCost = 1 // dropping or delaying a mission
	ExchangeCost = 1 // an offer and its answer
	SimpleCost   = 2 // simple scheduling
	ComplexCost  = 2 // computing the feature Room
)

// DetailedCost returns the cost of scheduling a number of steps in detail, in multiples of Settings.Unit.
func DetailedCost(steps int) int {
	switch {
	case steps < 5:
		return 4
	case steps < 10:
		return 12
	default:
		return 18
	}
}

// Controller answers questions.
type Controller struct {
	Settings
	random *rand.Rand
}

// NewController returns a controller whose random choices follow from a seed.
func NewController(s Settings, seed uint64) *Controller {
	const stream = 0x3e7a

	if s.Strategy == "" {
		s.Strategy = SHS
	}
	return &Controller{s, rand.New(rand.NewPCG(seed, stream+s.Take))}
}

// Decide returns an action, and the strategy that gave it.
func (c *Controller) Decide(s State) (Action, Strategy) {
	actions := s.Question.Actions()
	switch c.Strategy {
	case Deterministic:
		return actions[0], Deterministic
	case NHS:
		return naive(s), NHS
	case Random:
		return actions[c.random.IntN(len(actions))], Random
	case RL:
		if c.Explore > 0 && c.random.Float64() < c.Explore {
			return actions[c.random.IntN(len(actions))], Random
		}
		if rule, seen := c.Policy[s]; seen {
			return rule.Action, RL
		}
	}
	return sophisticated(s), SHS
}

// Tally counts what meta-level control has cost and done.
type Tally struct {
	Spent float64 `json:"spent"` // s

	// Arrivals, Delayed and Dropped count the missions that were put to the controller. Rescheduled counts
	// the times that drift led to a new timetable.
	Arrivals    int `json:"arrivals"`
	Delayed     int `json:"delayed"`
	Dropped     int `json:"dropped"`
	Rescheduled int `json:"rescheduled"`

	// Reconsidered counts the deliberations on news while there was an intention. Unchanged counts how many
	// of them kept the intention.
	Reconsidered int `json:"reconsidered"`
	Unchanged    int `json:"unchanged"`
}

// Add adds the counts of another tally.
func (t *Tally) Add(o Tally) {
	t.Spent += o.Spent
	t.Arrivals += o.Arrivals
	t.Delayed += o.Delayed
	t.Dropped += o.Dropped
	t.Rescheduled += o.Rescheduled
	t.Reconsidered += o.Reconsidered
	t.Unchanged += o.Unchanged
}
