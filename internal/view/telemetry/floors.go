package telemetry

import (
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

const (
	// maxLifts is the most lifts whose state is kept, since anyone may publish one.
	maxLifts = 64

	// liftSilence is how long a lift may send no state before it is shown as silent.
	liftSilence = 3 * time.Second
)

// Floor is one floor of a building.
type Floor struct {
	Name string `json:"name" cbor:"name"`
	Ground
}

// Lift is a lift of a building.
type Lift struct {
	Name  string `json:"name" cbor:"name"`
	Stops []Stop `json:"stops" cbor:"stops"`
}

// Stop is a lift on one floor.
type Stop struct {
	Floor string   `json:"floor" cbor:"floor"`
	Cabin []Point  `json:"cabin" cbor:"cabin"`
	Door  [2]Point `json:"door" cbor:"door"`
}

func liftsOf(s *site.Site) (lifts []Lift) {
	for _, l := range s.Lifts {
		lift := Lift{Name: l.Name}
		for _, stop := range l.Stops {
			lift.Stops = append(lift.Stops,
				Stop{stop.Floor, pointsOf(stop.Outline()), [2]Point{PointOf(stop.Door.From), PointOf(stop.Door.To)}})
		}
		lifts = append(lifts, lift)
	}
	return lifts
}

// On returns the ground of a floor, or nil if the scene has no such floor. An empty name is the first.
func (s *Scene) On(floor string) *Ground {
	if len(s.Floors) == 0 && floor == "" {
		return &s.Ground
	}
	for i := range s.Floors {
		if s.Floors[i].Name == floor || floor == "" {
			return &s.Floors[i].Ground
		}
	}
	return nil
}

// FloorNames lists the names of the floors.
func (s *Scene) FloorNames() (names []string) {
	for _, floor := range s.Floors {
		names = append(names, floor.Name)
	}
	return names
}

// LiftFrame is what a lift last said of itself.
type LiftFrame struct {
	Name    string `json:"name"`
	Floor   string `json:"floor"`
	Open    bool   `json:"open"`
	Holder  string `json:"holder"`
	Service string `json:"service"`
	Silent  bool   `json:"silent,omitempty"` // it has said nothing for a while
}

// heardLift is the last state of a lift, and its time.
type heardLift struct {
	msgs.LiftState
	at time.Duration
}

// seeLift keeps the state of a lift. It replaces the list, which copies of the State share.
func (s *State) seeLift(state msgs.LiftState) {
	i := slices.IndexFunc(s.lifts, func(l heardLift) bool { return l.Name == state.Name })
	switch s.lifts = slices.Clone(s.lifts); {
	case i >= 0:
		s.lifts[i] = heardLift{state, s.Now}
	case len(s.lifts) < maxLifts:
		s.lifts = append(s.lifts, heardLift{state, s.Now})
	}
}

func (s *State) liftFrames() (frames []LiftFrame) {
	for _, l := range s.lifts {
		frames = append(frames, LiftFrame{l.Name, l.Floor, l.Open, l.Holder, l.Service, s.Now-l.at > liftSilence})
	}
	return frames
}

// RideNews says that a robot has entered or left a lift between two of its statuses, as in "enters lift main
// on ground". It is empty if the robot has done neither.
func RideNews(before, after *msgs.NavigatorStatus) string {
	switch {
	case before.Lift == after.Lift:
		return ""
	case after.Lift != "":
		return "enters lift " + after.Lift + " on " + after.Floor
	default:
		return "leaves lift " + before.Lift + " on " + after.Floor
	}
}

// IsRoutine reports whether an event of the simulated world is only the opening or shutting of a lift's door.
func IsRoutine(event *msgs.WorldEvent) bool {
	return strings.HasPrefix(event.Text, "lift ") &&
		(strings.HasSuffix(event.Text, " opens") || strings.HasSuffix(event.Text, " shuts"))
}
