package siteedit

import (
	"fmt"
	"slices"
	"sync"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/proof/floorplan"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// reach finds why a robot cannot reach a place. It keeps what is slow to compute, for as long as the floors
// and the robot stay the same.
type reach struct {
	key      string
	building *floorplan.Building
	middle   func() []geom.Point // a spot in the main part of the first floor, if the robot has room anywhere

	bans    []ban
	relaxed map[string]*floorplan.Building // by the bans that are lifted
}

// ban is a zone or a mask that may bar a way.
type ban struct {
	floor, zone string // the zone is empty for the keep-out mask
	oneWay      bool
}

func (b ban) String() string {
	switch {
	case b.zone == "":
		return "the keep-out mask"
	case b.oneWay:
		return "one-way zone " + b.zone
	default:
		return "keep-out zone " + b.zone
	}
}

func newReach(key string, s *site.Site, model *robot.Model) reach {
	r := reach{key: key, building: floorplan.New(s, model), relaxed: map[string]*floorplan.Building{}}
	r.middle = sync.OnceValue(func() []geom.Point { return newSurvey(s.On("")).spots(model.Body, 1) })
	for _, floor := range s.EachFloor() {
		if floor.KeepOut != nil {
			r.bans = append(r.bans, ban{floor: floor.Floor})
		}
		for _, z := range floor.Zones {
			if z.Traversability == 0 || z.OneWay != (geom.Point{}) {
				r.bans = append(r.bans, ban{floor.Floor, z.Name, z.Traversability > 0})
			}
		}
	}
	return r
}

// whyNot says why there is no way to a place, or returns "". It blames a zone only if the place could be
// reached without it.
func (r *reach) whyNot(start floorplan.Position, place msgs.Place, from string) string {
	if r.building.Unreachable(start, place, from) == "" {
		return ""
	}
	if why := r.without(r.bans).Unreachable(start, place, from); why != "" {
		return why
	}

	var names []string
	reaches := func(lifted []ban) bool { return r.without(lifted).Unreachable(start, place, from) == "" }
	for _, b := range culprits(nil, r.bans, reaches) {
		names = append(names, b.String())
	}
	return "the way is barred by " + text.List(names, "and")
}

// culprits returns some suspects that must be lifted too, and none that need not be. Lifting all of them
// must be enough. It halves the suspects, as Junker's QuickXplain does.
func culprits(lifted, suspects []ban, enough func([]ban) bool) []ban {
	if enough(lifted) {
		return nil
	}
	if len(suspects) <= 1 {
		return suspects
	}
	first, second := suspects[:len(suspects)/2], suspects[len(suspects)/2:]
	second = culprits(slices.Concat(lifted, first), second, enough)
	return slices.Concat(culprits(slices.Concat(lifted, second), first, enough), second)
}

// without returns the building as it would be with some bans lifted.
func (r *reach) without(lifted []ban) *floorplan.Building {
	const maxKept = 8 // each holds the grids of its floors

	if len(lifted) == 0 {
		return r.building
	}
	key := fmt.Sprintf("%#v", lifted)
	if r.relaxed[key] != nil {
		return r.relaxed[key]
	}

	relax := func(floor *site.Site) *site.Site {
		plain := floor.Copy()
		plain.Zones = slices.DeleteFunc(slices.Clone(floor.Zones), func(z site.Zone) bool {
			return slices.ContainsFunc(lifted, func(b ban) bool { return b.zone == z.Name })
		})
		if slices.Contains(lifted, ban{floor: floor.Floor}) {
			plain.KeepOut = nil
		}
		return plain
	}
	s := relax(r.building.Site)
	s.Floors = nil
	for _, floor := range r.building.Site.Floors {
		s.Floors = append(s.Floors, relax(floor))
	}

	if len(r.relaxed) == maxKept {
		clear(r.relaxed)
	}
	r.relaxed[key] = floorplan.New(s, r.building.Model)
	return r.relaxed[key]
}
