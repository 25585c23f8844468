package load

import (
	"errors"
	"slices"
	"strconv"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
)

const (
	maxProperties = 64

	// By default an hour's work costs 0.6 of the worth of the least important mission, and breaking a
	// maintenance goal costs ten such missions.
	defaultMinuteCost, defaultBreachCost = 0.01, 10
)

// readAssumptions reads "assume". The events in closed shut the doors that the site marks as
// closed. If the world opens such a door before the robot gives up, it counts as closed only
// briefly.
func readAssumptions(
	v yamlfile.Value, s *scenario.Scenario, closed []scenario.DoorEvent,
) (a scenario.Assumptions) {
	v.Only("may_close", "may_close_briefly", "may_fail", "may_refuse", "may_drain", "chances", "costs")
	a.MayClose, a.LiftsMayStop = readDoorsAndLifts(v.Key("may_close"), s.Site)
	a.MayCloseBriefly, a.LiftsMayPause = readDoorsAndLifts(v.Key("may_close_briefly"), s.Site)
	for _, closing := range closed {
		opens := func(e scenario.DoorEvent) bool {
			return e.Door == closing.Door && !e.Shut && e.At < s.GiveUpAfter
		}
		if slices.ContainsFunc(s.World.Events, opens) {
			a.MayCloseBriefly = append(a.MayCloseBriefly, closing.Door)
		} else {
			a.Closed = append(a.Closed, closing.Door)
		}
	}

	a.MayFail = readFailures(v.Key("may_fail"), s)
	for _, place := range oneOrMore(v.Key("may_refuse"), maxNamed) {
		place.Name() // refuses a position
		a.MayRefuse = append(a.MayRefuse, readDestination(place, s.Site).Name)
	}
	drains := v.Key("may_drain")
	a.SteadyBattery = !drains.BoolOr(true)
	if drains.BoolOr(false) && s.Site.Reserve == nil {
		drains.Failf(`the robot has no battery to drain; describe it under "maintain" first`)
	}

	a.Chances = map[string]float64{}
	for _, entry := range v.Key("chances").Entries(maxNamed) {
		name := entry.Key.Name()
		door := slices.Index(s.Site.DoorNames(), name)
		a.Chances[name] = entry.Value.ShareOr(0)
		if !slices.Contains(a.MayClose, door) && !slices.Contains(a.LiftsMayStop, name) && a.MayFail[name] == 0 {
			entry.Key.Failf(`%s is under neither "may_close" nor "may_fail"; list it there too`, name)
		}
	}

	costs := v.Key("costs").Only("minute", "breach")
	a.MinuteCost = costs.Key("minute").NumberOr(defaultMinuteCost, 0, maxImportance)
	a.BreachCost = costs.Key("breach").NumberOr(defaultBreachCost, 0, maxImportance)
	return a
}

// readDoorsAndLifts reads a list of names. It returns the indices of the doors in it, and the names of the
// lifts.
func readDoorsAndLifts(v yamlfile.Value, s *site.Site) (doors []int, lifts []string) {
	for _, item := range oneOrMore(v, maxNamed) {
		switch name := item.Name(); {
		case s.Lift(name) != nil:
			lifts = append(lifts, name)
		case len(s.Lifts) > 0 && !slices.Contains(s.DoorNames(), name):
			item.Failf("%s", text.Unknown("door or lift", name, append(s.DoorNames(), s.LiftNames()...)))
		default:
			doors = append(doors, doorIndex(item, s))
		}
	}
	return doors, lifts
}

// readFailures reads "may_fail": a list of skills, or a mapping from each skill to its most
// failures in a row.
func readFailures(v yamlfile.Value, s *scenario.Scenario) map[string]int {
	failures := map[string]int{}
	if v.IsList() || v.IsScalar() {
		for _, skill := range oneOrMore(v, maxNamed) {
			checkSkill(skill, s.Site)
			failures[skill.Name()] = scenario.AnyNumber
		}
		return failures
	}

	for _, entry := range v.Entries(maxNamed) {
		checkSkill(entry.Key, s.Site)
		failures[entry.Key.Name()] = scenario.AnyNumber
		if entry.Value.Given() {
			failures[entry.Key.Name()] = entry.Value.Int(1, task.MaxRetries+1)
		}
	}
	return failures
}

func readProperties(list yamlfile.Value, s *scenario.Scenario) (properties []scenario.Property) {
	const maxSteps = 1_000_000
	kinds := []string{scenario.AfterEvery, scenario.AfterSome, scenario.Always, scenario.Eventually}

	for _, v := range list.List(maxProperties) {
		if v.IsScalar() {
			if v.Name() != scenario.Missions && v.Name() != scenario.Maintenance {
				v.Failf(`a property is "missions", "maintenance", or a condition under %s`, text.List(kinds, "or"))
			}
			properties = append(properties, scenario.Property{Kind: v.Name()})
			continue
		}

		kind, condition := v.Only(append([]string{"within"}, kinds...)...).OneOf(kinds...)
		p := scenario.Property{Kind: kind, Condition: readCondition(condition, s)}
		if v.Has("within") {
			within := v.Key("within")
			if _, err := strconv.Atoi(within.Text("a number of steps")); err != nil {
				within.Failf(`"within" counts steps, and not time; give a whole number`)
			}
			p.Within = within.Int(1, maxSteps)
			if kind != scenario.Eventually {
				within.Failf(`"within" goes with "eventually", as in {eventually: at(Lab), within: 12}`)
			}
		}
		properties = append(properties, p)
	}
	return properties
}

// readCondition parses a property's condition, and checks that the scenario has all that it names.
func readCondition(v yamlfile.Value, s *scenario.Scenario) apl.Condition {
	c, err := apl.ParseCondition(v.Text("a condition, such as not at(Lab)"))
	if problem, is := errors.AsType[*apl.Problem](err); is {
		v.Failf("at character %d of the condition: %s", problem.Column, problem.Message)
	}

	var missions, beliefs []string
	for _, m := range s.Missions {
		missions = append(missions, m.Name)
	}
	if rules := s.Site.Rules; rules != nil {
		for _, a := range rules.Atoms {
			beliefs = append(beliefs, a.Text)
		}
	}

	for _, a := range c.Atoms {
		complaint := ""
		switch {
		case slices.Contains(beliefs, a.Text) || a.Text == scenario.Stranded:
		case a.Name == apl.At || a.Name == apl.Shut || a.Name == apl.Battery:
			complaint = complainOfPercept(a, s.Site)
		case a.Name == scenario.Achieved || a.Name == scenario.Failed:
			complaint = complainIfUnknown("mission", a.Argument, missions)
		case a.Name == scenario.Goal:
			if _, err := s.Site.Rules.GoalSet([]string{a.Inner()}); err != nil {
				complaint = err.Error()
			}
		default:
			complaint = text.Unknown("belief", a.Text, append(beliefs, "at(PLACE)", "shut(DOOR)", "battery(low)",
				"achieved(MISSION)", "failed(MISSION)", "goal(LITERAL)", scenario.Stranded))
		}
		if complaint != "" {
			v.Failf("%s", complaint)
		}
	}
	return c
}
