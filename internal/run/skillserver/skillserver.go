// Package skillserver serves the skill action: it calls the user's skill once for each goal that the
// deliberator sends. It has no time-out and no retries, and knows no mission. It is not a node, since a
// Go skill needs a goroutine.
package skillserver

import (
	"cmp"
	"maps"
	"slices"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// Call starts a skill, with a JSON object or nothing for its arguments. Once the
// work has stopped, and not before, it calls done on the bus's goroutine, with nil
// for a success. Calling cancel asks the work to stop early.
type Call func(arguments string, done func(error)) (cancel func())

// Serve answers msgs.SkillAction with the calls, which are keyed by skill name. A failure always has a
// reason, which distinguishes it from the zero result. It returns the function that replaces the calls.
func Serve(port bus.Port, calls map[string]Call) (replace func(map[string]Call)) {
	msgs.SkillAction.Serve(port, func(
		goal msgs.SkillGoal, _ func(msgs.SkillFeedback), finish func(msgs.SkillResult),
	) func() {
		call, known := calls[goal.Skill]
		if !known {
			finish(msgs.SkillResult{Reason: text.Unknown("skill", goal.Skill, slices.Sorted(maps.Keys(calls)))})
			return func() {}
		}

		return call(goal.Arguments, func(err error) {
			if err != nil {
				finish(msgs.SkillResult{Reason: cmp.Or(err.Error(), "it failed")})
			} else {
				finish(msgs.SkillResult{Success: true})
			}
		})
	})
	return func(next map[string]Call) { calls = next }
}
