package rmf

import (
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/text"
)

// omission is a kind of thing that a site has no place for, with what the user can do instead.
type omission struct{ noun, advice string }

var (
	omittedLanes    = omission{"lane", "robots find their own routes"}
	omittedOneWay   = omission{"one-way rule", `to keep one, draw a zone with "one_way" over its lane`}
	omittedSpeeds   = omission{"speed limit", `to keep one, draw a zone with "speed" over its lane`}
	omittedMutexes  = omission{"lane lock", "robots make way for each other as they meet"}
	omittedModels   = omission{"model", "furniture has no shape in the file, so robots must sense it"}
	omittedDrawings = omission{"drawing", "only the walls that were traced over a drawing are known"}
	omittedLayers   = omission{"layer", `a robot's own map can be a floor's "map", if it is in the same frame`}
	omittedHolding  = omission{"holding point mark", "robots choose where to wait"}
	omittedStations = omission{"dispenser or ingestor mark", "load and unload with a skill or a prompt"}
	omittedCleaning = omission{"cleaning zone mark", "the places remain"}
	omittedDocking  = omission{"docking manoeuvre", `dock with a skill, under "maintain"`}
	omittedRobots   = omission{"simulated robot", `list robots under a scenario's "robots"`}
	omittedPeople   = omission{"human lane", "a site says nothing of where people walk"}

	allOmissions = []omission{
		omittedLanes, omittedOneWay, omittedSpeeds, omittedMutexes, omittedModels, omittedDrawings, omittedLayers,
		omittedHolding, omittedStations, omittedCleaning, omittedDocking, omittedRobots, omittedPeople,
	}
)

// omissions counts the things of each kind that are left out.
type omissions map[omission]int

func (o omissions) addLevel(v yamlfile.Value) {
	count := func(kind omission, present bool) {
		if present {
			o[kind]++
		}
	}
	named := func(parameters yamlfile.Value, key string) bool {
		return optionalName(parameter(parameters, key)) != ""
	}

	for _, item := range v.Key("lanes").List(maxEdges) {
		p := fields(item, "from", "to", "parameters")[2]
		o[omittedLanes]++
		count(omittedOneWay, !parameter(p, "bidirectional").BoolOr(false))
		count(omittedSpeeds, parameter(p, "speed_limit").NumberOr(0, -maxCoordinate, maxCoordinate) > 0)
		count(omittedMutexes, named(p, "mutex"))
	}
	for _, item := range v.Key("vertices").List(maxVertices) {
		p := fields(item, "x", "y", "z", "name", "parameters")[4]
		count(omittedHolding, parameter(p, "is_holding_point").BoolOr(false))
		count(omittedCleaning, parameter(p, "is_cleaning_zone").BoolOr(false))
		count(omittedStations, named(p, "pickup_dispenser") || named(p, "dropoff_ingestor"))
		count(omittedDocking, named(p, "dock_name"))
		count(omittedRobots, named(p, "spawn_robot_type"))
	}
	count(omittedDrawings, v.Key("drawing").Given())
	o[omittedModels] += len(v.Key("models").List(maxVertices))
	o[omittedPeople] += len(v.Key("human_lanes").List(maxEdges))
	if layers := v.Key("layers"); !layers.IsList() {
		o[omittedLayers] += len(layers.Entries(maxVertices))
	}
}

func (o omissions) tell(top yamlfile.Value, said *remarks) {
	for _, kind := range allOmissions {
		if o[kind] > 0 {
			said.leavef("%s: %s", text.Count(o[kind], kind.noun), kind.advice)
		}
	}
	if enable := top.Key("crowd_sim").Key("enable"); enable.IsScalar() {
		if on, _ := text.ParseFlag(enable.Text("0 or 1")); on || enable.Text("0 or 1") == "1" {
			said.leavef(`the simulated crowd: list people under a scenario's "world"`)
		}
	}
}
