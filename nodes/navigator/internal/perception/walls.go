package perception

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	wallRange        = 2.5  // m; a wall further off does not guide the robot
	wallPointSpacing = 0.1  // m between the points that are kept
	wallThickness    = 0.05 // m that a point may lie off its wall
	longestBreak     = 0.5  // m without a point that a wall may have
	shortestWall     = 0.7  // m; anything less is furniture

	wallPoints   = 160 // how many of the latest points are kept
	minOnWall    = 6   // the fewest points that make a wall
	maxWalls     = 4
	ransacTrials = 24 // lines that are tried for each wall
)

// Walls finds straight walls among the latest points.
type Walls struct {
	points [wallPoints]geom.Point // a ring buffer
	added  int

	left     []geom.Point // the points that are not yet on any wall
	along    []float64
	segments []geom.Segment
}

func (w *Walls) add(p geom.Point) {
	w.points[w.added%wallPoints] = p
	w.added++
}

func (w *Walls) forget() { w.added = 0 }

// Find returns the walls, best supported first. They are valid until the next
// call.
func (w *Walls) Find() []geom.Segment {
	w.left = append(w.left[:0], w.points[:min(w.added, wallPoints)]...)
	w.segments = w.segments[:0]

	for range maxWalls {
		line, support := w.bestLine()
		if support < minOnWall {
			break
		}

		line = w.fit(line)
		if wall := w.longestRun(line); wall.Length() >= shortestWall {
			w.segments = append(w.segments, wall)
		}
		w.left = slices.DeleteFunc(w.left, line.holds)
	}
	return w.segments
}

// line is an endless straight line.
type line struct{ through, along geom.Point }

func (l line) holds(p geom.Point) bool {
	return math.Abs(l.along.Cross(p.Sub(l.through))) < wallThickness
}

// bestLine tries lines through pairs of points, as RANSAC does. It picks the
// pairs by fixed strides, since a node has no random source.
func (w *Walls) bestLine() (best line, support int) {
	n := len(w.left)
	for guess := range min(ransacTrials, n) {
		first := guess * n / min(ransacTrials, n)
		a, b := w.left[first], w.left[(first+3+guess%7)%n]
		if a.Distance(b) < 2*wallPointSpacing {
			continue
		}

		candidate, count := line{a, b.Sub(a).Unit()}, 0
		for _, p := range w.left {
			if candidate.holds(p) {
				count++
			}
		}
		if count > support {
			best, support = candidate, count
		}
	}
	return best, support
}

// fit returns the least-squares line through the points that a guess holds.
func (w *Walls) fit(guess line) line {
	var n, xx, yy, xy float64
	var sum geom.Point
	for _, p := range w.left {
		if guess.holds(p) {
			d := p.Sub(guess.through)
			n, sum = n+1, sum.Add(d)
			xx, yy, xy = xx+d.X*d.X, yy+d.Y*d.Y, xy+d.X*d.Y
		}
	}

	mean := sum.Scale(1 / n)
	xx, yy, xy = xx/n-mean.X*mean.X, yy/n-mean.Y*mean.Y, xy/n-mean.X*mean.Y
	return line{guess.through.Add(mean), geom.Direction(math.Atan2(2*xy, xx-yy) / 2)}
}

// longestRun returns the longest unbroken stretch of points on a line.
func (w *Walls) longestRun(l line) geom.Segment {
	w.along = w.along[:0]
	for _, p := range w.left {
		if l.holds(p) {
			w.along = append(w.along, l.along.Dot(p.Sub(l.through)))
		}
	}
	slices.Sort(w.along)

	var start, from, to float64
	for i, at := range w.along {
		if i == 0 || at-w.along[i-1] > longestBreak {
			start = at
		}
		if at-start > to-from {
			from, to = start, at
		}
	}
	return geom.Segment{From: l.through.Add(l.along.Scale(from)), To: l.through.Add(l.along.Scale(to))}
}
