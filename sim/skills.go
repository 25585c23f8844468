package sim

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// skillStream keeps the skills' random draws apart from the sensors' noise.
const skillStream = 0x5c111

// simulatedCall is a call of a simulated skill.
type simulatedCall struct {
	began, takes time.Duration
	result       msgs.SkillResult
	finish       func(msgs.SkillResult)
}

// Skills stands in for the user's skills. Each call takes its time and succeeds, unless the scenario's
// world or the call's own distributions say otherwise. If try is not nil, each call is first passed to
// it, and an error makes the call fail.
func Skills(port bus.Port, world scenario.World, seed uint64, try func(msgs.SkillGoal) error) {
	random := rand.New(rand.NewPCG(seed, skillStream))
	calls := map[string]int{}
	var pending []*simulatedCall
	draws := map[string]uint64{}

	msgs.SkillAction.Serve(port, func(
		goal msgs.SkillGoal, _ func(msgs.SkillFeedback), finish func(msgs.SkillResult),
	) func() {
		conduct := world.Skills[goal.Skill]
		calls[goal.Skill]++
		among := func(numbers []int) bool {
			return slices.Contains(numbers, calls[goal.Skill]) || slices.Contains(numbers, scenario.EveryCall)
		}

		c := &simulatedCall{port.Now(), goal.Takes, msgs.SkillResult{Success: true}, finish}
		if len(goal.Qualities)+len(goal.Durations)+len(goal.Costs) > 0 {
			// Each call has a random stream of its own, so that other missions do not change its outcome.
			key := goal.Mission + "\n" + goal.Skill
			stream := fnv.New64a()
			_, _ = stream.Write([]byte(key)) // it cannot fail
			draws[key]++
			c.draw(goal, rand.New(rand.NewPCG(seed, stream.Sum64()+draws[key])), world.Noiseless)
		}
		if conduct.MaxTakes > 0 {
			c.takes = conduct.MinTakes + time.Duration(random.Float64()*float64(conduct.MaxTakes-conduct.MinTakes))
		}

		switch {
		case among(conduct.Hangs):
			c.takes = scenario.Never
		case among(conduct.Fails):
			c.result = msgs.SkillResult{Reason: "the scenario has this call fail"}
		case try != nil:
			if err := try(goal); err != nil {
				c.result = msgs.SkillResult{Reason: err.Error()}
			}
		}

		pending = append(pending, c)
		return func() { c.takes, c.result = 0, msgs.SkillResult{Reason: "it was cancelled"} }
	})

	port.Every(msgs.Cycle, func() {
		pending = slices.DeleteFunc(pending, func(c *simulatedCall) bool {
			over := (port.Now() - c.began).Abs() >= c.takes
			if over {
				c.finish(c.result)
			}
			return over
		})
	})
}

// draw samples a call's duration, quality and cost from its distributions. Without noise they keep
// their expected values.
func (c *simulatedCall) draw(goal msgs.SkillGoal, random *rand.Rand, noiseless bool) {
	if noiseless {
		return
	}
	sample := func(outcomes []msgs.Chance) (value float64) {
		left := random.Float64()
		for i := 0; i < len(outcomes) && left >= 0; i++ {
			value, left = outcomes[i].Value, left-outcomes[i].Probability
		}
		return value
	}

	if seconds := sample(goal.Durations); len(goal.Durations) > 0 {
		c.takes = time.Duration(seconds * float64(time.Second))
	}
	c.result.Quality, c.result.Cost = sample(goal.Qualities), sample(goal.Costs)
	if len(goal.Qualities) > 0 && c.result.Quality == 0 {
		c.result.Success, c.result.Reason = false, "it came to nothing"
	}
	if len(goal.Costs) > 0 {
		c.result.Cost = max(c.result.Cost, math.SmallestNonzeroFloat64) // 0 would mean the expected cost
	}
}
