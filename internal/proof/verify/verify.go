// Package verify is the verifier. It checks a scenario's properties over all the runs of its transition
// system (package transition) with the model checker (package modelcheck), puts what it finds into words,
// and turns a counterexample into a scenario for the simulator. Its proofs know nothing of time or
// geometry.
package verify

import (
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/proof/modelcheck"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/scenario"
)

// DefaultLimit is the default limit on states. A search of that size takes some ten seconds, and half a
// gigabyte.
const DefaultLimit = 5_000_000

// firstLook is the number of states at which the properties are first checked. The search ends there if
// all are decided.
const firstLook = 300_000

// Verdict is what has been found of a property.
type Verdict string

// The verdicts.
const (
	Holds   Verdict = "holds"
	Fails   Verdict = "fails"
	Unknown Verdict = "unknown"
)

// Options are the choices for a verification.
type Options struct {
	Limit int // the most states that are searched

	// Compare tries each way of running the rules, and Memory each bound on beliefs.
	Compare, Memory bool

	// Progress is called with the number of states so far. It may be nil.
	Progress func(states, limit int)
}

// Finding is the verdict on one property.
type Finding struct {
	Property string  `json:"property"`
	Verdict  Verdict `json:"verdict"`

	// Steps is the most steps that a run takes to make an "eventually" true, if that is bounded.
	Steps *int `json:"steps,omitempty"`

	// Remark says why the verdict is unknown, if the reason is not the limit on states.
	Remark string `json:"remark,omitempty"`

	// Run and Loop describe a shortest run that shows the verdict, if there is one: Run, and then Loop for
	// ever.
	Run  []string `json:"run,omitempty"`
	Loop []string `json:"loop,omitempty"`

	kind       string
	lead, loop []transition.Event
}

// Resources are the most that any run uses. A count is nil if it has no bound.
type Resources struct {
	Cycles   *int `json:"cycles"`
	Messages *int `json:"messages"`
	Beliefs  int  `json:"beliefs"`
	Own      int  `json:"own_beliefs"`
}

// Outcome is what has been found under one way of running the rules.
type Outcome struct {
	Strategy   apl.Strategy   `json:"strategy,omitempty"`
	Resolution apl.Resolution `json:"resolution,omitempty"`

	Verdict    Verdict   `json:"verdict"`
	Properties []Finding `json:"properties"`

	// Architecture has the paper's two questions, for a scenario with goals. They do not bear on the verdict.
	Architecture []Finding `json:"architecture,omitempty"`

	// Resources is nil unless every state has been seen.
	Resources *Resources `json:"resources,omitempty"`

	States int `json:"states"`
	Moves  int `json:"moves"`

	system *transition.System
}

// Report is the result of a verification.
type Report struct {
	Outcome
	Strategies []Outcome `json:"strategies,omitempty"`
	Memory     []Trade   `json:"memory,omitempty"`

	Counterexample *Counterexample `json:"counterexample,omitempty"`

	Assumed   []string `json:"assumed"`
	Fairness  []string `json:"fairness"`
	Unchecked []string `json:"unchecked"`
	Limit     int      `json:"limit"`
}

// Check verifies a scenario. An error says what is beyond the verifier's limits.
func Check(s *scenario.Scenario, o Options) (*Report, error) {
	l, err := transition.NewLayout(s)
	if err != nil {
		return nil, err
	}
	r := &Report{Assumed: Assumed(l), Fairness: fairness(l), Unchecked: unchecked(l), Limit: o.Limit}
	r.Outcome, _, err = Explore(l, s.Site.Rules, o)
	if err != nil {
		return nil, err
	}
	if r.has(Unknown) && len(s.Properties) > 0 {
		r.retryAlone(s, o)
	}
	if !l.HasGoals() {
		return r, nil
	}

	for i := 0; o.Compare && i < len(apl.Strategies)*len(apl.Resolutions); i++ {
		rules := s.Site.Rules.Under(apl.Strategies[i/len(apl.Resolutions)],
			apl.Resolutions[i%len(apl.Resolutions)])
		outcome, _, _ := Explore(l, rules, o) // it is within the same limits
		r.Strategies = append(r.Strategies, outcome)
	}
	if o.Memory {
		r.Memory = tradeOff(l, o)
	}
	return r, nil
}

// retryAlone checks the default properties again without the user's own, since they may then need far
// fewer states.
func (r *Report) retryAlone(s *scenario.Scenario, o Options) {
	alone := *s
	alone.Properties = slices.DeleteFunc(slices.Clone(s.Properties), func(p scenario.Property) bool {
		return p.Condition.Formula != nil
	})
	if len(alone.Properties) == 0 || len(alone.Properties) == len(s.Properties) {
		return
	}

	l, _ := transition.NewLayout(&alone) // it is within the same limits
	outcome, _, _ := Explore(l, s.Site.Rules, o)
	for i := range r.Properties {
		for _, f := range outcome.Properties {
			if f.kind == r.Properties[i].kind && f.Verdict == Holds {
				r.Properties[i] = f
			}
		}
	}
}

// Explore checks the properties under one way of running the rules, and returns the graph too.
func Explore(l *transition.Layout, rules *apl.Program, o Options) (Outcome, *modelcheck.Graph, error) {
	system, err := transition.New(l, rules, transition.None)
	if err != nil {
		return Outcome{}, nil, err
	}
	c := newChecker(system)
	out := Outcome{system: system}

	var checks []func(*Finding)
	for _, p := range l.PropertiesToCheck() {
		checks = append(checks, c.prepare(p))
		out.Properties = append(out.Properties, Finding{Property: p.String(), Verdict: Unknown, kind: p.Kind})
	}
	var inconsistent, dropped *fact
	if l.HasGoals() {
		inconsistent, dropped = c.track(system.Inconsistent), c.track(system.Dropped)
	}

	for size, more := firstLook, true; more && out.has(Unknown); size *= 4 {
		more = c.grow(min(size, o.Limit), o) && size < o.Limit
		for i, check := range checks {
			if out.Properties[i].Verdict == Unknown {
				check(&out.Properties[i])
			}
		}
	}

	for i := range out.Properties {
		allowForStanding(l, &out.Properties[i])
	}
	if l.HasGoals() {
		out.Strategy, out.Resolution = rules.Strategy, rules.Resolution
		out.Architecture = c.architecture(inconsistent, dropped)
	}
	out.States, out.Moves = c.graph.States(), c.graph.Moves()
	if c.graph.Complete() {
		out.Resources = c.resources()
	}
	for _, out.Verdict = range []Verdict{Fails, Unknown, Holds} {
		if out.has(out.Verdict) {
			break
		}
	}
	return out, c.graph, nil
}

func (o *Outcome) has(v Verdict) bool {
	return slices.ContainsFunc(o.Properties, func(f Finding) bool { return f.Verdict == v })
}
