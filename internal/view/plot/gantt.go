package plot

import (
	"fmt"
	"image/color"
	"io"
	"slices"
	"time"

	gonum "gonum.org/v1/plot"
	plottext "gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/milou-robot/milou/internal/run/dryrun"
	"github.com/milou-robot/milou/msgs"
)

const (
	laneHeight vg.Length = 16
	keyBand    vg.Length = 22

	maxLanes = 60 // the most missions that are drawn
	maxLabel = 28 // the most letters of a mission's name that are shown
)

var (
	pale = color.RGBA{0xe8, 0xe8, 0xe8, 0xff}
	dim  = color.RGBA{0xbc, 0xbc, 0xbc, 0xff}
)

// legend gives each kind of activity its colour.
var legend = []struct {
	kind, label string
	colour      color.RGBA
}{
	{msgs.ActivityDrive, "driving", legColours[0]},
	{msgs.ActivityCall, "skill", legColours[1]},
	{msgs.ActivityAsk, "prompt", color.RGBA{0x8c, 0x56, 0x4b, 0xff}},
	{msgs.ActivityStay, "service or wait", legColours[3]},
	{msgs.ActivityIdle, "early", legColours[4]},
	{msgs.ActivityCharge, "charging", legColours[2]},
	{"", "release to deadline", pale},
	{"", "window", dim},
}

// gantt is a timetable with a lane for each mission, and one for the battery.
type gantt struct {
	*dryrun.Timetable
	missions []dryrun.Mission
	lanes    int
}

// Gantt draws a timetable as a Gantt chart. The path only chooses the format.
func Gantt(t *dryrun.Timetable, path string, out io.Writer) error {
	g := gantt{Timetable: t, missions: t.Missions[:min(len(t.Missions), maxLanes)]}
	g.lanes = len(g.missions)
	if len(t.Battery) > 0 {
		g.lanes += 3
	}

	p := newPlot()
	p.X.Min, p.X.Max = 0, max(t.Time, 1)
	p.Y.Min, p.Y.Max = -float64(max(g.lanes, 1))+0.4, 0.6
	for _, m := range g.missions {
		p.X.Max = max(p.X.Max, min(m.Due, 1.5*t.Time))
	}
	p.X.Max *= 1.01
	p.X.Tick.Marker = clockTicks{t}
	p.X.Label.Text = "time (h:mm:ss)"
	if !t.Starts.IsZero() {
		p.X.Label.Text = "time of day, from " + t.Starts.Format(time.DateOnly)
	}
	p.Y.Tick.Marker, p.Y.Tick.Length = g.labels(), 0
	if len(t.Missions) > maxLanes {
		p.X.Label.Text += fmt.Sprintf("; the first %d of %d missions", maxLanes, len(t.Missions))
	}
	p.Add(layer(g.draw))

	page, whole := newPage(path, laneHeight*vg.Length(max(g.lanes, 1))+axisBand+keyBand+2*pageMargin)
	p.Draw(draw.Crop(whole, 2*pageMargin, -2*pageMargin, pageMargin, -pageMargin-keyBand))
	drawLegend(whole)

	_, err := page.WriteTo(out)
	return err
}

func (g gantt) labels() (ticks gonum.ConstantTicks) {
	for i, m := range g.missions {
		name := []rune(m.Name)
		if len(name) > maxLabel {
			name = slices.Concat(name[:maxLabel/2], []rune("…"), name[len(name)-maxLabel/2:])
		}
		ticks = append(ticks, gonum.Tick{Value: -float64(i),
			Label: fmt.Sprintf("%s (%g) ", string(name), m.Importance)})
	}
	if len(g.Battery) > 0 {
		first := float64(len(g.missions))
		ticks = append(ticks, gonum.Tick{Value: -first, Label: "dock "},
			gonum.Tick{Value: -first - 1.5, Label: "charge, 0 to 100% "})
	}
	return ticks
}

func (g gantt) draw(c draw.Canvas, p *gonum.Plot) {
	x, y := p.Transforms(&c)
	bar := func(colour color.Color, lane int, from, to float64, half vg.Length) {
		left, middle := min(x(from), c.Max.X), y(-float64(lane))
		right := min(max(x(to), left+0.5), c.Max.X)
		c.FillPolygon(colour, []vg.Point{
			{X: left, Y: middle - half}, {X: right, Y: middle - half},
			{X: right, Y: middle + half}, {X: left, Y: middle + half},
		})
	}

	for lane, m := range g.missions {
		for _, span := range m.Spans {
			bar(pale, lane, span[0], span[1], laneHeight/2-1.5)
		}
		for _, window := range m.Windows {
			bar(dim, lane, window[0], window[1], laneHeight/2-1.5)
		}
		for _, span := range m.Spans {
			bar(ink, lane, span[0], span[0], laneHeight/2-1.5)
		}
	}

	for _, a := range g.Activities {
		lane := slices.IndexFunc(g.Missions, func(m dryrun.Mission) bool { return m.Name == a.Mission })
		if lane >= maxLanes || lane < 0 && len(g.Battery) == 0 {
			continue
		}
		if lane < 0 {
			lane = len(g.missions)
		}
		for _, entry := range legend {
			if entry.kind == a.Kind {
				bar(entry.colour, lane, a.Start, a.End, laneHeight/2-3.5)
			}
		}
	}

	for lane, m := range g.missions {
		if !m.Fits {
			style := textStyle(9, danger, plottext.XLeft, plottext.YCenter)
			at := x(max(m.Release, m.Due)) + 4
			if at+style.Width("does not fit") > c.Max.X {
				style.XAlign = plottext.XRight
				at = min(at-8, c.Max.X)
			}
			c.FillText(style, vg.Point{X: at, Y: y(-float64(lane)) + 1}, "does not fit")
		}
	}
	g.drawLevel(c, x, func(level float64) vg.Length { return y(-float64(len(g.missions)) - 2.4 + 1.8*level) })
}

func (g gantt) drawLevel(c draw.Canvas, x, y func(float64) vg.Length) {
	const maxPoints = 1000

	var curve []vg.Point
	for i := 0; i < len(g.Battery); i += 1 + len(g.Battery)/maxPoints {
		curve = append(curve, vg.Point{X: x(g.Battery[i][0]), Y: y(g.Battery[i][1])})
	}
	if len(curve) == 0 {
		return
	}

	c.StrokeLine2(draw.LineStyle{Color: pale, Width: 0.7}, c.Min.X, y(1), c.Max.X, y(1))
	reserve := draw.LineStyle{Color: danger, Width: 0.7, Dashes: []vg.Length{3, 2}}
	c.StrokeLine2(reserve, c.Min.X, y(g.Reserve), c.Max.X, y(g.Reserve))
	c.StrokeLines(draw.LineStyle{Color: legColours[2], Width: 1.2}, curve)
}

func drawLegend(c draw.Canvas) {
	const side, gap = 9, 10

	style := textStyle(9, ink, plottext.XLeft, plottext.YCenter)
	at := vg.Point{X: pageMargin, Y: c.Max.Y - pageMargin - side}
	c.FillText(style, at.Add(vg.Point{Y: 1}), "mission (importance)")
	at.X += 12 * pageMargin
	for _, entry := range legend {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: entry.colour, Radius: side / 2.0, Shape: draw.BoxGlyph{}}, at)
		c.FillText(style, at.Add(vg.Point{X: side, Y: 1}), entry.label)
		at.X += side + style.Width(entry.label) + 2*gap
	}
}

// clockTicks marks a time axis at about eight round times.
type clockTicks struct{ *dryrun.Timetable }

func (c clockTicks) Ticks(_, high float64) (ticks []gonum.Tick) {
	const maxTicks = 9

	step := 1.0
	for _, step = range []float64{1, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600} {
		if high/step <= maxTicks {
			break
		}
	}
	for high/step > maxTicks {
		step *= 2
	}

	for at := 0.0; at <= high; at += step {
		ticks = append(ticks, gonum.Tick{Value: at, Label: c.Clock(at)})
	}
	return ticks
}
