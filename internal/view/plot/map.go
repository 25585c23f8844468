package plot

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	plottext "gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

var (
	zoneFill     = color.NRGBA{0xf0, 0xe4, 0x42, 0x48}
	obstacleFill = color.RGBA{0x9c, 0x7a, 0x5b, 0xff}
	goneFill     = color.RGBA{0x9e, 0xd3, 0xe6, 0xff}
	cellShades   = map[grid.State]uint8{grid.Free: 0xff, grid.Unknown: 0xe2, grid.Occupied: 0x22}
	keepOutFill  = color.RGBA{0xf8, 0xd0, 0xd0, 0xff}
	slowFill     = color.RGBA{0xd8, 0xec, 0xf8, 0xff}
	walkColour   = color.RGBA{0x8e, 0x6c, 0xc4, 0xff}
)

// view returns the part of a floor to show: the whole, unless the run covers only a small part of it.
func (f *Figure) view(floor *site.Site) geom.Box {
	const margin, surroundings = 0.5, 8 // m

	points, site := f.pointsOn(floor.Floor), floor.Bounds
	if len(points) == 0 {
		return site.Grow(margin)
	}
	run := geom.BoxAround(points...)

	if near := run.Grow(surroundings); near.Size().Length() < site.Size().Length()/2 {
		return near
	}
	return geom.BoxAround(site.Min, site.Max, run.Min, run.Max).Grow(margin)
}

// caption returns the key to the colours and marks that this figure has.
func (f *Figure) caption() string {
	const maxLine = 145 // letters

	caption := "Each intention has its own colour."
	if f.team() {
		caption = "Each robot has its own colour, and is drawn and named where it ends."
	}
	anyFloor := func(test func(*site.Site) bool) bool {
		return slices.ContainsFunc(f.scenario.Site.EachFloor(), test)
	}
	changed := f.scenario.World.Building != nil
	for _, key := range []struct {
		needed bool
		text   string
	}{
		{len(f.decisions) <= maxNumbered, "Numbers mark deliberations."},
		{len(f.scenario.World.Obstacles) > 0 || changed, "Brown obstacles are not on the robot's map."},
		{changed, "Pale blue ones are only on its map."},
		{len(f.scenario.World.Events) > 0, "Red doors are shut at times."},
		{len(f.scenario.World.People) > 0, "People walk the purple lines."},
		{anyFloor(func(s *site.Site) bool { return s.KeepOut != nil }), "Pink is the keep-out mask."},
		{anyFloor(func(s *site.Site) bool { return s.Speed != nil }), "Blue has a speed limit."},
		{len(f.scenario.Site.Lifts) > 0, "Lifts are lilac."},
		{len(f.scenario.Site.Parking) > 0, "Squares mark parking."},
		{len(f.collisions) > 0, "× is a collision."},
	} {
		switch line := caption[strings.LastIndex(caption, "\n")+1:]; {
		case !key.needed:
		case len(line+key.text) < maxLine:
			caption += " " + key.text
		default:
			caption += "\n" + key.text
		}
	}
	return caption
}

func (f *Figure) drawMap(area draw.Canvas, floor panel, title string) {
	p, view := newPlot(), floor.view
	p.X.Label.Text, p.Y.Label.Text = "x (m)", "y (m)"
	p.X.Tick.Marker, p.Y.Tick.Marker = roundTicks{}, roundTicks{}
	p.Title.Text = title
	p.Title.Padding = 4
	p.Title.TextStyle.Font = textStyle(10, ink, 0, 0).Font
	if floor.Site.Floor != "" {
		p.Title.TextStyle.Font.Size = 13
	}

	frame := func(box geom.Box) {
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = box.Min.X, box.Max.X, box.Min.Y, box.Max.Y
	}
	frame(view)

	// Widen the view until a metre is as long one way as the other.
	room, size := p.DataCanvas(area).Size(), view.Size()
	scale := min(float64(room.X)/size.X, float64(room.Y)/size.Y)
	spare := geom.Point{X: float64(room.X), Y: float64(room.Y)}.Scale(1 / scale).Sub(size).Scale(0.5)
	view = geom.Box{Min: view.Min.Sub(spare), Max: view.Max.Add(spare)}

	if s := floor.Site; s.Map != nil || s.Masks != (site.Masks{}) || floor.Building().Map != nil {
		picture := rasterise(s, floor.Building().Map, view, scale)
		p.Add(plotter.NewImage(picture, view.Min.X, view.Min.Y, view.Max.X, view.Max.Y))
	}
	p.Add(layer(func(c draw.Canvas, p *gonum.Plot) {
		x, y := p.Transforms(&c)
		pen := pen{c, func(p geom.Point) vg.Point { return vg.Point{X: x(p.X), Y: y(p.Y)} }}
		pen.drawFloor(floor.Scenario)
		pen.drawParking(floor.Site, f.scenario.Site.Parking)
		pen.drawRun(f, floor.Site.Floor)
		pen.drawNames(floor.Scenario)
		if f.team() {
			pen.drawRobots(f, floor.Site.Floor)
		}
	}))

	frame(view)
	p.Draw(area)
}

// rasterise resamples a site's map and masks, which may be rotated, at twice the page's resolution. It
// marks where the true map differs.
func rasterise(s *site.Site, trueMap *grid.Occupancy, view geom.Box, pointsPerMetre float64) image.Image {
	pitch := 0.5 / pointsPerMetre
	size := view.Size().Scale(1 / pitch)
	picture := image.NewRGBA(image.Rect(0, 0, int(size.X), int(size.Y)))

	for row := range picture.Rect.Dy() {
		for column := range picture.Rect.Dx() {
			at := func(within float64) geom.Point {
				pixel := geom.Point{X: float64(column) + within, Y: size.Y - float64(row) - within}
				return view.Min.Add(pixel.Scale(pitch))
			}

			shade := func(m *grid.Occupancy) uint8 {
				if m == nil {
					return cellShades[grid.Free]
				}
				// Two samples keep thin walls.
				return min(cellShades[m.StateAt(at(0.25))], cellShades[m.StateAt(at(0.75))])
			}
			grey, trueGrey, solid := shade(s.Map), shade(trueMap), cellShades[grid.Occupied]

			switch middle := at(0.5); {
			case grey != solid && trueGrey == solid:
				picture.SetRGBA(column, row, obstacleFill)
			case grey == solid && trueGrey != solid:
				picture.SetRGBA(column, row, goneFill)
			case grey == cellShades[grid.Free] && s.KeepOut != nil && s.KeepOut.ValueAt(middle) > 0:
				picture.SetRGBA(column, row, keepOutFill)
			case grey == cellShades[grid.Free] && geom.Finite(s.Masks.SpeedLimit(middle, 1)):
				picture.SetRGBA(column, row, slowFill)
			default:
				picture.SetRGBA(column, row, color.RGBA{grey, grey, grey, 0xff})
			}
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

func (p pen) write(style plottext.Style, at geom.Point, offset vg.Point, label string) {
	if spot := p.place(at); p.Contains(spot) {
		p.FillText(style, spot.Add(offset), label)
	}
}

func circle(centre geom.Point, radius float64) (outline []geom.Point) {
	const corners = 32
	for i := range corners + 1 {
		outline = append(outline, centre.Add(geom.Direction(2*math.Pi*float64(i)/corners).Scale(radius)))
	}
	return outline
}

func (p pen) drawFloor(s *scenario.Scenario) {
	for _, zone := range s.Site.Zones {
		p.fill(zoneFill, zone.Polygon)
		if zone.OneWay != (geom.Point{}) {
			p.drawArrows(zone)
		}
	}
	p.drawLifts(s.Site)
	for _, obstacle := range s.World.Obstacles {
		if obstacle.Polygon == nil {
			obstacle.Polygon = circle(obstacle.Circle.Centre, obstacle.Circle.Radius)
		}
		p.fill(obstacleFill, obstacle.Polygon)
	}
	for _, person := range s.World.People {
		p.line(draw.LineStyle{Color: walkColour, Width: 0.7, Dashes: []vg.Length{1, 2}}, person.Path...)
	}
	kept, gone, added := s.CompareWalls()
	p.drawWalls(goneFill, gone)
	p.drawWalls(obstacleFill, added)
	p.drawWalls(ink, kept)

	for i, door := range s.Site.Doors {
		style := draw.LineStyle{Color: faint, Width: 1.5, Dashes: []vg.Length{2, 2}}
		if slices.ContainsFunc(s.World.Events, func(e scenario.DoorEvent) bool { return e.Door == i && e.Shut }) {
			style.Color, style.Width = danger, 2.5
		}
		p.line(style, door.From, door.To)
	}

	for _, place := range destinations(s) {
		p.line(draw.LineStyle{Color: ink, Width: 0.8}, circle(place.At, place.Radius)...)
		if place.YawTolerance > 0 {
			p.line(draw.LineStyle{Color: ink, Width: 0.8}, place.At,
				place.At.Add(geom.Direction(place.Yaw).Scale(2*place.Radius)))
		}
	}
}

func (p pen) drawWalls(colour color.Color, walls []geom.Segment) {
	for _, wall := range walls {
		p.line(draw.LineStyle{Color: colour, Width: 2}, wall.From, wall.To)
	}
}

func (p pen) drawRun(f *Figure, floor string) {
	for _, l := range f.legs() {
		for _, path := range l.pathsOn(floor) {
			p.line(draw.LineStyle{Color: l.colour, Width: 1.8}, path...)
		}
	}
	for i, d := range f.decisions {
		if len(f.decisions) <= maxNumbered && d.at.floor == floor {
			badge(p.Canvas, p.place(d.at.Point), i+1, d.colour)
		}
	}
	for _, at := range f.collisions {
		if at.floor == floor {
			p.write(textStyle(20, danger, plottext.XCenter, plottext.YCenter), at.Point, vg.Point{}, "×")
		}
	}
}

// drawRobots draws each robot that ends on a floor as its circumscribed circle, with its name beneath.
func (p pen) drawRobots(f *Figure, floor string) {
	for i, r := range f.scenario.Robots() {
		t := f.tracks[i]
		if t.at.floor != floor {
			continue
		}
		reach := r.Model.Body.Reach()
		p.line(draw.LineStyle{Color: t.colour, Width: 2}, circle(t.at.Point, reach)...)
		style := textStyle(12, t.colour, plottext.XCenter, plottext.YTop)
		p.write(style, t.at.Sub(geom.Point{Y: reach}), vg.Point{Y: -3}, t.name)
	}
}

func (p pen) drawNames(s *scenario.Scenario) {
	grey := color.Gray{0x55}

	for _, place := range destinations(s) {
		p.write(textStyle(12, ink, plottext.XLeft, plottext.YBottom), place.At, vg.Point{X: 9, Y: 4}, place.Name)
	}
	for _, door := range s.Site.Doors {
		if door.Lift != "" {
			continue
		}
		upper := door.To
		if door.From.Y > door.To.Y {
			upper = door.From
		}
		style := textStyle(9, grey, plottext.XLeft, plottext.YBottom)
		p.write(style, upper, vg.Point{X: 3, Y: 1}, door.Name)
	}
	for _, zone := range s.Site.Zones {
		label := zone.Name + " (" + describeZone(zone) + ")"
		box := geom.BoxAround(zone.Polygon...)
		corner := geom.Point{X: box.Max.X, Y: box.Min.Y}
		p.write(textStyle(9, grey, plottext.XRight, plottext.YBottom), corner, vg.Point{X: -4, Y: 2}, label)
	}
}

// describeZone gives a zone's traversability and its rules.
func describeZone(zone site.Zone) string {
	var facts []string
	if zone.Speed > 0 {
		facts = append(facts, fmt.Sprintf("%g m/s", zone.Speed))
	}
	if zone.NoStopping {
		facts = append(facts, "no stopping")
	}
	if zone.OneWay != (geom.Point{}) {
		facts = append(facts, "one-way")
	}
	if zone.Traversability < 1 || facts == nil {
		facts = slices.Insert(facts, 0, text.Degree(zone.Traversability))
	}
	return strings.Join(facts, ", ")
}

// destinations returns a floor's places, and the unnamed positions there that missions go to.
func destinations(s *scenario.Scenario) []site.Place {
	places := slices.Clone(s.Site.Places)
	for _, mission := range s.Missions {
		for _, node := range mission.Task {
			if to := node.Place; node.Kind == msgs.TaskGoto && to.Name == "" && to.Floor == s.Site.Floor {
				places = append(places, site.Place{
					At: geom.Point{X: to.X, Y: to.Y}, Radius: to.Radius, Yaw: to.Yaw, YawTolerance: to.YawTolerance,
				})
			}
		}
	}
	return places
}
