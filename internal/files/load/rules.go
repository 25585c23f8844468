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

// RulesSuffix is the extension by which Read knows a rule file.
const RulesSuffix = ".rules"

// rules reads "rules": the path of a rule file, or a mapping with the path and how the rules are run.
func (r *reader) rules(v yamlfile.Value, s *site.Site) *apl.Program {
	name, strategy, resolution := v, apl.Strategies[0], apl.Resolutions[0]
	if !v.IsScalar() {
		name = v.Only("file", "strategy", "resolution").Key("file")
		strategy = readChoiceOrFirst(v.Key("strategy"), "strategy", apl.Strategies)
		resolution = readChoiceOrFirst(v.Key("resolution"), "conflict resolution", apl.Resolutions)
	}

	path := name.ResolvePath("the path of a rule file")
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

	if problem := firstUnknownName(program, s); problem != nil {
		r.report.Err = problemIn(path, problem)
	}
	return program.Under(strategy, resolution)
}

// readChoiceOrFirst is like readChoice, with the first known word as the default.
func readChoiceOrFirst[Word ~string](v yamlfile.Value, kind string, known []Word) Word {
	if !v.Given() {
		return known[0]
	}
	return readChoice(v, kind, known)
}

// program reads a rule file. It returns an error only if it cannot open the file. Any other problem
// goes into the report.
func (r *reader) program(path string) (*apl.Program, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, yamlfile.Cause(err)
	}
	defer file.Close()

	r.sources = append(r.sources, path)
	program, warnings, err := apl.Parse(r.report.Text(path, file))
	if problem, is := errors.AsType[*apl.Problem](err); is && r.report.Err == nil {
		r.report.Err = problemIn(path, problem)
	}
	for _, warning := range warnings {
		r.report.Warnings = append(r.report.Warnings, problemIn(path, warning))
	}
	return program, nil
}

func problemIn(path string, p *apl.Problem) *yamlfile.Problem {
	return &yamlfile.Problem{File: path, Line: p.Line, Column: p.Column, Message: p.Message}
}

// firstUnknownName returns a problem at the first name in the rules that the site lacks, or nil.
func firstUnknownName(p *apl.Program, s *site.Site) *apl.Problem {
	for _, a := range p.Actions {
		complaint := ""
		switch a.Step.Kind {
		case msgs.TaskGoto:
			complaint = complainIfUnknown("place", a.Step.Place.Name, s.PlaceNames())
		case msgs.TaskDo:
			complaint = complainIfUnknown("skill", a.Step.Skill, s.SkillNames())
		}
		if complaint != "" {
			return &apl.Problem{Position: a.Position, Message: complaint}
		}
	}
	for _, a := range p.Atoms {
		if complaint := complainOfPercept(a, s); complaint != "" {
			return &apl.Problem{Position: a.Position, Message: complaint}
		}
	}
	return nil
}

// complainIfUnknown returns a complaint about a name that is not among the known ones, or else "".
func complainIfUnknown(kind, name string, known []string) (complaint string) {
	if slices.Contains(known, name) {
		return ""
	}
	return text.Unknown(kind, name, known)
}

// complainOfPercept says why a robot on a site cannot sense an atom. It returns "" if the robot
// can, or if the atom is not a percept.
func complainOfPercept(a apl.Atom, s *site.Site) (complaint string) {
	switch {
	case a.Name == apl.At:
		return complainIfUnknown("place", a.Argument, s.PlaceNames())
	case a.Name == apl.Shut:
		return complainIfUnknown("door", a.Argument, s.DoorNames())
	case a.Name == apl.Battery && s.Reserve == nil:
		return `the site has no battery; describe it under "maintain"`
	case a.Name == apl.Battery:
		return complainIfUnknown("state of the battery", a.Argument, []string{apl.Low})
	default:
		return ""
	}
}

// readTurns reads, by mission, the script of choices by which an interleaved agent plays a counterexample.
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
			choices = append(choices, item.Int(0, apl.MaxRules))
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

// readGoals reads the literals under a mission's "goal".
func readGoals(mission yamlfile.Value, s *site.Site) (goals []string) {
	for _, key := range []string{"task", "job", "window"} {
		if mission.Has(key) {
			mission.Key(key).Failf(`a mission with a "goal" has no %q, since its rules give its steps; remove one`,
				key)
		}
	}

	for _, item := range oneOrMore(mission.Key("goal"), apl.MaxGoals) {
		goals = append(goals, item.Text("a literal, such as delivered or not dirty(hall)"))
		if _, err := s.Rules.GoalSet(goals[len(goals)-1:]); err != nil && s != remoteSite {
			item.Failf("%v", err)
		}
	}
	if len(goals) == 0 {
		mission.Key("goal").Failf("the goal is empty; give a literal that a rule is for, or a list of them")
	}
	return goals
}
