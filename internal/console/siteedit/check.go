package siteedit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/proof/floorplan"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

// Findings say what is wrong with a site after some changes.
type Findings struct {
	// Faults keep the changes from being saved. If there are any, nothing else is looked for.
	Faults   Faults   `json:"faults,omitempty"`
	Warnings []string `json:"warnings,omitempty"`

	// Unreachable gives the reason, by name, for each place that the robot cannot reach from Start.
	Unreachable map[string]string `json:"unreachable,omitempty"`
	Start       telemetry.Point   `json:"start"`
	Floor       string            `json:"floor"` // the floor of Start
	From        string            `json:"from"`  // Start, in words
}

// Check finds what keeps changes from being saved, or else the places that a robot could not reach, and any
// other warnings.
func (e *Editor) Check(changes []Change, model *robot.Model) (*Findings, error) {
	p, err := e.preview(changes)
	if faults, are := errors.AsType[Faults](err); are {
		return &Findings{Faults: faults}, nil
	} else if err != nil {
		return nil, err
	}

	s, f := p.site, &Findings{Unreachable: map[string]string{}}
	if key := fmt.Sprint(model.Name, model.Body, p.ground()); key != e.reach.key {
		e.reach = newReach(key, s, model)
	}
	for _, warning := range p.file.Warnings {
		if m := p.markAt(warning); m != nil {
			f.Warnings = append(f.Warnings, m.String()+": "+warning.Message)
		} else {
			f.Warnings = append(f.Warnings, warning.Message)
		}
	}

	start := floorplan.Position{Floor: s.On("").Floor}
	if scenario := p.file.Scenario; scenario != nil {
		start.Floor, start.Point = s.On(scenario.Robot.Floor).Floor, scenario.Robot.Start.Point
		f.From = "the robot's start"
	} else if middle := e.reach.middle(); len(middle) > 0 {
		start.Point, f.From = middle[0], "the main part of the floor"
	} else {
		f.Warnings = append(f.Warnings, "a "+model.Name+" has room nowhere on this map")
	}
	f.Start, f.Floor = telemetry.PointOf(start.Point), start.Floor

	for _, lift := range s.Lifts {
		for _, stop := range lift.Stops {
			if !e.reach.building.Fits(&stop) {
				f.Warnings = append(f.Warnings,
					fmt.Sprintf("lift %s on %s: a %s does not fit in the cabin", lift.Name, stop.Floor, model.Name))
			}
		}
	}
	for _, place := range s.Places {
		if why := e.reach.building.Unreachable(start, task.Goal(place), f.From); why != "" {
			f.Unreachable[place.Name] = why
		}
	}
	return f, nil
}

// ground describes all the marks that decide where a robot can drive.
func (p *preview) ground() (all []any) {
	for _, m := range p.marks {
		if slices.Contains([]string{floors, zones, stops}, m.Kind) {
			all = append(all, m.identity(), m.Floor, m.Points, m.Values)
		}
	}
	return all
}
