package site

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// On returns the site of a floor. An empty or unknown name stands for the first. A site with no floors
// returns itself.
func (s *Site) On(floor string) *Site {
	if len(s.Floors) == 0 {
		return s
	}
	return s.Floors[s.Level(floor)]
}

// Level returns the index of a floor among EachFloor, or 0.
func (s *Site) Level(floor string) int {
	return max(0, slices.IndexFunc(s.Floors, func(f *Site) bool { return f.Floor == floor }))
}

// EachFloor returns the sites of the floors, or the site itself if it has none.
func (s *Site) EachFloor() []*Site {
	if len(s.Floors) == 0 {
		return []*Site{s}
	}
	return s.Floors
}

// FloorNames lists the names of the floors.
func (s *Site) FloorNames() []string { return names(s.Floors, func(f *Site) string { return f.Floor }) }

// IsAt reports whether a point of a floor is at a place that has been resolved.
func (s *Site) IsAt(floor string, p geom.Point, place msgs.Place) bool {
	on := s.On(floor)
	return on == s.On(place.Floor) && on.AtPlace(p, geom.Point{X: place.X, Y: place.Y}, place.Radius)
}

// HasFacilities reports whether the site has anything that a robot must ask for: a lift or an automatic door.
func (s *Site) HasFacilities() bool {
	return len(s.Lifts) > 0 || slices.ContainsFunc(s.Doors, func(d Door) bool { return d.Automatic })
}

// Directed reports whether a journey may take another time than the journey back.
func (s *Site) Directed() bool {
	return len(s.Lifts) > 0 ||
		slices.ContainsFunc(s.Zones, func(z Zone) bool { return z.OneWay != geom.Point{} })
}
