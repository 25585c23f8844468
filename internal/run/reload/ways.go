package reload

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
	"github.com/milou-robot/milou/nodes/navigator"
)

// position is a point of a floor.
type position struct {
	floor string
	geom.Point
}

// ways says where a site lets a robot go, with every door open and every lift in service. It may take long,
// so use it off the bus's goroutine.
type ways struct {
	site  *site.Site
	model *robot.Model
	atlas *navigator.Atlas // built on demand; no navigator may be using it

	starts  []position // the robot's, and then the cabins that it can ride to
	answers map[msgs.Place]string
}

// from sets where the robot is.
func (w *ways) from(robot position) { w.starts, w.answers = []position{robot}, nil }

// ruledOut says why there is no way to a place. It is empty if there is one.
func (w *ways) ruledOut(place msgs.Place) string {
	if w.answers == nil {
		w.answers = map[msgs.Place]string{}
		w.rideLifts()
	}
	why, known := w.answers[place]
	if !known {
		why = w.drive(place)
		w.answers[place] = why
	}
	return why
}

// rideLifts adds the cabins of every lift that the robot can get into.
func (w *ways) rideLifts() {
	cabin := func(s site.Stop) msgs.Place {
		return msgs.Place{Floor: s.Floor, X: s.Cabin.X, Y: s.Cabin.Y, Radius: site.DefaultRadius}
	}
	reached := func(s site.Stop) bool { return w.drive(cabin(s)) == "" }
	boarded := func(l site.Lift) bool { return slices.ContainsFunc(l.Stops, reached) }

	for lifts := slices.Clone(w.site.Lifts); ; {
		i := slices.IndexFunc(lifts, boarded)
		if i < 0 {
			return
		}
		for _, s := range lifts[i].Stops {
			if w.atlas.On(s.Floor).Reaches(s.Cabin.Point, cabin(s)) {
				w.starts = append(w.starts, position{s.Floor, s.Cabin.Point})
			}
		}
		lifts = slices.Delete(lifts, i, i+1)
	}
}

// drive is like ruledOut, for a drive on one floor from any of the starts.
func (w *ways) drive(place msgs.Place) (why string) {
	if w.atlas == nil {
		w.atlas = navigator.NewAtlas(w.site, w.model)
	}
	routes := w.atlas.RoutesOn(place.Floor)
	for _, start := range w.starts {
		if w.site.On(start.floor) != w.site.On(place.Floor) {
			continue
		}
		why = routes.RuledOut(start.Point, routes.Goal(place))
		if why == "" {
			return ""
		}
	}
	return cmp.Or(why, fmt.Sprintf("no way by the lifts leads to %s", place))
}

// noDock says why there is no way to any dock. It is empty if there is one, or if the site has none.
func (w *ways) noDock() (why string) {
	if w.site.Reserve == nil {
		return ""
	}
	for _, name := range w.site.Reserve.Docks() {
		if dock, known := w.site.Place(name); known {
			why = w.ruledOut(task.Goal(dock))
			if why == "" {
				return ""
			}
		}
	}
	return why
}

// checkWays returns an error if a new site takes away the way to a place that is needed, or to the last dock.
func checkWays(old, next *ways, robot position, needs []deliberator.Need) error {
	old.from(robot)
	next.from(robot)
	for _, need := range needs {
		if why := next.ruledOut(need.Next); why != "" && old.ruledOut(need.Old) == "" {
			return need.Refusal(why)
		}
	}
	if why := next.noDock(); why != "" && old.noDock() == "" {
		return fmt.Errorf("the robot could not charge: %s; leave it a way to a dock", why)
	}
	return nil
}
