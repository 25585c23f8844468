package cli

import (
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/proof/floorplan"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// floorWarnings warns of floors that no lift leads to, and of floors that lack a refuge.
func floorWarnings(s *site.Site) (warnings []string) {
	joined := floorsJoinedTo(s, s.On("").Floor)
	for _, floor := range s.Floors {
		served := slices.ContainsFunc(s.Lifts, func(l site.Lift) bool { return l.Stop(floor.Floor) != nil })
		switch {
		case !served && len(s.Floors) > 1:
			warnings = append(warnings, "no lift stops on floor "+floor.Floor+
				`, so no robot can come to it or leave it; add a stop under "lifts"`)
		case !slices.Contains(joined, floor.Floor) && len(joined) > 1:
			warnings = append(warnings, "no lifts lead from floor "+joined[0]+" to floor "+floor.Floor)
		}

		isRefuge := func(p site.Place) bool { return slices.Contains(s.Refuges, p.Name) }
		if len(s.Refuges) > 0 && !slices.ContainsFunc(floor.Places, isRefuge) {
			warnings = append(warnings, "floor "+floor.Floor+" has no refuge, and a robot takes no lift in an"+
				` evacuation; list one of its places under "evacuate_to"`)
		}
	}
	return warnings
}

// floorsJoinedTo returns a floor, and then all that lifts lead to from it.
func floorsJoinedTo(s *site.Site, floor string) []string {
	joined := []string{floor}
	for i := 0; i < len(joined); i++ {
		for _, lift := range s.Lifts {
			for _, stop := range lift.Stops {
				if lift.Stop(joined[i]) != nil && !slices.Contains(joined, stop.Floor) {
					joined = append(joined, stop.Floor)
				}
			}
		}
	}
	return joined
}

// cabinWarnings warns of each stop of a lift that a model of robot cannot use.
func cabinWarnings(b *floorplan.Building) (warnings []string) {
	for _, lift := range b.Site.Lifts {
		for _, stop := range lift.Stops {
			if trouble := cabinTrouble(b, &stop); trouble != "" {
				warnings = append(warnings,
					fmt.Sprintf("lift %s on %s: a %s %s", lift.Name, stop.Floor, b.Model.Name, trouble))
			}
		}
	}
	return warnings
}

// cabinTrouble says what keeps a robot from using a stop, or is empty.
func cabinTrouble(b *floorplan.Building, stop *site.Stop) string {
	const gap = 0.4 // m between the door and a robot that has left the cabin

	if !b.Fits(stop) {
		return "does not fit in the cabin, or could not leave it again"
	}
	atlas, floor := b.Atlas(stop.Floor), b.Site.On(stop.Floor)
	before := stop.Threshold().FromLocal(geom.Point{X: -b.Model.Body.Reach() - gap})
	cabin := floorplan.Cabin(stop).Place()
	door := slices.IndexFunc(floor.Doors, func(d site.Door) bool { return d.Segment == stop.Door })
	byAnotherWay := func(p site.Place) bool {
		return atlas.Detours(p.At, []msgs.Place{cabin}, []int{door})[0].Possible
	}
	switch {
	case !atlas.Reaches(before, cabin):
		return "cannot reach the cabin: its door is too narrow, or has no room before it"
	case len(floor.Places) > 0 &&
		!slices.ContainsFunc(floor.Places, func(p site.Place) bool { return atlas.Reaches(p.At, cabin) }):
		return "cannot reach the cabin from any place of that floor"
	case len(floor.Places) > 0 && byAnotherWay(floor.Places[0]):
		return `can reach the cabin other than by its door; is "cabin" on the right side of the door?`
	default:
		return ""
	}
}

// describeBuilding is describeSite for a site that has floors.
func describeBuilding(s *site.Site) summary {
	var floors, lifts []map[string]any
	walls := 0
	for _, floor := range s.Floors {
		facts := siteFacts(floor)
		facts["name"] = floor.Floor
		facts["doors"] = len(slices.DeleteFunc(slices.Clone(floor.Doors), func(d site.Door) bool {
			return d.Lift != ""
		}))
		floors, walls = append(floors, facts), walls+len(floor.Walls)
	}
	for _, lift := range s.Lifts {
		var stops []string
		for _, stop := range lift.Stops {
			stops = append(stops, stop.Floor)
		}
		lifts = append(lifts, map[string]any{"name": lift.Name, "stops": stops})
	}

	facts := siteFacts(s)
	delete(facts, "bounds")
	facts["kind"], facts["walls"] = "site", walls
	facts["floors"], facts["lifts"] = floors, append([]map[string]any{}, lifts...)
	return summary{fmt.Sprintf("%s (%s), with %s, %s", text.Count(len(s.Floors), "floor"),
		text.List(s.FloorNames(), "and"), text.Count(len(s.Lifts), "lift"), countMarks(s)), facts}
}
