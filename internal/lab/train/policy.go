package train

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/atomicfile"
	"github.com/milou-robot/milou/internal/planning/meta"
)

const heading = `# A meta-level policy, as "milou train" wrote it. docs/meta.md explains the features.
# "seen" counts the times that a state came up, and "gain" is the worth that a rule is
# expected to add to the choice of shs, each time. A state with no rule goes by shs.
`

// Save writes the policy to its file, which it replaces atomically.
func (r *Report) Save(trainedOn string) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%spolicy: %d\ntrained_on: %q\nepisodes: %d\nrules:\n",
		heading, meta.PolicyVersion, strings.ToValidUTF8(trainedOn, "?"), r.Episodes)
	for _, q := range meta.Questions {
		writeRules(&text, q, r.Policy)
	}

	return atomicfile.Write(r.File, []byte(text.String()))
}

// writeRules writes the rules of one question, in falling order of their total gain.
func writeRules(text *strings.Builder, q meta.Question, policy meta.Policy) {
	states := slices.DeleteFunc(slices.Collect(maps.Keys(policy)), func(s meta.State) bool {
		return s.Question != q
	})
	weight := func(s meta.State) float64 { return policy[s].Gain * float64(policy[s].Seen) }
	slices.SortFunc(states, func(a, b meta.State) int {
		return cmp.Or(cmp.Compare(weight(b), weight(a)), slices.Compare(a.Levels[:], b.Levels[:]))
	})

	if len(states) == 0 {
		fmt.Fprintf(text, "  %s: []\n", q)
		return
	}
	fmt.Fprintf(text, "  %s:\n", q)
	for _, s := range states {
		text.WriteString("    - {")
		for _, f := range q.Features() {
			fmt.Fprintf(text, "%s: %s, ", f, meta.Levels[s.Levels[f]])
		}
		fmt.Fprintf(text, "do: %s, seen: %d, gain: %.3f}\n", policy[s].Action, policy[s].Seen, policy[s].Gain)
	}
}
