package siteedit

import (
	"cmp"
	"fmt"
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

// Findings are what is amiss with a draft that can be saved.
type Findings struct {
	Warnings []string `json:"warnings"`

	// Unreachable says why, by the name of each place that the robot could not get to from Start.
	Unreachable map[string]string `json:"unreachable"`
	Start       telemetry.Point   `json:"start"`
	From        string            `json:"from"` // that point in words
}

// reach keeps what takes long to prepare, for as long as the floor and the robot stay the same.
type reach struct {
	key    string
	atlas  *navigator.Atlas
	middle []geom.Point
}

// Check says what a draft comes to for a robot. An error is why it could not be saved.
func (e *Editor) Check(d *Draft, model *robot.Model) (*Findings, error) {
	saved, _, after, err := e.try(d)
	if err != nil {
		return nil, err
	}

	s, r := after.Site, &e.reach
	if key := fmt.Sprint(saved.Revision, model.Name, model.Body, s.Zones); key != r.key {
		*r = reach{key, navigator.NewAtlas(s, model), NewSurvey(s).Spots(model.Body, 1)}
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
		start, f.From = after.File.Scenario.Robot.Start.Point, "the robot's start"
	case len(r.middle) > 0:
		start, f.From = r.middle[0], "the main part of the floor"
	}
	if f.Start = telemetry.PointOf(start); f.From == "" {
		f.Warnings = append(f.Warnings, "a "+model.Name+" has room nowhere on this map")
	}

	for _, place := range s.Places {
		if why := Unreachable(r.atlas, start, task.Goal(place), f.From); why != "" {
			f.Unreachable[place.Name] = why
		}
	}
	return f, nil
}

// Unreachable says why the map has no way to a place with every door open, if it has none.
func Unreachable(atlas *navigator.Atlas, start geom.Point, place msgs.Place, from string) string {
	if atlas.Reaches(start, place) {
		return ""
	}
	ways, _ := atlas.Ways(start, []msgs.Place{place})
	return cmp.Or(ways[0].RuledOut, "the map has no way from "+from+" to "+place.String())
}

// Doorways returns where a site may have doors, each from post to post.
func Doorways(s *site.Site) [][2]telemetry.Point {
	all := [][2]telemetry.Point{}
	for _, gap := range NewSurvey(s).Doorways() {
		all = append(all, [2]telemetry.Point{rounded(gap.From), rounded(gap.To)})
	}
	return all
}

// rounded is to the centimetre.
func rounded(p geom.Point) telemetry.Point {
	return telemetry.PointOf(geom.Point{X: math.Round(100*p.X) / 100, Y: math.Round(100*p.Y) / 100})
}
