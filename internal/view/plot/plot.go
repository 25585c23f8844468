// Package plot draws figures as SVG or PNG. The figure of a run has the map and the path on each floor,
// and beneath them adequacy and satisfaction over time, with the points of deliberation. The other figures
// are a timetable's Gantt chart, a learning curve and ROC curves. The package only watches the bus.
package plot

import (
	"cmp"
	"fmt"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	plottext "gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

// Sizes on the page.
const (
	pageWidth    vg.Length = 720
	maxMapHeight vg.Length = 620
	chartHeight  vg.Length = 100
	labelBand    vg.Length = 30 // above the upper chart
	axisBand     vg.Length = 30 // below the lower chart
	pageMargin   vg.Length = 10
	dotsPerInch            = 144

	// maxNumbered is the most points of deliberation that are numbered and labelled.
	maxNumbered = 20
)

var (
	ink    = color.RGBA{0x22, 0x22, 0x22, 0xff}
	faint  = color.RGBA{0x99, 0x99, 0x99, 0xff}
	danger = color.RGBA{0xd5, 0x1f, 0x1f, 0xff}

	// legColours tell one intention from the next, also to colour-blind eyes.
	legColours = []color.RGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff},
		{0xcc, 0x79, 0xa7, 0xff}, {0x56, 0xb4, 0xe9, 0xff},
	}

	// robotColours tell the robots of a team apart.
	robotColours = append(slices.Clip(legColours),
		color.RGBA{0xd5, 0x5e, 0x00, 0xff}, color.RGBA{0x5d, 0x3a, 0x9b, 0xff},
		color.RGBA{0x6b, 0x6b, 0x1e, 0xff})
)

// Figure gathers what is to be drawn of a run.
type Figure struct {
	scenario *scenario.Scenario
	path     string
	sample   func(local.Message)

	now        float64
	tracks     []track // by robot
	decisions  []decision
	collisions []position
}

// track is the run of one robot.
type track struct {
	name   string
	colour color.RGBA // used only in a team
	at     position
	legs   []leg
}

// leg is the part of a run under one intention.
type leg struct {
	id                     uint64
	colour                 color.RGBA
	path                   []position
	adequacy, satisfaction plotter.XYs
}

type decision struct {
	time   float64
	at     position
	label  string
	colour color.RGBA
}

// New returns an empty figure. The path only chooses the format.
func New(s *scenario.Scenario, path string) (*Figure, error) {
	f := &Figure{scenario: s, path: path}
	for i, r := range s.Robots() {
		f.tracks = append(f.tracks, track{
			name: r.Name, colour: robotColours[i%len(robotColours)],
			at: position{s.Site.On(r.Floor).Floor, r.Start.Point},
		})
	}
	f.sample = trace.Sampler(f.addSample)
	return f, CheckName(path)
}

// CheckName returns an error unless a path ends in .svg or .png.
func CheckName(path string) error {
	if format := strings.ToLower(filepath.Ext(path)); format != ".svg" && format != ".png" {
		return fmt.Errorf("%s: a plot is SVG or PNG; end its name in .svg or .png", path)
	}
	return nil
}

// newPage returns a white page, and a canvas that covers it.
func newPage(path string, height vg.Length) (vg.CanvasWriterTo, draw.Canvas) {
	var page vg.CanvasWriterTo = vgsvg.New(pageWidth, height)
	if strings.EqualFold(filepath.Ext(path), ".png") {
		page = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(pageWidth, height), vgimg.UseDPI(dotsPerInch))}
	}
	whole := draw.New(page)
	whole.SetColor(color.White)
	whole.Fill(whole.Path())
	return page, whole
}

func (f *Figure) team() bool { return len(f.tracks) > 1 }

// track returns the named robot's track, or else the first robot's.
func (f *Figure) track(name string) *track {
	return &f.tracks[max(0, slices.IndexFunc(f.tracks, func(t track) bool { return t.name == name }))]
}

// legs returns the legs of all the robots.
func (f *Figure) legs() (all []leg) {
	for _, t := range f.tracks {
		all = append(all, t.legs...)
	}
	return all
}

// See adds what a message shows to the figure.
func (f *Figure) See(message local.Message) {
	f.sample(message)

	switch body := message.Body.(type) {
	case msgs.WorldEvent:
		if body.Collision {
			f.collisions = append(f.collisions, f.track(message.Space).at)
		}
	case msgs.Decision:
		label := body.Step
		if body.Outcome != msgs.DecisionAdopt && body.Outcome != msgs.DecisionSwitch {
			label = body.Outcome
		}
		t := f.track(message.Space)
		colour := ink
		if f.team() {
			colour = t.colour
		}
		f.decisions = append(f.decisions, decision{message.Time.Seconds(), t.at, label, colour})
	}
}

func (f *Figure) addSample(s trace.Sample) {
	const visibleMove = 0.03 // m

	t := f.track(s.Robot)
	if len(t.legs) == 0 || t.legs[len(t.legs)-1].id != s.Status.IntentionID {
		next := leg{id: s.Status.IntentionID, colour: faint, path: []position{t.at}}
		if len(t.legs) > 0 {
			last := t.legs[len(t.legs)-1]
			next.colour = legColours[(len(t.legs)-1)%len(legColours)]
			next.adequacy = slices.Clone(last.adequacy[len(last.adequacy)-1:])
			next.satisfaction = slices.Clone(last.satisfaction[len(last.satisfaction)-1:])
		}
		if f.team() {
			next.colour = t.colour
		}
		t.legs = append(t.legs, next)
	}
	f.now = s.Time.Seconds()
	t.at = position{s.Floor(f.scenario.Site), s.Pose.Point}

	l := &t.legs[len(t.legs)-1]
	if last := l.path[len(l.path)-1]; t.at.floor != last.floor || t.at.Distance(last.Point) > visibleMove {
		l.path = append(l.path, t.at)
	}
	l.adequacy = extend(l.adequacy, f.now, s.Status.Adequacy)
	l.satisfaction = extend(l.satisfaction, f.now, s.Status.Satisfaction)
}

// extend adds a point to a curve. A level stretch keeps only its ends.
func extend(curve plotter.XYs, time, degree float64) plotter.XYs {
	point := plotter.XY{X: time, Y: math.Round(200*degree) / 200}
	if n := len(curve); n >= 2 && curve[n-1].Y == point.Y && curve[n-2].Y == point.Y {
		curve = curve[:n-1]
	}
	return append(curve, point)
}

// Write draws the figure.
func (f *Figure) Write(out io.Writer) error {
	panels := f.panels()
	columns, rowHeight := arrange(panels)
	mapHeight := rowHeight * vg.Length((len(panels)+columns-1)/columns)
	caption, captionStyle := f.caption(), textStyle(10, ink, plottext.XCenter, plottext.YTop)
	var captionHeight vg.Length // a site with no floors has the caption as its map's title
	if len(f.scenario.Site.Floors) > 0 {
		captionHeight = captionStyle.Height(caption) + pageMargin
	}
	chartsHeight := 2*chartHeight + labelBand + axisBand
	height := captionHeight + mapHeight + chartsHeight + 2*pageMargin

	page, whole := newPage(f.path, height)
	band := func(bottom, top vg.Length) draw.Canvas {
		return draw.Crop(whole, pageMargin, -2*pageMargin, pageMargin+bottom, pageMargin+top-height)
	}
	if captionHeight > 0 {
		whole.FillText(captionStyle, vg.Point{X: pageWidth / 2, Y: height - pageMargin}, caption)
	}
	for i, p := range panels {
		top := chartsHeight + mapHeight - rowHeight*vg.Length(i/columns)
		row := band(top-rowHeight, top)
		width, column := row.Size().X/vg.Length(columns), vg.Length(i%columns)
		f.drawMap(draw.Crop(row, column*width, (column+1-vg.Length(columns))*width, 0, 0), p,
			cmp.Or(p.Site.Floor, caption))
	}
	f.drawChart(band(chartHeight+axisBand, 2*chartHeight+axisBand-pageMargin), true)
	f.drawChart(band(0, chartHeight+axisBand-pageMargin), false)

	_, err := page.WriteTo(out)
	return err
}

// layer lets a function draw on a plot.
type layer func(draw.Canvas, *gonum.Plot)

func (l layer) Plot(c draw.Canvas, p *gonum.Plot) { l(c, p) }

func textStyle(size vg.Length, ink color.Color, x plottext.XAlignment, y plottext.YAlignment) plottext.Style {
	return plottext.Style{
		Color:   ink,
		Font:    font.From(font.Font{Typeface: "Liberation", Variant: "Sans"}, size),
		XAlign:  x,
		YAlign:  y,
		Handler: gonum.DefaultTextHandler,
	}
}

func newPlot() *gonum.Plot {
	p := gonum.New()
	for _, axis := range []*gonum.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font = textStyle(11, ink, 0, 0).Font
		axis.Tick.Label.Font = textStyle(9, ink, 0, 0).Font
		axis.Padding = 2
	}
	return p
}

// badge draws a number in a disc.
func badge(c draw.Canvas, at vg.Point, number int, colour color.Color) {
	c.DrawGlyphNoClip(draw.GlyphStyle{Color: colour, Radius: 6.5, Shape: draw.CircleGlyph{}}, at)
	style := textStyle(9, color.White, plottext.XCenter, plottext.YCenter)
	c.FillText(style, at.Add(vg.Point{Y: 1}), fmt.Sprint(number))
}
