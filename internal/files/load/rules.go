package load

import (
	"errors"
	"os"
	"slices"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// RulesSuffix marks a rule file that is read by itself.
const RulesSuffix = ".rules"

// rules reads a path, or a mapping with the path and how the rules are run.
func (r *reader) rules(v yamlfile.Value, s *site.Site) *apl.Program {
	name, strategy, resolution := v, apl.Strategies[0], apl.Resolutions[0]
	if !v.IsScalar() {
		name = v.Only("file", "strategy", "resolution").Key("file")
		strategy = choiceOr(v.Key("strategy"), "strategy", apl.Strategies)
		resolution = choiceOr(v.Key("resolution"), "conflict resolution", apl.Resolutions)
	}

	path := name.Locate("the path of a rule file")
	if v.Failed() {
		return nil
	}
	program, err := r.program(path)
	if err != nil {
		name.Failf("cannot open the rule file %s: %v; paths are relative to this file", path, err)
	}
	if v.Failed() {
		return nil
	}

	if problem := misnamed(program, s); problem != nil {
		r.report.Err = located(path, problem)
	}
	return program.Under(strategy, resolution)
}

func choiceOr[Word ~string](v yamlfile.Value, kind string, known []Word) Word {
	if !v.Given() {
		return known[0]
	}
	return choice(v, kind, known)
}

// program reads a rule file. The error is that of opening it; any other goes into the report.
func (r *reader) program(path string) (*apl.Program, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, yamlfile.Cause(err)
	}
	defer file.Close()

	r.sources = append(r.sources, path)
	program, warnings, err := apl.Parse(r.report.Text(path, file))
	if problem, is := errors.AsType[*apl.Problem](err); is && r.report.Err == nil {
		r.report.Err = located(path, problem)
	}
	for _, warning := range warnings {
		r.report.Warnings = append(r.report.Warnings, located(path, warning))
	}
	return program, nil
}

func located(path string, p *apl.Problem) *yamlfile.Problem {
	return &yamlfile.Problem{File: path, Line: p.Line, Column: p.Column, Message: p.Message}
}

// misnamed returns the first name in some rules that the site lacks, or nil.
func misnamed(p *apl.Program, s *site.Site) *apl.Problem {
	for _, a := range p.Actions {
		complaint := ""
		switch a.Step.Kind {
		case msgs.TaskGoto:
			complaint = lacking("place", a.Step.Place.Name, s.PlaceNames())
		case msgs.TaskDo:
			complaint = lacking("skill", a.Step.Skill, s.SkillNames())
		}
		if complaint != "" {
			return &apl.Problem{Position: a.Position, Message: complaint}
		}
	}
	for _, a := range p.Atoms {
		if complaint := unsensed(a, s); complaint != "" {
			return &apl.Problem{Position: a.Position, Message: complaint}
		}
	}
	return nil
}

func lacking(kind, name string, known []string) (complaint string) {
	if slices.Contains(known, name) {
		return ""
	}
	return text.Unknown(kind, name, known)
}

// unsensed says why a robot on a site cannot sense an atom, if that is one for the senses.
func unsensed(a apl.Atom, s *site.Site) (complaint string) {
	switch {
	case a.Name == apl.At:
		return lacking("place", a.Argument, s.PlaceNames())
	case a.Name == apl.Shut:
		return lacking("door", a.Argument, s.DoorNames())
	case a.Name == apl.Battery && s.Reserve == nil:
		return `the site has no battery; describe it under "maintain"`
	case a.Name == apl.Battery:
		return lacking("state of the battery", a.Argument, []string{apl.Low})
	default:
		return ""
	}
}

func readTurns(v yamlfile.Value, s *site.Site) {
	if !v.Given() {
		return
	}
	if s.Rules == nil {
		v.Failf(`turns are taken by the plans of rules; name a rule file under "rules", or remove this`)
		return
	}

	numbers := func(list yamlfile.Value) (choices []int) {
		for _, item := range list.List(maxEvents) {
			choices = append(choices, item.Whole(0, apl.MaxRules))
		}
		return choices
	}

	s.Rules.Turns = map[string]apl.Turns{}
	for _, entry := range v.Entries(maxMissions) {
		entry.Value.Only("first", "again")
		s.Rules.Turns[entry.Key.Name()] = apl.Turns{
			First: numbers(entry.Value.Key("first")), Again: numbers(entry.Value.Key("again")),
		}
	}
}

// readGoals reads those of a mission.
func readGoals(mission yamlfile.Value, s *site.Site) (goals []string) {
	for _, key := range []string{"task", "window"} {
		if mission.Has(key) {
			mission.Key(key).Failf(`a mission with a "goal" has no %q, since its rules give its steps; remove one`,
				key)
		}
	}

	for _, item := range oneOrMore(mission.Key("goal"), apl.MaxGoals) {
		goals = append(goals, item.Text("a literal, such as delivered or not dirty(hall)"))
		if _, err := s.Rules.Aims(goals[len(goals)-1:]); err != nil && s != elsewhere {
			item.Failf("%v", err)
		}
	}
	if len(goals) == 0 {
		mission.Key("goal").Failf("the goal is empty; give a literal that a rule is for, or a list of them")
	}
	return goals
}
