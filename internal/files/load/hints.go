package load

import (
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// hint is the remedy for keys that users often put in the wrong place. Spaces separate the keys.
type hint struct{ keys, remedy string }

var (
	scenarioHints = []hint{
		{"battery keep_out", `it goes under "maintain"`},
		{"strategy reconsider unit", `it goes under "control"`},
		{"timezone return_to", `it goes under "site"`},
		{"radio", `it goes under "world"`},
		{"may_close may_close_briefly may_fail may_drain chances costs", `it goes under "assume"`},
		{"policy", `a synthesised one goes under "follow", and a trained one under "control"`},
	}

	missionHints = []hint{
		{"goto wait do ask sequence all any min sum max", `it goes under the mission's "task"`},
		{"service emergency on_failure quality loads unloads takes timeout retries without cost label enables",
			`it goes within the mission's "task", beside the task that it is about`},
		{"goals", `it is called "goal", also for a list`},
		{"from to size", `it goes under "with", as in {job: deliver, with: {from: ward, to: lab}}`},
		{"cron schedule", `it is called "calendar"`},
		{"priority", `it is called "importance"`},
	}

	taskHints = []hint{
		{"name id importance release deadline due every calendar times needs after changes goal",
			`it belongs to the mission, beside "task"; for a step's own times, give it a "window"`},
	}
)

// refuseMisplaced fails on any key of v that has a hint. It returns v.
func refuseMisplaced(v yamlfile.Value, hints []hint) yamlfile.Value {
	for _, h := range hints {
		for key := range strings.FieldsSeq(h.keys) {
			if v.Has(key) {
				v.Key(key).Failf("%q does not go here; %s", key, h.remedy)
			}
		}
	}
	return v
}
