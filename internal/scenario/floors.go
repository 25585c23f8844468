package scenario

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/site"
)

// On returns the scenario of one floor: its site, and the part of the world that is there. The robots and the
// missions stay those of the building.
func (s *Scenario) On(floor string) *Scenario {
	if len(s.Site.Floors) == 0 {
		return s
	}
	view := *s
	view.Site = s.Site.On(floor)
	w, floor := &view.World, view.Site.Floor
	if w.Building != nil {
		w.Building = w.Building.On(floor)
	}
	w.Obstacles = slices.DeleteFunc(slices.Clone(w.Obstacles), func(o Obstacle) bool {
		return o.Floor != floor
	})
	w.People = slices.DeleteFunc(slices.Clone(w.People), func(p Person) bool { return p.Floor != floor })

	w.Events = nil
	first := slices.IndexFunc(s.Site.Doors, func(d site.Door) bool { return d.Floor == floor })
	for _, event := range s.World.Events {
		if s.Site.Doors[event.Door].Floor == floor {
			event.Door -= first
			w.Events = append(w.Events, event)
		}
	}
	return &view
}

// SimulatedLift is how a lift behaves. With the zero value it starts at its first stop, and serves only
// robots.
type SimulatedLift struct {
	At     string        // the floor at which it starts
	People time.Duration // the mean time between two people who ride it; 0 for nobody
	Faults []LiftFault
}

// LiftFault is a spell in which a lift goes wrong.
type LiftFault struct {
	At, Until time.Duration
	Kind      string
}

// The kinds of LiftFault.
const (
	Fire    = "fire"    // it goes to its first stop, opens, and takes no request
	Offline = "offline" // it opens at its next stop, and takes no request
	Stuck   = "stuck"   // it takes requests, and does not move
	Silent  = "silent"  // it neither hears nor answers
	Full    = "full"    // people fill its cabin
	Hasty   = "hasty"   // its door shuts soon after it has opened
	Astray  = "astray"  // it first stops at a wrong floor
)

// LiftFaults lists those kinds.
var LiftFaults = []string{Fire, Offline, Stuck, Silent, Full, Hasty, Astray}

// NeedsBuilding says what the scenario has that only the built-in simulator's building can play, as in
// "several floors". It is empty if there is nothing.
func (s *Scenario) NeedsBuilding() string {
	if len(s.Site.Floors) > 1 {
		return "several floors"
	}
	if i := slices.IndexFunc(s.Site.Doors, func(d site.Door) bool { return d.Automatic }); i >= 0 {
		return "automatic doors (" + s.Site.Doors[i].Name + " is one)"
	}
	return ""
}
