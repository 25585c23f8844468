package reload

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run/relay"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/building"
)

// Building is a building node that can be started afresh. It serves all robots, so it takes a new site in its
// own time: once no robot holds or awaits a door or a lift.
type Building struct {
	*building.Node // the present one

	port   *relay.Port
	site   *site.Site
	next   *building.Config // nil unless a new site waits
	claims map[[2]string]time.Duration
}

// StartBuilding starts the first node.
func StartBuilding(port bus.Port, config building.Config) *Building {
	b := &Building{port: relay.New(port), site: config.Site, claims: map[[2]string]time.Duration{}}
	b.Node = building.Start(b.port, config)
	msgs.AccessTopic.Subscribe(port, func(access msgs.Access) {
		claim := [2]string{access.Robot, access.Name}
		if access.Release {
			delete(b.claims, claim)
		} else if b.works(access.Name) {
			b.claims[claim] = port.Now()
		}
	})
	port.Every(msgs.Cycle, b.tick)
	return b
}

func (b *Building) works(name string) bool {
	automatic := func(door site.Door) bool { return door.Automatic && door.Name == name }
	return slices.ContainsFunc(b.site.Doors, automatic) || slices.Contains(b.site.LiftNames(), name)
}

// Take has the node start afresh with a config, unless the doors and lifts are as they were.
func (b *Building) Take(config building.Config) {
	b.next = &config
	if SameFacilities(b.site, config.Site) &&
		reflect.DeepEqual(b.site.FacilitySkills(), config.Site.FacilitySkills()) {
		b.next = nil
	}
}

func (b *Building) tick() {
	now := b.port.Now()
	maps.DeleteFunc(b.claims, func(_ [2]string, at time.Duration) bool {
		return (now - at).Abs() > msgs.AccessLease
	})
	if b.next == nil || len(b.claims) > 0 || b.Busy() {
		return
	}

	config := *b.next
	b.site, b.next = config.Site, nil
	b.port.End()
	b.port.Begin(func() { b.Node = building.Start(b.port, config) })
	b.port.Log().Info("working the doors and lifts of the new site")
}

// SameFacilities reports whether two sites have the same lifts and automatic doors.
func SameFacilities(a, b *site.Site) bool {
	automatic := func(s *site.Site) []site.Door {
		doors := append([]site.Door{}, s.Doors...)
		return slices.DeleteFunc(doors, func(d site.Door) bool { return !d.Automatic })
	}
	return reflect.DeepEqual(a.Lifts, b.Lifts) && reflect.DeepEqual(automatic(a), automatic(b))
}

// CheckSimulated returns an error if a new site needs more of a simulated world than that was built with.
func CheckSimulated(built, next *site.Site) error {
	if !SameFacilities(built, next) || !slices.Equal(built.FloorNames(), next.FloorNames()) ||
		(built.Reserve == nil) != (next.Reserve == nil) {
		return errors.New("a simulated world keeps its floors, lifts, automatic doors and battery; restart the" +
			" simulation to change those")
	}
	return nil
}
