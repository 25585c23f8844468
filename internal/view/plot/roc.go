package plot

import (
	"fmt"
	"io"
	"slices"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Curve shows how well one detector predicts the errands that go badly.
type Curve struct {
	Name                          string
	FalsePositives, TruePositives []float64 // the ROC curve: false positive and true positive rates
	Area                          float64   // the area under the ROC curve
	Warnings                      []float64 // how early the detector warned of each bad errand, in s
}

// ROC draws the detectors' ROC curves, and beside them how early each warns at a given rate of
// false alarms. The path only chooses the format.
func ROC(out io.Writer, path string, curves []Curve, falseAlarms float64) error {
	const height vg.Length = 340

	roc, warning := newPlot(), newPlot()
	roc.X.Label.Text = "false alarms, as a share of good errands"
	roc.Y.Label.Text = "share of bad errands caught"
	warning.X.Label.Text = fmt.Sprintf("warning at %g%% false alarms (s)", 100*falseAlarms)
	warning.Y.Label.Text = "share of bad errands with at least that"
	warning.X.Tick.Marker = roundTicks{}
	warning.Legend.Top = true

	chance := &plotter.Line{XYs: plotter.XYs{{}, {X: 1, Y: 1}}}
	chance.LineStyle = draw.LineStyle{Color: faint, Width: 0.7, Dashes: []vg.Length{3, 2}}
	roc.Add(chance)

	for i, c := range curves {
		style := draw.LineStyle{Color: legColours[i%len(legColours)], Width: 1.8}
		line := &plotter.Line{LineStyle: style}
		steps := &plotter.Line{LineStyle: style, StepStyle: plotter.PreStep}
		for k := range c.FalsePositives {
			line.XYs = append(line.XYs, plotter.XY{X: c.FalsePositives[k], Y: c.TruePositives[k]})
		}
		for k, seconds := range slices.Sorted(slices.Values(c.Warnings)) {
			steps.XYs = append(steps.XYs, plotter.XY{X: seconds, Y: 1 - float64(k)/float64(len(c.Warnings))})
		}

		roc.Add(line)
		roc.Legend.Add(fmt.Sprintf("%s, area %.2f", c.Name, c.Area), line)
		warning.Add(steps)
		warning.Legend.Add(c.Name, steps)
	}

	page, whole := newPage(path, height)
	for i, p := range []*gonum.Plot{roc, warning} {
		p.X.Min, p.Y.Min, p.Y.Max = 0, 0, 1
		p.Legend.TextStyle.Font = textStyle(11, ink, 0, 0).Font
		left := vg.Length(i) * pageWidth / 2
		p.Draw(draw.Crop(whole, left+pageMargin, left-pageWidth/2-2*pageMargin, pageMargin, -pageMargin))
	}
	_, err := page.WriteTo(out)
	return err
}
