package siteedit

import (
	"fmt"
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/proof/floorplan"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

// Findings are the warnings about a draft that can be saved.
type Findings struct {
	Warnings []string `json:"warnings"`

	// Unreachable gives the reason, by name, for each place that the robot cannot reach from Start.
	Unreachable map[string]string `json:"unreachable"`
	Start       telemetry.Point   `json:"start"`
	From        string            `json:"from"` // Start, in words
}

// reachCache keeps what is slow to compute, for as long as the floor and the robot stay the same.
type reachCache struct {
	key      string
	building *floorplan.Building
	middle   []geom.Point // a spot in the main part of the floor; empty if the robot has room nowhere
}

// Check finds the places of a draft that a robot cannot reach, and any other warnings. It returns an
// error if the draft could not be saved.
func (e *Editor) Check(d *Draft, model *robot.Model) (*Findings, error) {
	saved, _, after, err := e.preview(d)
	if err != nil {
		return nil, err
	}

	s := after.Site
	r := &e.reach
	if key := fmt.Sprint(saved.Revision, model.Name, model.Body, s.Zones); key != r.key {
		*r = reachCache{key, floorplan.New(s, model), newSurvey(s).spots(model.Body, 1)}
	}

	f := &Findings{Warnings: []string{}, Unreachable: map[string]string{}}
	for _, warning := range after.File.Warnings {
		f.Warnings = append(f.Warnings, warning.Message)
	}

	if saved.Site.Reserve != nil && s.Reserve == nil {
		f.Warnings = append(f.Warnings, `with no dock, saving removes all of "battery" from the file:`+
			` its reserve, its times and any docking skills. To move the dock, mark another place as that`)
	}

	start := geom.Point{}
	switch {
	case after.File.Scenario != nil:
		start = after.File.Scenario.Robot.Start.Point
		f.From = "the robot's start"
	case len(r.middle) > 0:
		start = r.middle[0]
		f.From = "the main part of the floor"
	}
	f.Start = telemetry.PointOf(start)
	if f.From == "" {
		f.Warnings = append(f.Warnings, "a "+model.Name+" has room nowhere on this map")
	}

	for _, place := range s.Places {
		why := r.building.Unreachable(floorplan.Position{Point: start}, task.Goal(place), f.From)
		if why != "" {
			f.Unreachable[place.Name] = why
		}
	}
	return f, nil
}

// Doorways returns where a site may have doors, each from post to post.
func Doorways(s *site.Site) [][2]telemetry.Point {
	all := [][2]telemetry.Point{}
	for _, gap := range newSurvey(s).doorways() {
		all = append(all, [2]telemetry.Point{rounded(gap.From), rounded(gap.To)})
	}
	return all
}

// rounded rounds a point to the centimetre.
func rounded(p geom.Point) telemetry.Point {
	return telemetry.PointOf(geom.Point{X: math.Round(100*p.X) / 100, Y: math.Round(100*p.Y) / 100})
}
