package figure

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/grid"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/site"
	"github.com/milou-robot/milou/internal/words"
	"github.com/milou-robot/milou/msgs"
)

var (
	zoneFill     = color.NRGBA{0xf0, 0xe4, 0x42, 0x48}
	obstacleFill = color.RGBA{0x9c, 0x7a, 0x5b, 0xff}
	cellShades   = map[grid.State]color.Gray{grid.Free: {0xff}, grid.Unknown: {0xe2}, grid.Occupied: {0x22}}
)

// view returns the part of the world to show: the whole site, unless the run
// would be lost in it.
func (f *Figure) view() geom.Box {
	const margin, surroundings = 0.5, 8 // m

	points := []geom.Point{f.at}
	for _, l := range f.legs {
		points = append(points, l.path...)
	}
	run, site := geom.BoxAround(points...), f.scenario.Site.Bounds

	if near := run.Grow(surroundings); near.Size().Length() < site.Size().Length()/2 {
		return near
	}
	return geom.BoxAround(site.Min, site.Max, run.Min, run.Max).Grow(margin)
}

// caption is the key to what this figure has in it.
func (f *Figure) caption() string {
	caption := "Each intention has its own colour."
	for _, key := range []struct {
		needed bool
		text   string
	}{
		{len(f.decisions) <= mostNumbered, "Numbers mark deliberations."},
		{len(f.scenario.World.Obstacles) > 0, "Brown obstacles are not on the robot's map."},
		{len(f.scenario.World.Events) > 0, "Red doors are shut at times."},
		{len(f.collisions) > 0, "× is a collision."},
	} {
		if key.needed {
			caption += " " + key.text
		}
	}
	return caption
}

func (f *Figure) drawMap(area draw.Canvas, view geom.Box) {
	p := newPlot()
	p.X.Label.Text, p.Y.Label.Text = "x (m)", "y (m)"
	p.X.Tick.Marker, p.Y.Tick.Marker = roundTicks{}, roundTicks{}
	p.Title.Text = f.caption()
	p.Title.Padding = 4
	p.Title.TextStyle.Font = lettering(10, ink, 0, 0).Font

	frame := func(box geom.Box) {
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = box.Min.X, box.Max.X, box.Min.Y, box.Max.Y
	}
	frame(view)

	// Widen the view until a metre is as long one way as the other.
	room, size := p.DataCanvas(area).Size(), view.Size()
	scale := min(float64(room.X)/size.X, float64(room.Y)/size.Y)
	spare := geom.Point{X: float64(room.X), Y: float64(room.Y)}.Scale(1 / scale).Sub(size).Scale(0.5)
	view = geom.Box{Min: view.Min.Sub(spare), Max: view.Max.Add(spare)}

	if occupancy := f.scenario.Site.Map; occupancy != nil {
		p.Add(plotter.NewImage(shade(occupancy, view, scale), view.Min.X, view.Min.Y, view.Max.X, view.Max.Y))
	}
	p.Add(layer(func(c draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&c)
		pen := pen{c, func(p geom.Point) vg.Point { return vg.Point{X: x(p.X), Y: y(p.Y)} }}
		pen.drawFloor(f.scenario)
		pen.drawRun(f)
		pen.drawNames(f.scenario)
	}))

	frame(view)
	p.Draw(area)
}

// shade resamples a map, which may be rotated, at twice the page's resolution.
func shade(occupancy *grid.Occupancy, view geom.Box, pointsPerMetre float64) image.Image {
	pitch := 0.5 / pointsPerMetre
	size := view.Size().Scale(1 / pitch)
	picture := image.NewGray(image.Rect(0, 0, int(size.X), int(size.Y)))

	for row := range picture.Rect.Dy() {
		for column := range picture.Rect.Dx() {
			darkest := cellShades[grid.Free]
			for _, within := range []float64{0.25, 0.75} { // two samples keep thin walls
				at := geom.Point{X: float64(column) + within, Y: size.Y - float64(row) - within}
				darkest.Y = min(darkest.Y, cellShades[occupancy.StateAt(view.Min.Add(at.Scale(pitch)))].Y)
			}
			picture.SetGray(column, row, darkest)
		}
	}
	return picture
}

// pen draws on the map in metres.
type pen struct {
	draw.Canvas
	place func(geom.Point) vg.Point
}

func (p pen) points(of []geom.Point) []vg.Point {
	placed := make([]vg.Point, len(of))
	for i, point := range of {
		placed[i] = p.place(point)
	}
	return placed
}

func (p pen) line(style draw.LineStyle, through ...geom.Point) {
	p.StrokeLines(style, p.ClipLinesXY(p.points(through))...)
}

func (p pen) fill(colour color.Color, outline []geom.Point) {
	p.FillPolygon(colour, p.ClipPolygonXY(p.points(outline)))
}

func (p pen) write(style text.Style, at geom.Point, offset vg.Point, label string) {
	if spot := p.place(at); p.Contains(spot) {
		p.FillText(style, spot.Add(offset), label)
	}
}

func ring(centre geom.Point, radius float64) (outline []geom.Point) {
	const corners = 32
	for i := range corners + 1 {
		outline = append(outline, centre.Add(geom.Direction(2*math.Pi*float64(i)/corners).Scale(radius)))
	}
	return outline
}

func (p pen) drawFloor(s *scenario.Scenario) {
	for _, zone := range s.Site.Zones {
		p.fill(zoneFill, zone.Polygon)
	}
	for _, obstacle := range s.World.Obstacles {
		if obstacle.Polygon == nil {
			obstacle.Polygon = ring(obstacle.Circle.Centre, obstacle.Circle.Radius)
		}
		p.fill(obstacleFill, obstacle.Polygon)
	}
	for _, wall := range s.Site.Walls {
		p.line(draw.LineStyle{Color: ink, Width: 2}, wall.From, wall.To)
	}

	for i, door := range s.Site.Doors {
		style := draw.LineStyle{Color: faint, Width: 1.5, Dashes: []vg.Length{2, 2}}
		if slices.ContainsFunc(s.World.Events, func(e scenario.Event) bool { return e.Door == i && e.Shut }) {
			style.Color, style.Width = danger, 2.5
		}
		p.line(style, door.From, door.To)
	}

	for _, place := range destinations(s) {
		p.line(draw.LineStyle{Color: ink, Width: 0.8}, ring(place.At, place.Radius)...)
	}
}

func (p pen) drawRun(f *Figure) {
	for _, l := range f.legs {
		p.line(draw.LineStyle{Color: l.colour, Width: 1.8}, l.path...)
	}
	for i, d := range f.decisions {
		if len(f.decisions) <= mostNumbered {
			badge(p.Canvas, p.place(d.at), i+1)
		}
	}
	for _, at := range f.collisions {
		p.write(lettering(20, danger, text.XCenter, text.YCenter), at, vg.Point{}, "×")
	}
}

func (p pen) drawNames(s *scenario.Scenario) {
	grey := color.Gray{0x55}

	for _, place := range destinations(s) {
		p.write(lettering(12, ink, text.XLeft, text.YBottom), place.At, vg.Point{X: 9, Y: 4}, place.Name)
	}
	for _, door := range s.Site.Doors {
		upper := door.To
		if door.From.Y > door.To.Y {
			upper = door.From
		}
		style := lettering(9, grey, text.XLeft, text.YBottom)
		p.write(style, upper, vg.Point{X: 3, Y: 1}, door.Name)
	}
	for _, zone := range s.Site.Zones {
		label := zone.Name + " (" + words.Degree(zone.Traversability) + ")"
		box := geom.BoxAround(zone.Polygon...)
		corner := geom.Point{X: box.Max.X, Y: box.Min.Y}
		p.write(lettering(9, grey, text.XRight, text.YBottom), corner, vg.Point{X: -4, Y: 2}, label)
	}
}

// destinations returns the named places, and those that missions give by position.
func destinations(s *scenario.Scenario) []site.Place {
	places := slices.Clone(s.Site.Places)
	for _, mission := range s.Missions {
		for _, node := range mission.Task {
			if to := node.Place; node.Kind == msgs.TaskGoto && to.Name == "" {
				places = append(places, site.Place{At: geom.Point{X: to.X, Y: to.Y}, Radius: to.Radius})
			}
		}
	}
	return places
}
