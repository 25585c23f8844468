package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/console/siteedit"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/proof/floorplan"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

// trip is a place that a scenario sends a robot to.
type trip struct {
	robot string // empty if any robot may make the trip
	place msgs.Place
}

// placeChecker collects the warnings about a scenario's places.
type placeChecker struct {
	path      string
	scenario  *scenario.Scenario
	buildings map[string]*floorplan.Building // by model
	tried     map[trip]bool
	places    []msgs.Place
	warnings  []*yamlfile.Problem
}

// checkPlaces warns of places that no eligible robot could reach even with every door open, of places that a
// robot's sensors cannot pin down, of rooms that look alike, and of floors and lifts that are of no use.
func checkPlaces(path string, s *scenario.Scenario) (warnings []*yamlfile.Problem, err error) {
	c := placeChecker{
		path: path, scenario: s, tried: map[trip]bool{},
		buildings: map[string]*floorplan.Building{},
	}
	c.warn(floorWarnings(s.Site)...)
	for _, r := range oneOfEachBuild(s) {
		c.warn(cabinWarnings(c.building(r))...)
	}
	for i := 0; s.Site.Reserve != nil && i <= len(s.Mates) && err == nil; i++ {
		view := s.ForRobot(i)
		for _, name := range view.Site.Reserve.Docks() {
			dock := msgs.Place{Name: name}
			err = cmp.Or(err, task.Resolve(&dock, s.Site))
			c.checkReach("the dock", trip{view.Robot.Name, dock})
		}
	}
	for _, mission := range s.Missions {
		robots := make([]string, len(mission.Task))
		for i, node := range mission.Task {
			robots[i] = cmp.Or(node.Robot, robots[node.Parent], mission.Robot)
			if node.Kind == msgs.TaskGoto {
				err = cmp.Or(err, task.Resolve(&node.Place, s.Site))
				c.checkReach("mission "+mission.Name, trip{robots[i], node.Place})
			}
		}
	}

	named, namedErr := namedPlaces(s.Site)
	places := distinct(slices.Concat(named, c.places))
	var alike []string
	for i, r := range oneOfEachBuild(s) {
		for _, floor := range s.Site.EachFloor() {
			survey, here := c.building(r).Atlas(floor.Floor).Survey(), placesOn(floor, places)
			c.checkPinned(survey, r, here)
			if i == 0 {
				alike = append(alike, lookAlikes(survey, here)...)
			}
		}
	}
	c.warn(alike...)
	return c.warnings, cmp.Or(err, namedErr)
}

// checkSite warns of a site's rooms that look alike, and of floors and lifts that are of no use. A site names
// no robot, so a small one with a lidar is taken.
func checkSite(path string, s *site.Site) ([]*yamlfile.Problem, error) {
	places, err := namedPlaces(s)
	if err != nil || s.AwaitsMap {
		return nil, err
	}
	model, err := load.Model(siteedit.DefaultModel)
	if err != nil {
		return nil, err
	}

	c, building := placeChecker{path: path}, floorplan.New(s, model)
	c.warn(floorWarnings(s)...)
	c.warn(cabinWarnings(building)...)
	for _, floor := range s.EachFloor() {
		if here := placesOn(floor, places); len(here) > 0 {
			c.warn(lookAlikes(building.Atlas(floor.Floor).Survey(), here)...)
		}
	}
	return c.warnings, nil
}

func placesOn(floor *site.Site, places []msgs.Place) []msgs.Place {
	return slices.DeleteFunc(slices.Clone(places), func(p msgs.Place) bool { return p.Floor != floor.Floor })
}

func namedPlaces(s *site.Site) (places []msgs.Place, err error) {
	for _, p := range s.Places {
		place := msgs.Place{Name: p.Name}
		err = cmp.Or(err, task.Resolve(&place, s))
		places = append(places, place)
	}
	return places, err
}

func distinct(places []msgs.Place) []msgs.Place {
	seen := map[msgs.Place]bool{}
	return slices.DeleteFunc(places, func(p msgs.Place) bool {
		again := seen[p]
		seen[p] = true
		return again
	})
}

func buildOf(r scenario.Robot) string { return fmt.Sprint(r.Model.Name, r.Model.Body) }

func oneOfEachBuild(s *scenario.Scenario) (robots []scenario.Robot) {
	for _, r := range s.Robots() {
		if !slices.ContainsFunc(robots, func(other scenario.Robot) bool { return buildOf(other) == buildOf(r) }) {
			robots = append(robots, r)
		}
	}
	return robots
}

func (c *placeChecker) building(r scenario.Robot) *floorplan.Building {
	build := buildOf(r)
	if c.buildings[build] == nil {
		c.buildings[build] = floorplan.New(c.scenario.Site, r.Model)
	}
	return c.buildings[build]
}

func (c *placeChecker) warn(messages ...string) {
	for _, message := range messages {
		c.warnings = append(c.warnings, &yamlfile.Problem{File: c.path, Message: message})
	}
}

func (c *placeChecker) checkReach(whose string, t trip) {
	if c.tried[t] {
		return
	}
	c.tried[t], c.places = true, append(c.places, t.place)

	why := ""
	for _, r := range c.scenario.Robots() {
		if t.robot == "" || t.robot == r.Name {
			why = c.building(r).Unreachable(transition.StartOf(r), t.place, "the robot's start")
			if why == "" {
				return
			}
		}
	}
	if why != "" {
		c.warn(whose + ": " + why)
	}
}

func (c *placeChecker) checkPinned(survey *navigator.Survey, r scenario.Robot, places []msgs.Place) {
	if survey == nil {
		return
	}
	for _, place := range places {
		radius, fromFix := survey.RadiusNeeded(place)
		if radius <= place.Radius && geom.Finite(fromFix) {
			continue
		}
		why := "in one direction they sense nothing of the map anywhere near it. Put"
		if geom.Finite(fromFix) {
			why = fmt.Sprintf("they last measure the position %.0f m from it. Give it a radius of %.1f m, or put",
				fromFix, math.Ceil(10*radius)/10)
		}
		c.warn(fmt.Sprintf("the sensors of a %s cannot pin down %s: %s something near it and on the map",
			r.Model.Name, place, why))
	}
}

// lookAlikes gives one warning for each group of like rooms that has a place in it. The places are on the
// survey's floor.
func lookAlikes(survey *navigator.Survey, places []msgs.Place) (warnings []string) {
	const (
		sameRoom  = 2.5 // m, if the two points are in sight of each other
		maxListed = 6
	)

	centre := func(p msgs.Place) geom.Point { return geom.Point{X: p.X, Y: p.Y} }
	for rest := slices.Clone(places); survey != nil && len(rest) > 0; {
		first := rest[0]
		rooms := append([]geom.Point{centre(first)}, survey.LookAlikes(centre(first))...)

		var names []string
		for _, room := range rooms {
			inRoom := func(p msgs.Place) bool {
				return p == first && len(names) == 0 ||
					room.Distance(centre(p)) < sameRoom && survey.InSight(room, centre(p))
			}
			x, y := math.Round(10*room.X)/10, math.Round(10*room.Y)/10
			name := msgs.Place{Floor: first.Floor, X: x, Y: y}.String()
			if i := slices.IndexFunc(rest, inRoom); i >= 0 {
				name = rest[i].String()
			}
			rest = slices.DeleteFunc(rest, inRoom)
			names = append(names, name)
		}

		if len(names) > maxListed {
			names = append(names[:maxListed-1], text.Count(len(names)-maxListed+1, "other point"))
		}
		if len(names) > 1 {
			warnings = append(warnings, "the rooms at "+text.List(names, "and")+" look alike. A robot that is"+
				" carried into one must drive out to tell which. Take care to give the right one as a start pose")
		}
	}
	return warnings
}
