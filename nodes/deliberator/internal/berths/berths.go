// Package berths keeps what the other robots of a team have said of the docks, parking places and refuges:
// which they have taken, and which they wait for. There is no server. Each robot gossips its own claim, and
// all settle a clash by the same rule. A claim only saves journeys: sensors keep the robots apart.
package berths

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
)

const (
	// claimLife is how long a robot's word holds. It is as long as the team takes to give a robot up for dead.
	claimLife = 15 * time.Second

	// gap is the least space between two robots that stand side by side, in metres.
	gap = 0.15
)

// Mate is another robot, with its latest word.
type Mate struct {
	Name string
	msgs.Berth
	HeardAt time.Duration

	life, number uint64 // of the message
}

// Register holds the word of the other robots. For a robot that works alone, every place is free.
type Register struct {
	Robot   string
	Reach   float64 // m, the radius that holds this robot's body
	Beliefs *beliefs.Beliefs

	// InTeam is set if there may be other robots. Expected names those that are known beforehand.
	InTeam   bool
	Expected []string

	mates []*Mate // sorted by name
}

func (r *Register) find(name string) (int, bool) {
	return slices.BinarySearchFunc(r.mates, name, func(m *Mate, name string) int {
		return strings.Compare(m.Name, name)
	})
}

// Hear takes in a message from the team.
func (r *Register) Hear(g *msgs.Gossip) {
	i, known := r.find(g.Robot)
	if g.Robot == r.Robot || g.Robot == "" || !known && len(r.mates)+1 >= msgs.MaxRobots {
		return
	}
	if !known {
		r.mates = slices.Insert(r.mates, i, &Mate{})
	}
	if m := r.mates[i]; !known || g.Life != m.life || g.Number > m.number {
		*m = Mate{g.Robot, g.Berth, r.Beliefs.Now(), g.Life, g.Number}
	}
}

func (r *Register) silent(m *Mate) bool { return r.Beliefs.Now()-m.HeardAt >= claimLife }

// Mates yields the robots that have been heard of late.
func (r *Register) Mates(yield func(*Mate) bool) {
	for _, m := range r.mates {
		if !r.silent(m) && !yield(m) {
			return
		}
	}
}

// Hears reports whether a robot has been heard of late.
func (r *Register) Hears(name string) bool {
	i, known := r.find(name)
	return known && !r.silent(r.mates[i])
}

// Clash reports whether a mate at one place leaves this robot no room at another. Places are compared by
// position, since two names may stand for one spot.
func (r *Register) Clash(m *Mate, theirs, ours msgs.Place) bool {
	site := r.Beliefs.Site
	return Centre(theirs).Distance(Centre(ours)) < r.Reach+m.Reach+gap &&
		site.On(theirs.Floor) == site.On(ours.Floor) &&
		!site.On(ours.Floor).BehindWall(Centre(theirs), Centre(ours))
}

// Among reports whether one of a mate's places clashes with a place.
func (r *Register) Among(m *Mate, theirs []msgs.Place, place msgs.Place) bool {
	return slices.ContainsFunc(theirs, func(p msgs.Place) bool { return r.Clash(m, p, place) })
}

// Occupies reports whether a mate stands on a place, and will not move.
func (r *Register) Occupies(m *Mate, place msgs.Place) bool {
	return m.Fixed && r.Clash(m, msgs.Place{Floor: m.Floor, X: m.X, Y: m.Y}, place)
}

// Holder returns a mate that has claimed a place or occupies it, or nil if the place is free.
func (r *Register) Holder(place msgs.Place) *Mate {
	for m := range r.Mates {
		if m.Claims && r.Clash(m, m.Place, place) || r.Occupies(m, place) {
			return m
		}
	}
	return nil
}

// Rival returns a mate whose claim beats that of this robot, which is on its way to a place. It returns nil
// if there is none.
func (r *Register) Rival(place msgs.Place, rank float64) *Mate {
	for m := range r.Mates {
		first := m.There || cmp.Or(cmp.Compare(m.Rank, rank), strings.Compare(m.Name, r.Robot)) < 0
		if m.Claims && first && r.Clash(m, m.Place, place) {
			return m
		}
	}
	return nil
}

// Awaiting returns a mate that has stopped for this robot, or nil.
func (r *Register) Awaiting() *Mate {
	for m := range r.Mates {
		if m.Awaits == r.Robot && m.Awaits != "" {
			return m
		}
	}
	return nil
}

// Shares reports whether another robot may want one of some docks, and whether such a robot cannot be heard.
// A robot that has never been heard may want any dock.
func (r *Register) Shares(docks ...msgs.Place) (shared, unheard bool) {
	if r.strangers() {
		return true, true
	}
	for _, m := range r.mates {
		if slices.ContainsFunc(docks, func(dock msgs.Place) bool { return r.Among(m, m.Docks, dock) }) {
			shared, unheard = true, unheard || r.silent(m)
		}
	}
	return shared, unheard
}

// Centre returns a place's position.
func Centre(p msgs.Place) geom.Point { return geom.Point{X: p.X, Y: p.Y} }

// OthersDocks returns the docks that other robots may want, whether they can be heard or not.
func (r *Register) OthersDocks() (docks []msgs.Place) {
	for _, m := range r.mates {
		docks = append(docks, m.Docks...)
	}
	if site := r.Beliefs.Site; r.strangers() && site.Reserve != nil {
		for _, name := range site.Reserve.Docks() {
			place, _ := site.Place(name)
			docks = append(docks, task.Goal(place))
		}
	}
	return docks
}

// strangers reports whether there may be robots that have never been heard.
func (r *Register) strangers() bool {
	return r.InTeam && len(r.mates) == 0 || slices.ContainsFunc(r.Expected, func(name string) bool {
		_, known := r.find(name)
		return !known && name != r.Robot
	})
}
