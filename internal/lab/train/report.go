package train

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/planning/meta"
)

// Report says what was learned, and how the policy does against the default strategy on fresh seeds.
type Report struct {
	File     string           `json:"policy"`
	Episodes int              `json:"episodes"`
	States   int              `json:"states"`
	Changed  int              `json:"changed"` // the states in which the policy differs from SHS
	Curve    []CurvePoint     `json:"curve"`
	Trials   int              `json:"trials"`
	Utility  float64          `json:"utility"`
	Default  float64          `json:"default_utility"`
	Test     experiment.TTest `json:"test"`
	Better   bool             `json:"beats_default"`

	Policy         meta.Policy `json:"-"`
	thinkingIsFree bool        // the scenario charges no time for thinking
}

// Run learns a policy, and compares it with the default strategy on the given number of fresh seeds.
func (t Trainer) Run(trials int) (_ *Report, err error) {
	whole := t.Progress
	all := t.Episodes + 2*trials
	t.Progress = func(done, total int) { whole(done*t.Episodes/total, all) }

	r := &Report{Episodes: t.Episodes, Trials: trials, thinkingIsFree: t.Workload(t.Seed).Control.Unit == 0}
	if r.Policy, r.Curve, err = t.Learn(); err != nil {
		return nil, err
	}
	for _, rule := range r.Policy {
		r.States++
		if rule.Gain > 0 {
			r.Changed++
		}
	}

	var utilities [2][]float64
	for i, policy := range []meta.Policy{r.Policy, nil} {
		progress := func(done, _ int) { whole(t.Episodes+i*trials+done, all) }
		if utilities[i], err = t.utilities(Evaluating, trials, policy, progress); err != nil {
			return nil, err
		}
	}
	r.Utility, r.Default = stat.Mean(utilities[0], nil), stat.Mean(utilities[1], nil)
	r.Test = experiment.Compare(utilities[0], utilities[1])
	r.Test.Metric, r.Test.Strategy, r.Test.Against = "utility", string(meta.RL), string(meta.SHS)
	r.Better = r.Test.Difference > 0 && r.Test.PairedP < significanceLevel
	return r, nil
}

// Print writes the learning curve as bars, and then the verdict.
func (r *Report) Print(out io.Writer) error {
	const shortest, span = 10, 40 // characters of a bar

	var text strings.Builder
	byUtility := func(a, b CurvePoint) int { return cmp.Compare(a.Utility, b.Utility) }
	low, high := slices.MinFunc(r.Curve, byUtility).Utility, slices.MaxFunc(r.Curve, byUtility).Utility
	text.WriteString("episodes  utility\n")
	for _, p := range r.Curve {
		bar := shortest + int(span*(p.Utility-low)/cmp.Or(high-low, 1))
		fmt.Fprintf(&text, "%8d %8.2f  %s\n", p.Episodes, p.Utility, strings.Repeat("#", bar))
	}

	fmt.Fprintf(&text, "\n%s has rules for %d states, and differs from shs in %d.\n", r.File, r.States,
		r.Changed)
	fmt.Fprintf(&text, "On %d fresh seeds it earns %.2f, and shs %.2f (paired p = %.3f).\n%s\n",
		r.Trials, r.Utility, r.Default, r.Test.PairedP, r.verdict())
	_, err := io.WriteString(out, text.String())
	return err
}

func (r *Report) verdict() string {
	switch {
	case r.Better:
		return `It beats the default. To use it, give its path as "policy" under the scenario's "control".`
	case r.thinkingIsFree:
		return "It does not beat the default; keep that. Thinking costs no time in this scenario, so there" +
			` is little to save: see "unit" in docs/meta.md.`
	default:
		return "It does not beat the default; keep that, or train with more --episodes."
	}
}
