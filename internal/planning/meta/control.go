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
	NHS           Strategy = "nhs" // rules on the present state
	SHS           Strategy = "shs" // rules that also look to future arrivals
	RL            Strategy = "rl"  // a learned policy, and else SHS
)

// Strategies lists them.
var Strategies = []Strategy{Deterministic, Random, NHS, SHS, RL}

// Settings say how a deliberator controls itself. The zero value is the default.
type Settings struct {
	Strategy   Strategy // SHS if empty
	Policy     Policy   // for RL
	Commitment Commitment

	// Unit is the time unit of the paper's costs, for which the robot then stands still.
	// With 0, thinking takes only its own time, and goes on while the robot works.
	Unit time.Duration

	// Explore is the share of RL's choices that are made at random. Each Take of one seed makes others.
	Explore float64
	Take    uint64
}

// LongestUnit is the limit of that.
const LongestUnit = time.Minute

// The paper's costs, in units of time.
const (
	ChoiceCost   = 1 // of the controller itself
	PutAsideCost = 1 // of dropping or delaying a mission
	ExchangeCost = 1 // of an offer and its answer
	SimpleCost   = 2
	ComplexCost  = 2 // of the feature Room
)

// DetailedCost is that of scheduling so many steps in detail.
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

// NewController returns one whose random choices follow from a seed.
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

// Tally is what control has cost and done.
type Tally struct {
	Spent float64 `json:"spent"` // s

	// Missions that were put to the controller, and times that drift had them scheduled again.
	Arrivals    int `json:"arrivals"`
	Delayed     int `json:"delayed"`
	Dropped     int `json:"dropped"`
	Rescheduled int `json:"rescheduled"`

	// Deliberations on news while there was an intention, and those of them that kept to it.
	Reconsidered int `json:"reconsidered"`
	Unchanged    int `json:"unchanged"`

	// Missed are the intentions that news which was passed over would have changed. It takes an audit.
	Missed int `json:"missed,omitempty"`
}

// Add takes in another.
func (t *Tally) Add(o Tally) {
	t.Spent, t.Arrivals, t.Delayed = t.Spent+o.Spent, t.Arrivals+o.Arrivals, t.Delayed+o.Delayed
	t.Dropped, t.Rescheduled = t.Dropped+o.Dropped, t.Rescheduled+o.Rescheduled
	t.Reconsidered, t.Unchanged = t.Reconsidered+o.Reconsidered, t.Unchanged+o.Unchanged
	t.Missed += o.Missed
}
