package conformance

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// robot is one robot's part of a run. Its navigator reports degrees of truth and has no beliefs, so
// beliefs are ascribed to it. They are literals alone, which the paper shows to be safe.
type robot struct {
	*scenario.Scenario
	missions map[string]*mission // the pending missions, by id

	intention msgs.Intention
	goal      msgs.Place // the goal of the last intention that had a goal
	arrived   bool       // the robot has arrived at that goal
	moved     bool       // the robot has set off from its start
	pose      geom.Point
	floor     string

	at         *msgs.Place  // the place where satisfaction reached 1, until the robot sets off again
	blocked    bool         // adequacy is 0 for the intention
	ruledOut   []msgs.Place // the places to which the map has no way
	shut       []string     // the doors that the navigator reports shut
	liftFailed bool         // the navigator has reported a lift that leaves no way
	low        bool         // the battery is low

	asked map[uint64][]msgs.Leg // the legs of each open request for estimates, by exchange

	standsAside bool // the last decision was to park, or to go to a refuge

	dropped  string            // the last mission that meta-level control dropped
	call     string            // the skill that was called last
	answered *msgs.SkillResult // the result of the last call; nil until it comes, and once a step has used it
}

func newRobot(view *scenario.Scenario) *robot {
	return &robot{Scenario: view, missions: map[string]*mission{}, asked: map[uint64][]msgs.Leg{}}
}

func (r *robot) onIntention(i *msgs.Intention) {
	if i.ID != r.intention.ID && !i.Stay {
		r.goal, r.at, r.arrived, r.blocked, r.moved = i.Goal, nil, false, false, true
	}
	r.intention = *i
}

func (r *robot) onStatus(status *msgs.NavigatorStatus) {
	r.shut = status.ShutDoors
	r.pose, r.floor = geom.NewPose(status.Pose.Planar()).Point, status.Floor
	if status.IntentionID != r.intention.ID || r.intention.Stay {
		return
	}
	r.blocked = status.Adequacy == 0
	r.liftFailed = r.liftFailed || r.blocked && status.Cause == msgs.CauseLift
	if status.Satisfaction >= 1 && !r.arrived {
		r.at = new(r.goal)
		r.arrived = true
	}
}

func (r *robot) onEstimates(exchange uint64, response *msgs.EstimateResponse) {
	for i, leg := range r.asked[exchange] {
		if i < len(response.Estimates) && response.Estimates[i].RuledOut != "" &&
			!slices.Contains(r.ruledOut, leg.End) {
			r.ruledOut = append(r.ruledOut, leg.End)
		}
	}
	delete(r.asked, exchange)
}

func (r *robot) onBattery(state *msgs.BatteryState) {
	r.low = r.Site.Reserve != nil && r.Site.Reserve.Low(float64(state.Percentage))
}

func (r *robot) onSkillGoal(name string) {
	r.call, r.answered = name, nil
	if skill, _ := r.Site.Skill(name); skill.Drives && !r.docks(name) {
		r.at, r.moved = nil, true
	}
}

func (r *robot) docks(skill string) bool {
	return r.Site.Reserve != nil && (skill == r.Site.Reserve.Docking || skill == r.Site.Reserve.Undocking)
}

func (r *robot) isAt(place msgs.Place) bool { return r.at != nil && *r.at == place }

// location names the place that the robot is at, if it has a name.
func (r *robot) location() string {
	if r.at != nil {
		return r.at.Name
	}
	if here, is := r.Site.PlaceAt(r.floor, r.pose); is && !r.moved {
		return here.Name
	}
	return ""
}

// believes reports whether an atom about the robot's surroundings is ascribed to it.
func (r *robot) believes(a apl.Atom) bool {
	return a.Name == apl.At && a.Argument == r.location() || a.Name == apl.Battery && r.low ||
		a.Name == apl.Shut && slices.Contains(r.shut, a.Argument)
}

// literals lists what is ascribed to the navigator.
func (r *robot) literals() (literals []string) {
	if r.at != nil {
		literals = append(literals, "at("+r.at.String()+")")
	} else if r.moved {
		literals = append(literals, "not at("+r.goal.String()+")")
	}
	if r.blocked {
		literals = append(literals, "blocked")
	} else {
		literals = append(literals, "not blocked")
	}
	for _, door := range r.shut {
		literals = append(literals, "shut("+door+")")
	}
	return literals
}
