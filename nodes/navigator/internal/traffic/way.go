package traffic

import (
	"iter"
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// Spacing is the distance between the points of a way, in metres.
const Spacing = 0.2

const (
	// A robot claims minClaim metres, or what it drives in claimTime seconds if that is more:
	// time for another to step aside.
	minClaim, claimTime = 2.6, 3.0

	// A claim ends only after passingPoints points in a row with room for two.
	passingPoints = 6

	// preview is how many points beyond the claim are sent, so that others wait where they can stay.
	preview = 20

	// maxPoints bounds a way, at 50 m.
	maxPoints = 250

	// passingRoom is what two robots need beyond their bodies to pass, in metres.
	passingRoom = 0.5
)

// Way is where a robot means to drive.
type Way struct {
	Points  []geom.Point
	Claimed int // how many of the first points are claimed; 0 if the robot is going nowhere

	narrow []bool // by point: two robots cannot pass there. It is known only of the robot's own way.
}

// Clear empties the way.
func (w *Way) Clear() { *w = Way{Points: w.Points[:0], narrow: w.narrow[:0]} }

// Ahead returns the point at a distance along the way, or its end. The way must not be empty.
func (w *Way) Ahead(metres float64) geom.Point {
	return w.Points[min(int(metres/Spacing), len(w.Points)-1)]
}

func (w *Way) claim() []geom.Point { return w.Points[:w.Claimed] }

// heading returns the direction of travel at a point.
func (w *Way) heading(i int) geom.Point {
	return w.Points[min(i+1, len(w.Points)-1)].Sub(w.Points[max(i-1, 0)]).Unit()
}

// nearest returns the index of the nearest of some points of a way, and its distance.
func nearest(points []geom.Point, to geom.Point) (index int, distance float64) {
	distance = math.Inf(1)
	for i := 0; i < len(points); i++ {
		if d := points[i].Distance(to); d < distance {
			index, distance = i, d
		} else {
			i += int(min((d-distance)/Spacing, maxPoints)) // none of the skipped points can be nearer
		}
	}
	return index, distance
}

// SetWay makes the robot's way from a path that starts where it is. It claims what lies just
// ahead, and on through any stretch that is too narrow for two, or is no place to stop.
func (t *Traffic) SetWay(path iter.Seq[geom.Point]) {
	w := &t.Way
	w.Clear()
	least := int(max(minClaim, claimTime*t.Costmap.Model.Speed.Linear) / Spacing)
	width, wide := 2*t.pairRadius()+passingRoom, 0

	for point := range resample(path) {
		w.Points = append(w.Points, point)
		if count := len(w.Points); count == maxPoints || w.Claimed > 0 && count == w.Claimed+preview {
			break
		}
		if len(w.Points) < 2 || w.Claimed > 0 {
			continue
		}

		// A point's heading is known once it has one after it.
		i := len(w.Points) - 2
		w.narrow = append(w.narrow, t.narrower(w.Points[i], w.heading(i), width) ||
			t.Costmap.Site.NoStoppingAt(w.Points[i], 0))
		wide++
		if w.narrow[i] {
			wide = 0
		}
		if i >= least && wide >= passingPoints {
			w.Claimed = i + 1
		}
	}

	if w.Claimed == 0 && len(w.Points) > 0 {
		w.Claimed, w.narrow = len(w.Points), append(w.narrow, wide == 0 && len(w.narrow) > 0)
	}
}

// resample yields points along a path at the spacing of a way, and then the path's end.
func resample(path iter.Seq[geom.Point]) iter.Seq[geom.Point] {
	return func(yield func(geom.Point) bool) {
		var last, end geom.Point
		begun := false
		for end = range path {
			if !begun {
				last, begun = end, true
				if !yield(last) {
					return
				}
			}
			for last.Distance(end) >= Spacing {
				last = last.Add(end.Sub(last).Unit().Scale(Spacing))
				if !yield(last) {
					return
				}
			}
		}
		if last != end {
			yield(end)
		}
	}
}

// pairRadius returns the sum of the robot's radius and the largest radius in the team.
func (t *Traffic) pairRadius() float64 {
	largest := t.Costmap.Margins.Reach
	for _, p := range t.Peers {
		largest = max(largest, p.Radius)
	}
	return t.Costmap.Margins.Reach + largest
}

// narrower reports whether the floor across a heading is less than width metres wide.
func (t *Traffic) narrower(at, heading geom.Point, width float64) bool {
	// The points of a way must not step over a thin wall, so what lies near the line counts.
	const brush = Spacing/2 + grid.Pitch/2

	clearance := t.Costmap.Clearance
	if 2*clearance.At(at) >= width {
		return false
	}
	left := clearance.Run(at, heading.Left(), brush, width)
	return left+clearance.Run(at, heading.Left().Scale(-1), brush, width)+2*brush < width
}
