package load

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/scenario"
)

var scenarioKeys = []string{
	"site", "robots", "missions", "skills", "maintain", "world", "assume", "limit", "give_up_after", "control",
	"rules", "follow", "properties", "jobs", "starts",
}

func (r *reader) scenario(top yamlfile.Value) *scenario.Scenario {
	refuseMisplaced(top, scenarioHints).Only(scenarioKeys...)
	if !top.Key("site").Given() {
		top.Failf(`"site" is missing; give it a map or bounds, or the path of a site file`)
	}

	s := &scenario.Scenario{}
	s.Site, s.World.Events = r.site(top.Key("site"), top)
	closed := slices.Clone(s.World.Events)
	if s.Site.AwaitsMap {
		top.Key("site").Failf("a simulated world cannot take its map from a topic; name a map file")
	}
	readStart(top.Key("starts"), s)
	r.world(top.Key("world"), s)
	r.robots(top.Key("robots"), s)
	readTeamFaults(top.Key("world"), s)
	s.Control = r.control(top.Key("control"))
	readCarries(top.Key("world").Key("events"), s)
	readSpins(top.Key("world").Key("events"), s)
	s.Limit = positiveDuration(top.Key("limit"), 0)
	s.Missions = readMissions(top.Key("missions"), s)

	readOperations(top.Key("world").Key("events"), s)
	warnOfDefaultStart(top, s)
	checkStaffAnswers(top.Key("world").Key("prompts"), s)
	s.GiveUpAfter = positiveDuration(top.Key("give_up_after"), task.DefaultGiveUpAfter)
	s.Assume = readAssumptions(top.Key("assume"), s, closed)
	s.Properties = readProperties(top.Key("properties"), s)
	if s.Site.Policy != nil && len(s.Mates) > 0 {
		top.Key("follow").Failf("a policy is for one robot; remove it, or the others")
	}

	s.Limit = cmp.Or(s.Limit, s.DefaultLimit())
	return s
}

// warnOfDefaultStart warns of a scenario that goes by the time of day, and does not say when it starts.
func warnOfDefaultStart(top yamlfile.Value, s *scenario.Scenario) {
	dated := func(m scenario.Mission) bool { return m.ReleaseAt+m.DueAt+m.Calendar != "" }
	if model := s.Robot.Model; !top.Has("starts") && model != nil && model.Driver == nil &&
		(slices.ContainsFunc(s.Missions, dated) || len(s.Site.AllHours()) > 0) {
		top.Warnf(`a simulated run starts at midnight on a Monday; to change that, add "starts: 08:00"`)
	}
}

// positiveDuration reads a duration that must be above 0 if it is given.
func positiveDuration(v yamlfile.Value, otherwise time.Duration) time.Duration {
	span := v.DurationOr(otherwise)
	if v.Given() && span == 0 {
		v.Failf("this leaves no time at all; give more than 0s, or remove the key")
	}
	return span
}

// checkFreePose refuses a pose at which the robot's body is not on the true building's free floor. The
// verb says how the robot comes there, for the message. It returns the function that refuses, for further
// checks.
func checkFreePose(
	v yamlfile.Value, verb string, at geom.Pose, s *scenario.Scenario,
) (refuse func(where string)) {
	refuse = func(where string) {
		v.Failf("the robot %s %s at (%g, %g); move that so that its body,"+
			" which reaches %.2f m, is on free floor", verb, where, at.X, at.Y, s.Robot.Model.Body.Reach())
	}

	checkWithin(v, at.Point, s.Site)
	if v.Failed() {
		return refuse
	}
	if where := obstruction(s.Building(), s.Robot.Model.Body, at); where != "" {
		if s.World.Building != nil {
			where += " of the world"
		}
		refuse(where)
	}
	if name, forbidden := s.Site.Forbids(at.Point); forbidden && !v.Failed() {
		refuse("in the forbidden " + name)
	}
	return refuse
}

// obstruction says what keeps a body from a pose in a building, as in "in a wall", or "" if nothing does.
func obstruction(building *site.Site, body robot.Body, at geom.Pose) string {
	switch walls := building.Solids(); {
	case walls.Touches(body, at):
		return "in a wall"
	case building.Map != nil && building.Map.StateAt(at.Point) == grid.Unknown:
		return "in the map's unknown space"
	default:
		return ""
	}
}

func checkStart(v yamlfile.Value, s *scenario.Scenario) {
	body, start := s.Robot.Model.Body, s.Robot.Start
	refuse := checkFreePose(v, "starts", start, s)
	if v.Failed() {
		return
	}

	if where := obstruction(s.Site, body, start); where != "" {
		refuse(where + " of the site")
	}
	for _, obstacle := range s.World.Obstacles {
		if obstacle.Appears == 0 && obstacle.Overlaps(body, start) {
			refuse("in an obstacle")
		}
	}
	for _, event := range s.World.Events {
		door := s.Site.Doors[event.Door]
		if event.At == 0 && event.Shut && body.Touches(start, door.Segment) {
			refuse("in the shut door " + door.Name)
		}
	}
}
