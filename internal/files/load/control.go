package load

import (
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/text"
)

var metaPolicyKeys = []string{"policy", "trained_on", "episodes", "rules"}

// readChoice reads one of the known words, in upper or lower case. It returns "" for a missing value.
func readChoice[Word ~string](v yamlfile.Value, kind string, known []Word) Word {
	if !v.Given() {
		return ""
	}
	word := Word(strings.ToLower(v.Name()))
	if !slices.Contains(known, word) {
		v.Failf("%s", text.Unknown(kind, string(word), text.Plain(known)))
	}
	return word
}

// control reads the settings of meta-level control.
func (r *reader) control(v yamlfile.Value) meta.Settings {
	v.Only("strategy", "policy", "reconsider", "unit")
	s := meta.Settings{
		Strategy:   readChoice(v.Key("strategy"), "strategy", meta.Strategies),
		Commitment: readChoice(v.Key("reconsider"), "way to reconsider", meta.Commitments),
		Unit:       v.Key("unit").DurationOr(0),
	}
	if s.Unit > meta.LongestUnit {
		v.Key("unit").Failf("a unit of thinking is at most %s", text.Span(meta.LongestUnit))
	}

	switch policy := v.Key("policy"); {
	case policy.Given() && s.Strategy != "" && s.Strategy != meta.RL:
		policy.Failf("only the strategy rl follows a policy; remove this key, or the strategy")
	case policy.Given():
		s.Strategy, s.Policy = meta.RL, readMetaPolicy(r.openNamed(policy, "policy"))
	case s.Strategy == meta.RL:
		v.Key("strategy").Failf(`rl needs a "policy": the path of a file that "milou train" has written`)
	}
	return s
}

// readMetaPolicy reads a meta-level policy, as "milou train" writes it.
func readMetaPolicy(top yamlfile.Value) meta.Policy {
	if version := top.Key("policy"); !version.Given() {
		top.Failf(`this is not a policy, which starts with "policy: %d"; "milou train" writes one`,
			meta.PolicyVersion)
	} else if n := version.Int(1, maxEvents); n > meta.PolicyVersion {
		version.Failf("this policy has version %d, and this Milou reads up to %d; use a newer Milou, or train"+
			" again",
			n, meta.PolicyVersion)
	}

	var names []string
	for _, q := range meta.Questions {
		names = append(names, q.String())
	}
	policy, rules := meta.Policy{}, top.Only(metaPolicyKeys...).Key("rules").Only(names...)
	for _, q := range meta.Questions {
		for _, v := range rules.Key(q.String()).List(maxEvents) {
			state, rule := readMetaRule(v, q)
			if _, twice := policy[state]; twice {
				v.Failf("an earlier rule is for the same state; remove one")
			}
			policy[state] = rule
		}
	}
	return policy
}

func readMetaRule(v yamlfile.Value, q meta.Question) (meta.State, meta.Rule) {
	const maxSeen, maxGain = 1 << 40, 1e12

	keys := []string{"do", "seen", "gain"}
	for _, f := range q.Features() {
		keys = append(keys, f.String())
	}
	v.Only(keys...)

	required := func(key string) yamlfile.Value {
		if !v.Key(key).Given() {
			v.Failf("this rule lacks %q; a rule for %s has %s", key, q, text.List(append(keys[3:], "do"), "and"))
		}
		return v.Key(key)
	}
	state := meta.Observe(q, func(f meta.Feature) meta.Level {
		level := readChoice(required(f.String()), "level", meta.Levels)
		return meta.Level(max(0, slices.Index(meta.Levels, level)))
	})
	return state, meta.Rule{
		Action: readChoice(required("do"), "action", q.Actions()),
		Seen:   int(v.Key("seen").NumberOr(0, 0, maxSeen)), Gain: v.Key("gain").NumberOr(0, -maxGain, maxGain),
	}
}
