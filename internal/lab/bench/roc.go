package bench

import (
	"slices"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/milou-robot/milou/internal/view/plot"
)

// addROC adds a line to the table for each detector, and returns their ROC curves. It needs both
// errands that went well and errands that went badly.
func (r *Report) addROC(condition string, trials []*detectorTrial) (curves []plot.Curve) {
	bad := 0.0
	for _, t := range trials {
		bad += oneIf(t.bad)
	}
	if bad == 0 || bad == float64(len(trials)) {
		r.skip(condition, "its errands all went alike, so there is nothing to foretell; raise --count")
		return nil
	}

	for i, d := range detectors {
		scores, outcomes := make([]float64, len(trials)), make([]bool, len(trials))
		for k, t := range trials {
			scores[k], outcomes[k] = t.highest(i), t.bad
		}
		stat.SortWeightedLabeled(scores, outcomes, nil)

		// The thresholds are in falling order, and an alarm sounds at or above its threshold.
		caught, alarmed, thresholds := stat.ROC(nil, scores, outcomes, nil)
		last := slices.IndexFunc(alarmed, func(share float64) bool { return share > falseAlarmRate }) - 1
		curve := plot.Curve{
			Name: d.name, TruePositives: caught, FalsePositives: alarmed,
			Area: integrate.Trapezoidal(alarmed, caught),
		}

		// Any threshold down to the next good errand's score gives the same false alarms, so take the lowest.
		for _, t := range trials {
			if t.bad {
				curve.Warnings = append(curve.Warnings, t.warningTime(i, thresholds[last+1]))
			}
		}
		r.addFigures(condition, d.name, len(trials), bad/float64(len(trials)), curve.Area, caught[last],
			stat.Mean(curve.Warnings, nil))
		curves = append(curves, curve)
	}
	return curves
}

// warningTime returns the seconds from a detector's score passing a threshold until the errand
// counts as late, or 0 if the score never passed it.
func (t *detectorTrial) warningTime(detector int, threshold float64) float64 {
	for _, p := range t.peaks[detector] {
		if p.score > threshold {
			return lateFactor*t.estimate - p.at
		}
	}
	return 0
}
