package plot

import (
	"io"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Learning draws a policy's utility after so many episodes, against that of the first point,
// which is the default's. The path only chooses the format.
func Learning(out io.Writer, path string, episodes, utilities []float64) error {
	const height vg.Length = 300

	learned := &plotter.Line{LineStyle: draw.LineStyle{Color: legColours[0], Width: 1.8}}
	for i := range episodes {
		learned.XYs = append(learned.XYs, plotter.XY{X: episodes[i], Y: utilities[i]})
	}
	usual := &plotter.Line{XYs: plotter.XYs{learned.XYs[0], {X: episodes[len(episodes)-1], Y: utilities[0]}}}
	usual.LineStyle = draw.LineStyle{Color: ink, Width: 1, Dashes: []vg.Length{3, 2}}

	p := newPlot()
	p.X.Label.Text, p.Y.Label.Text, p.X.Tick.Marker = "episodes learned from", "mean utility", roundTicks{}
	p.Add(usual, learned)
	p.Legend.Padding = 4
	p.Legend.Add("the learned policy", learned)
	p.Legend.Add("shs, the default", usual)

	// The room beneath is for the legend.
	margin := max(p.Y.Max-p.Y.Min, 1) / 10
	p.Y.Min, p.Y.Max, p.Legend.TextStyle.Font = p.Y.Min-3*margin, p.Y.Max+margin, lettering(11, ink, 0, 0).Font

	page, whole := newPage(path, height)
	p.Draw(draw.Crop(whole, pageMargin, -2*pageMargin, pageMargin, -pageMargin))
	_, err := page.WriteTo(out)
	return err
}
