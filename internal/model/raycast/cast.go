package raycast

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// Fan is a spread of rays from one point, anticlockwise from the first.
type Fan struct {
	From  geom.Point
	First float64 // rad, the bearing of the first ray
	Step  float64 // rad between rays, above 0
	Range float64 // m

	// Edges makes the end of a segment a hit for the nearest ray. A sonar needs this, since sound fills the
	// space between the rays.
	Edges bool

	// Audible, if above 0, is the least Hit.Squareness at which a surface returns an echo. Only the nearest
	// echo is then wanted, so rays may miss what lies further off.
	Audible float64

	// Skip, if it is not nil, has each ray pass through whatever lies in its first metres. The ray may then
	// miss what lies over Depth metres further on.
	Skip  []float64
	Depth float64
}

// Hit is where one ray of a fan ends.
type Hit struct {
	Ray    geom.Point // the ray's direction
	Range  float64    // m; +Inf if it met nothing
	Normal geom.Point // the surface's unit normal, of either sign; zero on an edge or a rough spot

	skip float64 // m
}

// Squareness returns the cosine of the angle of incidence. Edges and rough
// spots scatter, so they are square to every ray.
func (h Hit) Squareness() float64 {
	if h.Normal == (geom.Point{}) {
		return 1
	}
	return math.Abs(h.Normal.Dot(h.Ray))
}

// ConeRays is how many rays stand for a sonar's cone. In a 25° cone they are
// 4 cm apart at a metre, so a table leg does not slip between them.
const ConeRays = 11

// Cone returns the fan of ConeRays rays that fills a sonar's cone.
func Cone(sensor geom.Pose, width, reach float64) Fan {
	return Fan{
		From:  sensor.Point,
		First: sensor.Yaw - width/2,
		Step:  width / (ConeRays - 1),
		Range: reach,
		Edges: true,
	}
}

// Cast fills hits with what each ray of the fan meets first.
func (s *Scene) Cast(fan Fan, hits []Hit) {
	ray, step := geom.Direction(fan.First), geom.Direction(fan.Step)
	for i := range hits {
		hits[i] = Hit{Ray: ray, Range: math.Inf(1)}
		ray = ray.Turn(step)
	}
	for i, skip := range fan.Skip {
		hits[i].skip = skip
	}

	for _, segment := range s.Segments {
		if segment.Nearest(fan.From).Distance2(fan.From) <= fan.Range*fan.Range {
			castAtSegment(fan, segment, hits)
		}
	}
	for _, circle := range s.Circles {
		castAtCircle(fan, circle, hits)
	}
	if s.raster != nil {
		s.raster.cast(fan, hits)
	}
}

func castAtSegment(fan Fan, segment geom.Segment, hits []Hit) {
	right, left := segment.From.Sub(fan.From), segment.To.Sub(fan.From)
	if right.Cross(left) < 0 {
		right, left = left, right
	}
	if fan.misses(right, left, hits) {
		return
	}

	normal := segment.Along().Left()
	start := right.Angle()
	width := math.Atan2(right.Cross(left), right.Dot(left))
	for _, run := range fan.between(start, width, hits) {
		for i := range run {
			fan.offer(&run[i], right.Dot(normal)/run[i].Ray.Dot(normal), normal)
		}
	}

	if fan.Edges {
		fan.offerEdge(start, right.Length(), hits)
		fan.offerEdge(start+width, left.Length(), hits)
	}
}

func castAtCircle(fan Fan, circle geom.Circle, hits []Hit) {
	centre := circle.Centre.Sub(fan.From)
	distance := centre.Length()
	if distance <= circle.Radius || distance-circle.Radius > fan.Range {
		return
	}

	side := centre.Left().Scale(circle.Radius / math.Sqrt(distance*distance-circle.Radius*circle.Radius))
	if fan.misses(centre.Sub(side), centre.Add(side), hits) {
		return
	}

	half := math.Asin(circle.Radius / distance)
	for _, run := range fan.between(centre.Angle()-half, 2*half, hits) {
		for i, hit := range run {
			off := hit.Ray.Cross(centre)
			reach := hit.Ray.Dot(centre) - math.Sqrt(max(0, circle.Radius*circle.Radius-off*off))
			fan.offer(&run[i], reach, hit.Ray.Scale(reach).Sub(centre).Unit())
		}
	}
	if fan.Edges {
		fan.offerEdge(centre.Angle(), distance-circle.Radius, hits)
	}
}

// misses is a cheap test that two points are both to one side of a narrow fan.
func (f Fan) misses(a, b geom.Point, hits []Hit) bool {
	if f.Step*float64(len(hits)) >= math.Pi {
		return false
	}
	first, last := hits[0].Ray, hits[len(hits)-1].Ray
	return first.Cross(a) < 0 && first.Cross(b) < 0 || last.Cross(a) > 0 && last.Cross(b) > 0
}

// offset returns how far anticlockwise of the first ray a bearing is, in [0, 2π].
func (f Fan) offset(bearing float64) float64 {
	return geom.Wrap(bearing-f.First-math.Pi) + math.Pi
}

// between returns the rays that lie within an arc of bearings. They come as two runs, since the arc may
// cover both ends of the fan.
func (f Fan) between(start, width float64, hits []Hit) (runs [2][]Hit) {
	const seam = 1e-9 // rad; lets no ray slip between two joined segments

	offset := f.offset(start)
	for i, from := range [2]float64{offset, offset - 2*math.Pi} {
		first := max(0, int(math.Ceil((from-seam)/f.Step)))
		if last := min(len(hits)-1, int(math.Floor((from+width+seam)/f.Step))); first <= last {
			runs[i] = hits[first : last+1]
		}
	}
	return runs
}

func (f Fan) offerEdge(bearing, reach float64, hits []Hit) {
	if i := f.offset(bearing) / f.Step; i <= float64(len(hits)-1) {
		f.offer(&hits[int(math.Round(i))], reach, geom.Point{})
	}
}

// offer records a surface for a ray, if it is in range and nearer than the ray's hit so far.
func (f Fan) offer(hit *Hit, reach float64, normal geom.Point) {
	if reach >= hit.skip && reach <= f.Range && reach < hit.Range {
		hit.Range, hit.Normal = reach, normal
	}
}
