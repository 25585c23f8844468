// Package rviz publishes the robot's state in forms that the usual tools can show: each
// behaviour's activation as a plain float, and markers for RViz. Nothing depends on it, and it
// decides nothing.
package rviz

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// Behaviours publishes the activation of each named behaviour with each status.
func Behaviours(port bus.Port, names []string) {
	publishers := make([]func(msgs.Float32), len(names))
	for i, name := range names {
		topic := msgs.DegreeTopic("navigator/behaviours/" + strings.ReplaceAll(name, " ", "_"))
		publishers[i] = topic.Publisher(port)
	}

	msgs.StatusTopic.Subscribe(port, func(status msgs.NavigatorStatus) {
		for i, publish := range publishers {
			var degree msgs.Float32
			for _, active := range status.Behaviours {
				if active.Behaviour == names[i] {
					degree.Data = float32(active.Degree)
				}
			}
			publish(degree)
		}
	})
}

// Site draws the floor that the robot is on, with the doors that it believes shut, and writes the
// navigator's state beside the robot. Of a building with several floors, it draws none until it knows which.
func Site(port bus.Port, s *site.Site) {
	publishSite := markerTopic("markers").Publisher(port)
	publishState := markerTopic("navigator/markers").Publisher(port)

	var shut []string
	var floor *site.Site
	if len(s.Floors) < 2 {
		floor = s.On("")
		publishSite(drawSite(floor, shut))
	}
	msgs.StatusTopic.Subscribe(port, func(status msgs.NavigatorStatus) {
		if !slices.Equal(status.ShutDoors, shut) || s.On(status.Floor) != floor {
			shut, floor = status.ShutDoors, s.On(status.Floor)
			publishSite(drawSite(floor, shut))
		}
		publishState(drawState(status))
	})
}

func drawSite(s *site.Site, shut []string) MarkerArray {
	d := newDrawing()
	d.lines("walls", grey, s.Walls...)

	for _, place := range s.Places {
		d.disc("places", blue, geom.Circle{Centre: place.At, Radius: place.Radius})
		d.label("places", blue, place.At, place.Name)
	}
	for _, door := range s.Doors {
		colour := green
		if slices.Contains(shut, door.Name) {
			colour = red
		}
		d.lines("doors", colour, door.Segment)
		if door.Lift == "" {
			d.label("doors", colour, door.From.Towards(door.To, 0.5), door.Name)
		}
	}
	for _, lift := range s.Lifts {
		if stop := lift.Stop(s.Floor); stop != nil {
			d.lines("lifts", violet, stop.Outline().Edges()...)
			d.label("lifts", violet, stop.Cabin.Point, lift.Name)
		}
	}
	for _, zone := range s.Zones {
		var edges []geom.Segment
		for i := range zone.Polygon {
			edges = append(edges, zone.Polygon.Edge(i))
		}
		d.lines("zones", orange, edges...)
		d.label("zones", orange, zone.Polygon[0], zone.Name)
		if zone.OneWay != (geom.Point{}) {
			box := geom.BoxAround(zone.Polygon...)
			d.lines("zones", orange, arrow(box.Min.Towards(box.Max, 0.5), zone.OneWay)...)
		}
	}
	return MarkerArray(*d)
}

// arrow returns the lines of an arrow that is a metre long.
func arrow(middle, direction geom.Point) []geom.Segment {
	half := direction.Scale(0.5)
	tip, neck, barb := middle.Add(half), middle.Add(half.Scale(0.4)), half.Left().Scale(0.4)
	return []geom.Segment{
		{From: middle.Sub(half), To: tip}, {From: neck.Add(barb), To: tip}, {From: neck.Sub(barb), To: tip},
	}
}

func drawState(status msgs.NavigatorStatus) MarkerArray {
	adequacy := float32(status.Adequacy)
	colour := Colour{R: 1 - adequacy, G: 0.7 * adequacy, B: 0.1, A: 1}
	line := fmt.Sprintf("%s, adequacy %s\n%s", status.State, text.Degree(status.Adequacy), status.Reason)

	var d drawing
	d.label("state", colour, geom.NewPose(status.Pose.Planar()).Point, strings.TrimSpace(line))
	return MarkerArray(d)
}

// World draws what is solid in a simulated world and on no map, as it changes.
func World(port bus.Port, unmapped func() ([]geom.Segment, []geom.Circle)) {
	publish := markerTopic("sim/markers").Publisher(port)

	var drawnSegments []geom.Segment
	var drawnCircles []geom.Circle
	port.Every(time.Second/5, func() {
		segments, circles := unmapped()
		if slices.Equal(segments, drawnSegments) && slices.Equal(circles, drawnCircles) {
			return
		}
		drawnSegments, drawnCircles = segments, circles

		d := newDrawing()
		d.lines("truth", red, segments...)
		for _, circle := range circles {
			d.disc("truth", red, circle)
		}
		publish(MarkerArray(*d))
	})
}
