package rmf

import (
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
)

// building is what a building file says. Its positions are in the file's own units until toMetres has run.
type building struct {
	source    yamlfile.Value
	system    string   // the coordinate system
	levels    []*level // from the lowest up
	reference *level   // the level to which the others are fitted
	lifts     []*lift
}

type level struct {
	source    yamlfile.Value
	name      string
	elevation float64 // m

	vertices      []vertex
	walls, lanes  []edge
	doors         []door
	measurements  []measurement
	fiducials     []fiducial
	floors, holes [][]int // polygons, as indices of vertices

	// adrift is set if the level is to scale, but it is not known where it lies above the others.
	adrift bool
}

type vertex struct {
	geom.Point
	name             string
	charger, parking bool
	cabinOf          string // the lift in whose cabin the vertex lies, if any
}

// edge joins two vertices of a level, by their indices.
type edge struct{ from, to int }

type door struct {
	edge
	name     string
	actuated bool
}

type measurement struct {
	edge
	source yamlfile.Value
	metres float64
}

// fiducial is a mark that stands for the same spot on every level that has one of its name.
type fiducial struct {
	geom.Point
	name string
}

type lift struct {
	name         string
	middle       geom.Pose
	drawnOn      *level  // the level in whose units the middle is given
	width, depth float64 // m, along the cabin's x and y

	lowest, highest float64               // m, the elevations between which the shaft runs
	doors           map[*level][]liftDoor // those that open on each level
}

type liftDoor struct {
	name  string
	at    geom.Point // m, in the cabin's frame
	width float64    // m
}

func (l *level) segment(e edge) geom.Segment {
	return geom.Segment{From: l.vertices[e.from].Point, To: l.vertices[e.to].Point}
}

func (l *level) segments(edges []edge) (all []geom.Segment) {
	for _, e := range edges {
		all = append(all, l.segment(e))
	}
	return all
}

// polygon returns an outline with its corners as they will be written. It drops repeated corners.
func (l *level) polygon(indices []int) (corners geom.Polygon) {
	for i, index := range indices {
		corner, next := l.vertices[index].Point, l.vertices[indices[(i+1)%len(indices)]].Point
		if rounded(corner) != rounded(next) {
			corners = append(corners, rounded(corner))
		}
	}
	return corners
}
