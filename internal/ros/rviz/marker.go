package rviz

import (
	"math"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// MarkerArray is visualization_msgs/MarkerArray.
type MarkerArray struct{ Markers []Marker }

// Marker is visualization_msgs/Marker.
type Marker struct {
	Header msgs.Header
	NS     string
	ID     int32
	Type   int32
	Action int32
	Pose   msgs.Pose
	Scale  msgs.Vector3
	Color  Colour
	Points []msgs.Vector3
	Text   string
}

// Colour is std_msgs/ColorRGBA.
type Colour struct{ R, G, B, A float32 }

// The types and actions of a marker.
const (
	cylinder       = 3
	lineList       = 5
	textViewFacing = 9
	deleteAll      = 3
)

// These colours show against RViz's dark ground and a map's light floor alike.
var (
	grey   = Colour{0.6, 0.6, 0.6, 1}
	green  = Colour{0.1, 0.65, 0.3, 1}
	red    = Colour{0.9, 0.15, 0.1, 1}
	orange = Colour{0.95, 0.55, 0.1, 1}
	blue   = Colour{0.2, 0.55, 0.95, 1}
	violet = Colour{0.6, 0.4, 0.85, 1}
)

func markerTopic(name string) bus.Topic[MarkerArray] {
	return bus.Topic[MarkerArray]{Name: name, Type: "visualization_msgs/msg/MarkerArray", Delivery: bus.Latched}
}

// drawing is markers in the map frame.
type drawing MarkerArray

// newDrawing returns a drawing that first deletes the markers of the last.
func newDrawing() *drawing {
	return &drawing{[]Marker{{Header: msgs.Header{FrameID: msgs.MapFrame}, Action: deleteAll}}}
}

func (d *drawing) add(group string, at geom.Point, height float64, marker Marker) {
	marker.Header.FrameID, marker.NS, marker.ID = msgs.MapFrame, group, int32(len(d.Markers))
	marker.Pose = msgs.PlanarPose(at.X, at.Y, 0)
	marker.Pose.Position.Z = height
	d.Markers = append(d.Markers, marker)
}

func (d *drawing) lines(group string, colour Colour, segments ...geom.Segment) {
	const width = 0.06 // m

	marker := Marker{Type: lineList, Color: colour, Scale: msgs.Vector3{X: width}}
	for _, s := range segments {
		marker.Points = append(marker.Points,
			msgs.Vector3{X: s.From.X, Y: s.From.Y}, msgs.Vector3{X: s.To.X, Y: s.To.Y})
	}
	if len(segments) > 0 {
		d.add(group, geom.Point{}, 0.02, marker)
	}
}

func (d *drawing) disc(group string, colour Colour, circle geom.Circle) {
	const thickness = 0.02 // m

	across := math.Max(2*circle.Radius, thickness)
	d.add(group, circle.Centre, thickness/2,
		Marker{Type: cylinder, Color: colour, Scale: msgs.Vector3{X: across, Y: across, Z: thickness}})
}

// label writes a text just north of a point.
func (d *drawing) label(group string, colour Colour, at geom.Point, words string) {
	const size = 0.35 // m
	d.add(group, at.Add(geom.Point{Y: 2 * size}), 0.5,
		Marker{Type: textViewFacing, Color: colour, Scale: msgs.Vector3{Z: size}, Text: words})
}
