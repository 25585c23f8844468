package desk

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/internal/api/alerts"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// atDock is how near to a dock a robot takes it up, in metres. A docked robot stands a little off its place.
const atDock = 0.7

// Overview returns the state of the team, with what needs a person. Its LastEvent is left to the caller. It
// answers even while no deliberator does, since that is when an operator needs it.
func (d *Desk) Overview() *v1.Overview {
	s, standing := d.Site(), d.Tracker.Standing()
	o := &v1.Overview{
		Now: d.Watch.Now(), Site: d.Maps.Revision(), Mode: standing.Mode,
		Robots: listed(d.Robots()),
		Lifts:  listed(d.Watch.Lifts()), Loads: listed(standing.Loads), Closures: listed(standing.Closures),
		Learned: []v1.Learned{},
	}
	o.Mode.Mode = cmp.Or(o.Mode.Mode, msgs.ModeWork) // until a deliberator has been heard
	o.Docks = listed(docksOf(s, o.Robots))
	for _, l := range d.Watch.Learned(d.Maps.Digests()) {
		o.Learned = append(o.Learned, l.Learned)
	}

	facts := &alerts.Facts{
		Overview: o, Missions: d.Tracker.Pending(), HistoryFault: d.Tracker.Fault(),
		Deliberating: d.Client.Answering(),
	}
	if s.Reserve != nil {
		facts.Reserve = s.Reserve.Share
	}
	o.Alerts, o.Pending = alerts.Of(facts), len(facts.Missions)
	return o
}

// listed returns a list that is never null in JSON.
func listed[T any](items []T) []T { return append([]T{}, items...) }

func docksOf(s *site.Site, robots []v1.Robot) (docks []v1.Dock) {
	if s.Reserve == nil {
		return nil
	}
	for _, name := range slices.Concat([]string{s.Reserve.Dock}, s.Reserve.OtherDocks) {
		place, _ := s.Place(name)
		dock, nearest := v1.Dock{Name: name, Floor: place.Floor}, max(atDock, place.Radius)
		for _, r := range robots {
			if r.Where == nil || r.Where.Floor != place.Floor {
				continue
			}
			if distance := place.At.Distance(geom.Point{X: r.Where.X, Y: r.Where.Y}); distance < nearest {
				dock.Robot, nearest = r.Name, distance
			}
		}
		docks = append(docks, dock)
	}
	return docks
}
