package plot

import (
	"fmt"

	gonum "gonum.org/v1/plot"
	plottext "gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// drawChart draws a chart over time: adequacy, with the decisions' labels, or else satisfaction, with
// the label of the time axis.
func (f *Figure) drawChart(area draw.Canvas, adequacy bool) {
	p := newPlot()
	p.X.Min, p.X.Max = 0, max(f.now, 1)
	p.Y.Min, p.Y.Max = -0.03, 1.03
	p.Y.Tick.Marker = gonum.ConstantTicks{{Value: 0, Label: "0"}, {Value: 0.2, Label: "0.2"},
		{Value: 0.4}, {Value: 0.6, Label: "0.6"}, {Value: 0.8}, {Value: 1, Label: "1"}}
	p.X.Tick.Marker = roundTicks{}

	p.Y.Label.Text, p.X.Label.Text = "satisfaction", "time (s)"
	if adequacy {
		p.Y.Label.Text, p.X.Label.Text = "adequacy", ""
	}

	p.Add(layer(func(c draw.Canvas, p *gonum.Plot) {
		x, y := p.Transforms(&c)
		for _, d := range f.decisions {
			if f.team() && len(f.decisions) > maxNumbered {
				break // they would hide the curves
			}
			dashed := draw.LineStyle{Color: faint, Width: 0.7, Dashes: []vg.Length{3, 2}}
			c.StrokeLine2(dashed, x(d.time), c.Min.Y, x(d.time), c.Max.Y+3)
		}

		for _, l := range f.legs() {
			curve := l.satisfaction
			if adequacy {
				curve = l.adequacy
			}
			points := make([]vg.Point, len(curve))
			for i, point := range curve {
				points[i] = vg.Point{X: x(point.X), Y: y(point.Y)}
			}
			c.StrokeLines(draw.LineStyle{Color: l.colour, Width: 1.5}, points)
		}

		if adequacy && len(f.decisions) <= maxNumbered {
			f.labelDecisions(c, x)
		}
	}))
	p.Draw(area)
}

// labelDecisions puts each decision's label in the lower of two rows that has room for it. If there is
// no room for the words, only the number is drawn.
func (f *Figure) labelDecisions(c draw.Canvas, x func(float64) vg.Length) {
	const rowHeight, indent = 14, 9

	style := textStyle(10, ink, plottext.XLeft, plottext.YCenter)
	var taken [2]vg.Length

	for i, d := range f.decisions {
		at := x(d.time)
		row := 0
		if taken[0] > at-indent && taken[1] < taken[0] {
			row = 1
		}
		spot := vg.Point{X: max(at, taken[row]+indent), Y: c.Max.Y + indent + rowHeight*vg.Length(row)}
		badge(c, spot, i+1, d.colour)
		taken[row] = spot.X + indent

		end := spot.X + indent + style.Width(d.label)
		crowded := i+2 < len(f.decisions) && end > x(f.decisions[i+2].time)-indent
		if !crowded && end < c.Max.X+2*pageMargin {
			c.FillText(style, spot.Add(vg.Point{X: indent, Y: 1}), d.label)
			taken[row] = end
		}
	}
}

// roundTicks marks an axis at about ten round numbers.
type roundTicks struct{}

func (roundTicks) Ticks(low, high float64) (ticks []gonum.Tick) {
	const maxTicks = 12

	step := 1.0
	for i := 0; (high-low)/step > maxTicks; i++ {
		step *= [3]float64{2, 2.5, 2}[i%3]
	}
	for n := int(low / step); float64(n)*step <= high; n++ {
		if value := float64(n) * step; value >= low {
			ticks = append(ticks, gonum.Tick{Value: value, Label: fmt.Sprintf("%.0f", value)})
		}
	}
	return ticks
}
