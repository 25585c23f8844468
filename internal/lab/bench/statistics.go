package bench

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/milou-robot/milou/internal/lab/experiment"
)

// Row is one metric of one strategy under one condition.
type Row struct {
	Condition string  `json:"condition"`
	Strategy  string  `json:"strategy"`
	Metric    string  `json:"metric"`
	Mean      float64 `json:"mean"`
	SD        float64 `json:"sd"`
	N         int     `json:"n"`
}

func newRow(condition, strategy, metric string, values []float64) Row {
	row := Row{condition, strategy, metric, stat.Mean(values, nil), 0, len(values)}
	if len(values) > 1 {
		row.SD = stat.StdDev(values, nil)
	}
	return row
}

// Progress is told how much of a benchmark is done.
type Progress = experiment.Progress

// quantile returns the empirical quantile of some values at a share from 0 to 1. It sorts the
// values in place.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return stat.Quantile(share, stat.Empirical, values, nil)
}
