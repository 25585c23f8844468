package bench

import (
	"fmt"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/files/rmf"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

// The team that works in an imported building.
const teamSize, teamDocks = 4, 2

// premises is an imported building, with the places that a team of one model uses. Goroutines may share it.
type premises struct {
	*rmf.Import
	model *robot.Model
	atlas *navigator.Atlas

	modelFile string // what a scenario calls the model

	starts    []site.Place // one for each robot; the first are the docks
	addresses []site.Place // where loads come from and go to
	refuges   []site.Place // the parking places, or all places of a floor that has none

	farthest float64 // s, the longest drive to a refuge from an address or a lift
}

func newPremises(path string, imported *rmf.Import, model *robot.Model) (*premises, error) {
	p := &premises{Import: imported, model: model, atlas: navigator.NewAtlas(imported.Site, model)}
	var parking []site.Place
	for _, floor := range p.Site.EachFloor() {
		places, before := p.reachable(floor), len(parking)
		for _, place := range places {
			if slices.Contains(p.Chargers, place.Name) || slices.Contains(p.Site.Parking, place.Name) {
				parking = append(parking, place)
			} else {
				p.addresses = append(p.addresses, place)
			}
		}
		if len(parking) > before {
			places = parking[before:]
		}
		p.refuges = append(p.refuges, places...)
	}

	p.starts = slices.Concat(parking, p.addresses)
	if len(p.starts) < teamSize || len(p.addresses) < 2 {
		return nil, fmt.Errorf("%s: a %s can reach too few named places; name at least %d, of which two are "+
			"not for parking", path, model.Name, teamSize)
	}
	p.starts = p.starts[:teamSize]
	for _, address := range p.addresses {
		p.farthest = max(p.farthest, p.toRefuge(address.Floor, address.At))
	}
	for _, lift := range p.Site.Lifts {
		for _, stop := range lift.Stops {
			if drive := p.toRefuge(stop.Floor, stop.Cabin.Point); geom.Finite(drive) {
				p.farthest = max(p.farthest, drive)
			}
		}
	}
	return p, nil
}

// reachable returns the places of a floor that have a way from its first lift, or else from its first place.
func (p *premises) reachable(floor *site.Site) []site.Place {
	if len(floor.Places) == 0 {
		return nil
	}
	from := floor.Places[0].At
	stops := func(l site.Lift) bool { return l.Stop(floor.Floor) != nil }
	if i := slices.IndexFunc(p.Site.Lifts, stops); i >= 0 {
		from = beforeDoor(p.Site.Lifts[i].Stop(floor.Floor))
	} else if len(p.Site.Floors) > 1 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(floor.Places), func(place site.Place) bool {
		return !p.atlas.On(floor.Floor).Reaches(from, task.Goal(place))
	})
}

// beforeDoor returns the point a metre before the door of a lift.
func beforeDoor(stop *site.Stop) geom.Point { return stop.Threshold().FromLocal(geom.Point{X: -1}) }

func (p *premises) addressesBut(excluded func(site.Place) bool) []site.Place {
	return slices.DeleteFunc(slices.Clone(p.addresses), excluded)
}

func onFloor(places []site.Place, floor string) (goals []msgs.Place) {
	for _, place := range places {
		if place.Floor == floor {
			goals = append(goals, task.Goal(place))
		}
	}
	return goals
}

// toRefuge returns the seconds of driving from a point to the nearest refuge of its floor, with every door
// open. It is infinite if there is no way.
func (p *premises) toRefuge(floor string, from geom.Point) float64 {
	extra := 0.0
	if lift := p.Site.CabinAt(floor, from); lift != nil { // no route passes the door of a lift
		landing := beforeDoor(lift.Stop(floor))
		from, extra = landing, from.Distance(landing)/p.model.Speed.Linear
	}

	least := math.Inf(1)
	for _, route := range p.atlas.On(floor).NewRouter().Routes(from, onFloor(p.refuges, floor), nil) {
		if route != nil {
			least = min(least, route.Summary().Time)
		}
	}
	return least + extra
}
