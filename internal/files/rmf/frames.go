package rmf

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// The coordinate systems, as the format names them.
const (
	pixels      = "reference_image"
	cartesian   = "cartesian_meters"
	degrees     = "wgs84"
	webMercator = "web_mercator"
)

var systems = []string{pixels, cartesian, degrees, webMercator}

// maxMisfit is how far a fiducial may be from its twin once the levels are fitted, in metres. More than this
// puts a lift's door noticeably beside its gap in the wall.
const maxMisfit = 0.3

// projection takes a position in a file's units to metres.
type projection func(geom.Point) geom.Point

// toMetres brings all positions of a building into one frame, in metres.
func toMetres(b *building, said *remarks) {
	projections := map[*level]projection{}
	switch b.system {
	case pixels:
		fitDrawings(b, projections, said)
	default:
		project := func(p geom.Point) geom.Point { return p }
		if b.system != cartesian {
			project = flattenEarth(b, said)
		}
		for _, l := range b.levels {
			projections[l] = project
		}
	}
	if b.source.Failed() {
		return
	}

	for _, l := range b.levels {
		for i := range l.vertices {
			l.vertices[i].Point = projections[l](l.vertices[i].Point)
		}
	}
	for _, l := range b.lifts {
		l.middle.Point = projections[l.drawnOn](l.middle.Point)
	}
}

// similarity scales, turns and then shifts the pixels of a drawing, whose y axis points down.
type similarity struct {
	scale float64 // m per pixel
	frame geom.Pose
}

func (s similarity) apply(pixel geom.Point) geom.Point {
	return s.frame.FromLocal(upright(pixel).Scale(s.scale))
}

func upright(pixel geom.Point) geom.Point { return geom.Point{X: pixel.X, Y: -pixel.Y} }

// fitDrawings scales the reference level by its measurements, and fits each other level to it by their
// fiducials. That is the frame of Open-RMF's own graphs.
func fitDrawings(b *building, projections map[*level]projection, said *remarks) {
	reference := similarity{scale: measuredScale(b.reference)}
	if reference.scale == 0 {
		b.reference.source.Failf("level %s has no measurement, so its pixels have no size; add one in the"+
			` traffic editor, or name a level that has one as "reference_level_name"`, b.reference.name)
		return
	}

	for _, l := range b.levels {
		fit, fitted := reference, true
		if l != b.reference {
			fit, fitted = fitLevel(l, b.reference, reference, said)
		}
		if !fitted {
			l.adrift, fit = true, similarity{scale: measuredScale(l)}
		}
		switch {
		case fitted || len(l.vertices) == 0:
		case fit.scale == 0:
			l.source.Failf("level %s has no measurement, and shares fewer than two fiducials with %s, so its"+
				" pixels have no size; add fiducials of the same names to both", l.name, b.reference.name)
		default:
			said.notef("level %s shares fewer than two fiducials with %s, so it is scaled by its own measurements"+
				" and has a frame of its own", l.name, b.reference.name)
		}
		projections[l] = fit.apply
	}
}

// measuredScale returns the mean of a level's measurements in metres per pixel, or 0 if it has none.
func measuredScale(l *level) (scale float64) {
	for _, m := range l.measurements {
		length := l.segment(m.edge).Length()
		if length == 0 || m.metres == 0 {
			m.source.Failf(`this measurement has no length; give it two vertices and a "distance", or remove it`)
			return 0
		}
		scale += m.metres / length / float64(len(l.measurements))
	}
	return scale
}

// fitLevel compares the line between each two fiducials with that between their twins on the reference level.
// The mean ratio of the lengths gives the scale, and the mean angle between the lines gives the turn.
func fitLevel(l, reference *level, known similarity, said *remarks) (_ similarity, fitted bool) {
	var own, twins []geom.Point // in pixels, and in metres
	for _, twin := range reference.fiducials {
		for _, f := range l.fiducials {
			if f.name == twin.name && len(own) < maxFiducials {
				own, twins = append(own, f.Point), append(twins, known.apply(twin.Point))
			}
		}
	}

	var turn geom.Point
	var pixelsPerMetre, lines float64
	for i := range own {
		for j := range i {
			line, twinLine := upright(own[i].Sub(own[j])), twins[i].Sub(twins[j])
			if line.Length() > 0 && twinLine.Length() > 0 {
				turn = turn.Add(geom.Direction(twinLine.Angle() - line.Angle()))
				pixelsPerMetre += line.Length() / twinLine.Length()
				lines++
			}
		}
	}
	if lines == 0 {
		return similarity{}, false
	}

	fit := similarity{scale: lines / pixelsPerMetre, frame: geom.Pose{Yaw: turn.Angle()}}
	var shift geom.Point
	for i := range own {
		shift = shift.Add(twins[i].Sub(fit.apply(own[i])))
	}
	fit.frame.Point = shift.Scale(1 / float64(len(own)))

	misfit := 0.0
	for i := range own {
		misfit = max(misfit, twins[i].Distance(fit.apply(own[i])))
	}
	if misfit > maxMisfit {
		said.notef("the fiducials of %s are up to %.1f m from those of %s, so check where its lifts stand",
			l.name, misfit, reference.name)
	}
	return fit, true
}

// flattenEarth returns a projection onto the plane that touches the earth at the building's first vertex,
// with x to the east and y to the north. Over a kilometre its lengths are true to a few centimetres.
func flattenEarth(b *building, said *remarks) projection {
	// The WGS 84 ellipsoid: its radius at the equator in metres, and the square of its eccentricity.
	const equator, eccentricity2 = 6378137, 6.69437999014e-3
	const degree = math.Pi / 180

	radians := func(p geom.Point) geom.Point { return p.Scale(degree) }
	if b.system == webMercator {
		radians = unprojectTile
	}

	var all []geom.Point
	for _, l := range b.levels {
		for _, v := range l.vertices {
			p := radians(v.Point)
			all = append(all, p)
			if math.Abs(p.X) > math.Pi || math.Abs(p.Y) > math.Pi/2 {
				l.source.Failf(`level %s has a vertex at (%g, %g), which is not on the earth in %s; check`+
					` "coordinate_system"`, l.name, v.X, v.Y, b.system)
			}
		}
	}
	origin := all[0]
	said.notef("positions are in metres east and north of latitude %.7f, longitude %.7f, and not in the frame"+
		" of generate_crs", origin.Y/degree, origin.X/degree)

	w := math.Sqrt(1 - eccentricity2*math.Pow(math.Sin(origin.Y), 2))
	across, along := equator/w, equator*(1-eccentricity2)/(w*w*w) // the radii across and along the meridian
	return func(p geom.Point) geom.Point {
		p = radians(p)
		east := across * math.Cos(p.Y) * geom.Wrap(p.X-origin.X)
		return geom.Point{X: east, Y: along*(p.Y-origin.Y) + east*east*math.Tan(origin.Y)/(2*across)}
	}
}

// unprojectTile returns the longitude and latitude, in radians, of a pixel of the one web map tile that shows
// the whole earth. Its y counts from the top, and files have it with either sign.
func unprojectTile(p geom.Point) geom.Point {
	const half = 128 // pixels
	return geom.Point{X: math.Pi * (p.X/half - 1), Y: math.Atan(math.Sinh(math.Pi * (1 - math.Abs(p.Y)/half)))}
}
