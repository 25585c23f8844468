package bench

import (
	"slices"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/milou-robot/milou/internal/view/plot"
)

// foretell adds a line for each detector, and returns their curves. It needs errands that
// went well and errands that did not.
func (r *Report) foretell(condition string, omens []*omen) (curves []plot.Curve) {
	bad := 0.0
	for _, o := range omens {
		bad += oneIf(o.bad)
	}
	if bad == 0 || bad == float64(len(omens)) {
		r.skip(condition, "its errands all went alike, so there is nothing to foretell; raise --count")
		return nil
	}

	for i, d := range detectors {
		heights, outcomes := make([]float64, len(omens)), make([]bool, len(omens))
		for k, o := range omens {
			heights[k], outcomes[k] = o.highest(i), o.bad
		}
		stat.SortWeightedLabeled(heights, outcomes, nil)

		// The thresholds fall, and an alarm sounds at or above its own.
		caught, alarmed, thresholds := stat.ROC(nil, heights, outcomes, nil)
		last := slices.IndexFunc(alarmed, func(share float64) bool { return share > falseAlarms }) - 1
		curve := plot.Curve{
			Name: d.name, Caught: caught, Alarmed: alarmed, Area: integrate.Trapezoidal(alarmed, caught),
		}

		// Any threshold down to the next good errand's height has as many false alarms.
		for _, o := range omens {
			if o.bad {
				curve.Warnings = append(curve.Warnings, o.warning(i, thresholds[last+1]))
			}
		}
		r.state(condition, d.name, len(omens), bad/float64(len(omens)), curve.Area, caught[last],
			stat.Mean(curve.Warnings, nil))
		curves = append(curves, curve)
	}
	return curves
}

// warning returns the seconds from a detector's passing a height until the errand has gone badly.
func (o *omen) warning(detector int, height float64) float64 {
	for _, a := range o.alarms[detector] {
		if a.height > height {
			return badly*o.estimate - a.at
		}
	}
	return 0
}
