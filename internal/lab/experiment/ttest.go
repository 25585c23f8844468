package experiment

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// TTest is Student's two-sided t-test of a difference between two strategies.
type TTest struct {
	Condition  string  `json:"condition"`
	Metric     string  `json:"metric"`
	Strategy   string  `json:"strategy"`
	Against    string  `json:"against"`
	Difference float64 `json:"difference"` // Strategy's mean, less that of Against
	T          float64 `json:"t"`
	Freedom    int     `json:"df"`       // the degrees of freedom of the unpaired test
	P          float64 `json:"p"`        // the p-value of the unpaired test
	PairedP    float64 `json:"paired_p"` // the p-value with the samples paired by index
}

// Compare tests whether two sets of samples have different means. The sets must be of one size, at least 2.
func Compare(a, b []float64) TTest {
	n := float64(len(a))
	test := TTest{Difference: stat.Mean(a, nil) - stat.Mean(b, nil), Freedom: 2*len(a) - 2}
	differences := floats.SubTo(make([]float64, len(a)), a, b)

	test.T, test.P = significance(test.Difference, (stat.Variance(a, nil)+stat.Variance(b, nil))/n, 2*n-2)
	_, test.PairedP = significance(test.Difference, stat.Variance(differences, nil)/n, n-1)
	return test
}

func significance(difference, variance, freedom float64) (t, p float64) {
	const minVariance = 1e-18 // avoids dividing by 0 if the samples are all alike

	t = difference / math.Sqrt(max(variance, minVariance))
	return t, 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.Survival(math.Abs(t))
}
