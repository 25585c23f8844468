package plot

import (
	"io"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Learning draws a learning curve: a policy's utility against the number of episodes. The first point
// is the default strategy's utility, which is also drawn as a baseline. The path only chooses the
// format.
func Learning(out io.Writer, path string, episodes, utilities []float64) error {
	const height vg.Length = 300

	learned := &plotter.Line{LineStyle: draw.LineStyle{Color: legColours[0], Width: 1.8}}
	for i := range episodes {
		learned.XYs = append(learned.XYs, plotter.XY{X: episodes[i], Y: utilities[i]})
	}
	baseline := &plotter.Line{XYs: plotter.XYs{learned.XYs[0], {X: episodes[len(episodes)-1], Y: utilities[0]}}}
	baseline.LineStyle = draw.LineStyle{Color: ink, Width: 1, Dashes: []vg.Length{3, 2}}

	p := newPlot()
	p.X.Label.Text, p.Y.Label.Text = "episodes learned from", "mean utility"
	p.X.Tick.Marker = roundTicks{}
	p.Add(baseline, learned)
	p.Legend.Padding = 4
	p.Legend.Add("the learned policy", learned)
	p.Legend.Add("shs, the default", baseline)

	// The room beneath is for the legend.
	margin := max(p.Y.Max-p.Y.Min, 1) / 10
	p.Y.Min, p.Y.Max = p.Y.Min-3*margin, p.Y.Max+margin
	p.Legend.TextStyle.Font = textStyle(11, ink, 0, 0).Font

	page, whole := newPage(path, height)
	p.Draw(draw.Crop(whole, pageMargin, -2*pageMargin, pageMargin, -pageMargin))
	_, err := page.WriteTo(out)
	return err
}
