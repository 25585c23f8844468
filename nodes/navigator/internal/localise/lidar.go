package localise

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/msgs"
)

// A lidar's noise is taken as lidarSigma metres and lidarSigmaShare of the range. That
// covers the map's errors too.
const lidarSigma, lidarSigmaShare = 0.05, 0.005

const (
	// At most maxBeams beams of a scan are used, and none that ends within beamSpacing metres of
	// the last. More would only repeat them.
	maxBeams    = 72
	beamSpacing = 0.08

	// postReach is how far a beam may end from what it is matched with, in metres.
	postReach = 0.3

	// leverArm is the typical range of a reading, in metres. It converts a turn into a distance.
	leverArm = 2.5
)

// rangeOf returns one reading of a scan, which is +Inf if the ray met nothing.
func rangeOf(scan msgs.LaserScan, ray int) (_ float64, valid bool) {
	if scan.Ranges[ray] >= scan.RangeMax {
		return math.Inf(1), true
	}
	return float64(scan.Ranges[ray]), scan.Ranges[ray] >= scan.RangeMin
}

// castScan returns what the map expects of every stride-th ray of a scan. It reuses the memory of hits.
func castScan(
	solids *raycast.Scene, sensor geom.Pose, scan msgs.LaserScan, stride int, hits []raycast.Hit,
) []raycast.Hit {
	beams := (len(scan.Ranges) + stride - 1) / stride
	hits = slices.Grow(hits[:0], beams)[:beams]

	solids.Cast(raycast.Fan{
		From:  sensor.Point,
		First: sensor.Yaw + float64(scan.AngleMin),
		Step:  float64(scan.AngleIncrement) * float64(stride),
		Range: float64(scan.RangeMax),
	}, hits)
	return hits
}

// Scan compares a lidar scan with the map, for a sensor at the given pose on the map, and
// returns how well it fits. It corrects the pose only if correct is set.
func (f *Filter) Scan(sensor geom.Pose, scan msgs.LaserScan, correct bool) (tally Tally) {
	const rematches = 2

	returns := 0
	for _, reading := range scan.Ranges {
		if reading >= scan.RangeMin && reading < scan.RangeMax {
			returns++
		}
	}

	stride, before := returns/maxBeams+1, *f
	tally = f.match(sensor, scan, stride, correct)

	// After a large correction the rays meet other things, so they are matched again.
	for range rematches {
		moved := before.Pose().MoveTo(f.Pose())
		if moved.Length()+leverArm*math.Abs(moved.Yaw) < lidarSigma {
			break
		}
		f.covariance = before.covariance
		tally = f.match(f.Pose().Then(before.Pose().MoveTo(sensor)), scan, stride, correct)
	}
	if correct {
		f.adaptNoise(&before)
	}
	return tally
}

// beamThinner drops each beam that ends close to the last beam that it took.
type beamThinner struct{ last geom.Point }

func (t *beamThinner) takes(end geom.Point) bool {
	if end.Distance(t.last) < beamSpacing {
		return false
	}
	t.last = end
	return true
}

// beam is one return of a scan, with the thing on the map that may have made it.
type beam struct {
	raycast.Hit
	measured float64 // m
	end      geom.Point
	off      float64 // m from the map

	// A paired beam is matched with the surface that its ray hits or, if onPost is set, with the
	// face of a post: an occupied cell near its end.
	paired, onPost bool
	face           geom.Point

	outlier bool // the beam ends on something that is not on the map
}

// match compares a scan with the map from the present pose.
func (f *Filter) match(sensor geom.Pose, scan msgs.LaserScan, stride int, correct bool) (tally Tally) {
	castFrom, kept := f.Pose(), beamThinner{}
	f.hits, f.beams = castScan(f.solids, sensor, scan, stride, f.hits), f.beams[:0]
	for i, hit := range f.hits {
		switch measured, valid := rangeOf(scan, i*stride); {
		case !valid:
		case math.IsInf(measured, 1): // a dark surface returns nothing
			tally.Unseen += fuzzy.Crisp(f.missesAround(scan, i*stride, hit.Range))
		case kept.takes(hit.Ray.Scale(measured)):
			f.beams = append(f.beams, f.pair(sensor.Point, hit, measured))
		}
	}

	for i := 1; i < len(f.beams); i++ {
		f.beams[i].spreadOutlier(&f.beams[i-1])
	}
	for i := len(f.beams) - 2; i >= 0; i-- {
		f.beams[i].spreadOutlier(&f.beams[i+1])
	}

	for _, b := range f.beams {
		switch sigma := lidarSigma + lidarSigmaShare*b.measured; {
		case b.outlier || !correct || !b.paired:
		case b.onPost:
			f.correctByPoint(castFrom, b.end, b.face, b.Ray, 2*sigma, gate)
			f.correctByPoint(castFrom, b.end, b.face, b.Ray.Left(), 2*sigma, gate)
		default:
			f.correctByRay(castFrom, sensor.Point, b.Hit, b.measured, sigma)
		}

		switch {
		case b.off < f.tolerance(b.measured) && !b.outlier:
			tally.Agree++
		case b.measured > b.Range:
			tally.Beyond++
		default:
			tally.Short++
		}
	}
	return tally
}

// pair does the data association of one beam: it finds the surface or post that made it, if any.
func (f *Filter) pair(sensor geom.Point, hit raycast.Hit, measured float64) beam {
	past := measured - hit.Range
	b := beam{Hit: hit, measured: measured, end: sensor.Add(hit.Ray.Scale(measured)), paired: true}
	b.off = math.Abs(past) * hit.Squareness()

	if hit.Normal == (geom.Point{}) || !(math.Abs(past) < postReach) {
		// Whether a ray hits a post turns on a hair, so its end is matched instead.
		post, size, ok := f.solids.NearestCell(b.end, postReach)
		b.onPost, b.face = ok, post.Sub(hit.Ray.Scale(size/2))
		if ok {
			b.off = min(b.off, b.face.Distance(b.end))
		}
		b.outlier = !ok && past < 0 && b.off > max(postReach, f.tolerance(measured))
		b.paired = ok
	}
	return b
}

// spreadOutlier makes a slightly short beam an outlier, if it ends on the same thing as a
// neighbouring outlier.
func (b *beam) spreadOutlier(next *beam) {
	const sameThing = 0.2 // m

	b.outlier = b.outlier ||
		next.outlier && b.measured < b.Range && b.off > lidarSigma && b.end.Distance(next.end) < sameThing
}

// missesAround reports whether a ray and its neighbours all pass the range at which the map expects a hit.
func (f *Filter) missesAround(scan msgs.LaserScan, ray int, expected float64) bool {
	if expected > reliableShare*float64(scan.RangeMax) {
		return false
	}
	slack := f.tolerance(expected)
	rays := int(math.Ceil(slack / max(expected, slack) / float64(scan.AngleIncrement)))
	return !slices.ContainsFunc(scan.Ranges[max(ray-rays, 0):min(ray+rays+1, len(scan.Ranges))],
		func(reading float32) bool { return float64(reading) < expected+slack })
}
