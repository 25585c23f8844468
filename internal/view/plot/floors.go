package plot

import (
	"image/color"
	"math"
	"slices"

	plottext "gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

var (
	cabinFill   = color.RGBA{0xd9, 0xd4, 0xee, 0xff}
	liftColour  = color.RGBA{0x5d, 0x3a, 0x9b, 0xff}
	arrowColour = color.RGBA{0x8a, 0x74, 0x00, 0xff}
)

// position is a point of a floor.
type position struct {
	floor string
	geom.Point
}

// panel is the map of one floor in a figure.
type panel struct {
	*scenario.Scenario          // of that floor
	view               geom.Box // the part to show
}

// panels returns a panel for each floor that matters.
func (f *Figure) panels() (panels []panel) {
	for _, floor := range f.scenario.Site.EachFloor() {
		if f.matters(floor) {
			panels = append(panels, panel{f.scenario.On(floor.Floor), f.view(floor)})
		}
	}
	return panels
}

// matters reports whether a robot has been on a floor, other than to ride past, or was sent there.
func (f *Figure) matters(floor *site.Site) bool {
	outside := func(p geom.Point) bool { return floor.CabinAt(floor.Floor, p) == nil }
	sendsThere := func(node msgs.TaskNode) bool {
		at := node.Place.Floor
		if place, named := f.scenario.Site.Place(node.Place.Name); named {
			at = place.Floor
		}
		return node.Kind == msgs.TaskGoto && f.scenario.Site.On(at) == floor
	}
	return slices.ContainsFunc(f.tracks, func(t track) bool { return t.at.floor == floor.Floor }) ||
		slices.ContainsFunc(f.pointsOn(floor.Floor), outside) ||
		slices.ContainsFunc(f.scenario.Missions, func(m scenario.Mission) bool {
			return slices.ContainsFunc(m.Task, sendsThere)
		})
}

// pointsOn returns where the robots have been on a floor.
func (f *Figure) pointsOn(floor string) (points []geom.Point) {
	for _, t := range f.tracks {
		if t.at.floor == floor {
			points = append(points, t.at.Point)
		}
	}
	for _, l := range f.legs() {
		for _, path := range l.pathsOn(floor) {
			points = append(points, path...)
		}
	}
	return points
}

// pathsOn returns the stretches of a leg that lie on a floor.
func (l *leg) pathsOn(floor string) (paths [][]geom.Point) {
	for i, at := range l.path {
		if at.floor != floor {
			continue
		}
		if i == 0 || l.path[i-1].floor != floor {
			paths = append(paths, nil)
		}
		paths[len(paths)-1] = append(paths[len(paths)-1], at.Point)
	}
	return paths
}

// arrange returns in how many columns the panels stand, and the height of a row of them.
func arrange(panels []panel) (columns int, height vg.Length) {
	const wide = 2.2 // a view that is so many times wider than high needs the page's whole width

	tallness := 0.0
	for _, p := range panels {
		tallness = max(tallness, p.view.Size().Y/p.view.Size().X)
	}
	columns = 1
	if len(panels) > 1 && tallness > 1/wide {
		columns = 2
	}
	toScale := (pageWidth/vg.Length(columns) - 6*pageMargin) * vg.Length(tallness)
	return columns, min(maxMapHeight, max(chartHeight, toScale)+2*axisBand)
}

// drawLifts draws the cabins of the lifts that stop on a floor.
func (p pen) drawLifts(s *site.Site) {
	for _, lift := range s.Lifts {
		if stop := lift.Stop(s.Floor); stop != nil {
			cabin := stop.Outline()
			p.fill(cabinFill, cabin)
			box := geom.BoxAround(cabin...)
			style := textStyle(9, liftColour, plottext.XCenter, plottext.YBottom)
			p.write(style, geom.Point{X: stop.Cabin.X, Y: box.Max.Y}, vg.Point{Y: 3}, lift.Name)
		}
	}
}

// drawArrows covers a one-way zone with arrows.
func (p pen) drawArrows(zone site.Zone) {
	const spacing, length = 34, 13 // points

	metres := 1 / float64(p.place(geom.Point{X: 1}).X-p.place(geom.Point{}).X) // of one point
	box := geom.BoxAround(zone.Polygon...)
	count := func(side float64) int { return int(geom.Clamp(math.Round(side/metres/spacing), 1, 60)) }
	across, up := count(box.Size().X), count(box.Size().Y)

	style, half := draw.LineStyle{Color: arrowColour, Width: 0.9}, zone.OneWay.Scale(metres*length/2)
	for i := range across * up {
		at := box.Min.Add(geom.Point{
			X: box.Size().X * (float64(i%across) + 0.5) / float64(across),
			Y: box.Size().Y * (float64(i/across) + 0.5) / float64(up),
		})
		if zone.Polygon.Contains(at) {
			tip, neck, barb := at.Add(half), at.Add(half.Scale(0.3)), half.Left().Scale(0.45)
			p.line(style, at.Sub(half), tip)
			p.line(style, neck.Add(barb), tip, neck.Sub(barb))
		}
	}
}

// drawParking draws a square round each parking place of a floor.
func (p pen) drawParking(floor *site.Site, parking []string) {
	for _, place := range floor.Places {
		if slices.Contains(parking, place.Name) {
			square := geom.BoxAround(place.At).Grow(1.2 * place.Radius).Outline()
			p.line(draw.LineStyle{Color: legColours[0], Width: 1}, append(square, square[0])...)
		}
	}
}
