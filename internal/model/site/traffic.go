package site

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

// NoStoppingAt reports whether a robot that reaches some metres from a point would stand where it must not:
// in a zone that says so, in a lift, or on a lift's landing.
func (s *Site) NoStoppingAt(p geom.Point, reach float64) bool {
	touches := func(area geom.Polygon) bool {
		return area.Contains(p) ||
			slices.ContainsFunc(area.Edges(), func(edge geom.Segment) bool { return edge.Distance(p) < reach })
	}
	for i := range s.Lifts {
		if stop := s.Lifts[i].Stop(s.Floor); stop != nil && (touches(stop.Landing()) || stop.Holds(p)) {
			return true
		}
	}
	return slices.ContainsFunc(s.Zones, func(z Zone) bool { return z.NoStopping && touches(z.Polygon) })
}

// Closable names all that an operator can close: the zones, the doors and the lifts.
func (s *Site) Closable() []string { return slices.Concat(s.ZoneNames(), s.DoorNames(), s.LiftNames()) }

// LimitsSpeed reports whether a mask or a zone limits speed anywhere.
func (s *Site) LimitsSpeed() bool {
	return s.Speed != nil || slices.ContainsFunc(s.Zones, func(z Zone) bool { return z.Speed > 0 })
}

// SpeedLimit returns how fast a robot with a top speed may go at a point, by the masks and the zones.
func (s *Site) SpeedLimit(p geom.Point, top float64) float64 {
	limit := s.Masks.SpeedLimit(p, top)
	for i := range s.Zones {
		if z := &s.Zones[i]; z.Speed > 0 && z.Speed < limit && z.Polygon.Contains(p) {
			limit = z.Speed
		}
	}
	return limit
}
