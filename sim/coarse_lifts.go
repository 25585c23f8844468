package sim

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/facilities"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// coarseLifts lets the robot of a coarse world ride lifts, which it has to itself. It implements
// facilities.Navigator.
type coarseLifts struct {
	c        *Coarse
	floors   []*coarseFloor
	lifts    []*lift
	requests *facilities.Requests
	rider    *facilities.Rider // nil unless the site has floors
	inside   bool              // the robot is in a lift
}

func (l *coarseLifts) start(c *Coarse, roads *Roads) {
	s := c.scenario
	l.c = c
	for _, floor := range s.Site.EachFloor() {
		l.floors = append(l.floors, newCoarseFloor(s.On(floor.Floor), roads.on(floor.Floor), c.port.Now()))
	}
	c.coarseFloor = l.floors[s.Site.Level(s.Robot.Floor)]
	if len(s.Site.Floors) == 0 {
		return
	}

	for i := range s.Site.Lifts {
		truth := s.World.Lifts[s.Site.Lifts[i].Name]
		if s.Site.CabinAt(c.roads.site.Floor, c.at) == &s.Site.Lifts[i] {
			truth.At = c.roads.site.Floor
		}
		l.lifts = append(l.lifts, newLift(&s.Site.Lifts[i], truth))
	}
	l.requests = facilities.NewRequests(s.Robot.Name, func(r msgs.Access) {
		if asked := l.lifts[slices.Index(s.Site.LiftNames(), r.Name)]; !asked.is(scenario.Silent) {
			asked.request(r)
		}
	})
	l.rider = facilities.NewRider(facilities.Config{
		Site: s.Site, Floor: c.roads.site.Floor, Reach: s.Robot.Model.Body.Reach(),
		Speed: s.Robot.Model.Speed.Linear, Now: c.port.Now,
	}, l, l.requests)
}

func (l *coarseLifts) steer(now time.Duration) {
	if l.rider == nil {
		return
	}
	for _, one := range l.lifts {
		one.advance(now, func() bool {
			return one.floor() == l.c.roads.site.Floor &&
				one.Stops[one.at].Door.Distance(l.c.at) < l.c.scenario.Robot.Model.Body.Reach()
		})
		if !one.is(scenario.Silent) {
			l.rider.Hear(one.state())
		}
	}
	l.rider.Steer()
}

func (l *coarseLifts) report(status *msgs.NavigatorStatus) {
	if l.rider != nil {
		l.rider.Report(status)
		l.requests.EndCycle(l.c.port.Now())
		l.inside = status.Lift != ""
	}
}

// EstimateOn implements facilities.Floors.
func (l *coarseLifts) EstimateOn(floor string, r msgs.EstimateRequest, reply func(msgs.EstimateResponse)) {
	reply(l.floors[l.c.scenario.Site.Level(floor)].estimate(r, l.c.here()))
}

// HabitsOn implements facilities.Floors.
func (l *coarseLifts) HabitsOn(floor string) facilities.Habits {
	return l.floors[l.c.scenario.Site.Level(floor)].experience
}

// Pursue implements facilities.Navigator.
func (l *coarseLifts) Pursue(intention msgs.Intention) { l.c.intend(intention) }

// Admit implements facilities.Navigator. No route leads through a cabin, so none need be kept out of one.
func (*coarseLifts) Admit(string) {}

// ChangeFloor implements facilities.Navigator.
func (l *coarseLifts) ChangeFloor(by *site.Lift, to string) {
	c := l.c
	c.at = by.Carry(geom.Pose{Point: c.at}, c.roads.site.Floor, to).Point
	c.coarseFloor = l.floors[c.scenario.Site.Level(to)]
	c.self.pose.Point = c.at
	c.world.advance(c.port.Now())
}
