package run

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// Unfinished is the status of a mission that the run's limit cut short.
const Unfinished = "unfinished"

// Result is how a run went. Times are in seconds from its start.
type Result struct {
	Time       float64     `json:"time"`
	Seed       uint64      `json:"seed"`
	Collisions int         `json:"collisions"`
	Bumps      int         `json:"bumps,omitempty"` // contacts that a person caused, and not the robot
	Breaches   []string    `json:"breaches"`        // the broken maintenance goals
	Distance   float64     `json:"distance"`        // m driven, by all robots
	Missions   []Mission   `json:"missions"`
	Intentions []Intention `json:"intentions"`
	Decisions  []Decision  `json:"decisions"`

	// Omitted counts the missions that an endless run no longer lists, of which OmittedAchieved were achieved.
	Omitted         int `json:"omitted,omitempty"`
	OmittedAchieved int `json:"omitted_achieved,omitempty"`

	Loads []Load `json:"loads,omitempty"` // what is on the books at the end

	Control  meta.Tally `json:"control"`
	Messages int        `json:"messages,omitempty"` // how many the deliberators of a team sent each other
}

// Mission is the judged result of one mission.
type Mission struct {
	Name     string  `json:"name"`
	Status   string  `json:"status"`
	Finished float64 `json:"finished"`
	Reason   string  `json:"reason"`

	// Expected and Misfit hold the deliberator's first firm answer: when it expected the mission to
	// finish, or why the mission did not fit.
	Expected float64 `json:"expected,omitempty"`
	Misfit   string  `json:"misfit,omitempty"`

	Quality float64 `json:"quality,omitempty"`
	Cost    float64 `json:"cost,omitempty"`
	Rounds  uint32  `json:"rounds,omitempty"`
	Missed  uint32  `json:"missed,omitempty"`
	Earlier bool    `json:"earlier,omitempty"` // the mission ended in an earlier run

	Changed bool `json:"changed,omitempty"` // the scenario has changed the mission that the journal held

	LeftOut string `json:"left_out,omitempty"` // the optional tasks that were left out, and why

	Aboard  string                 `json:"aboard,omitempty"`  // the robot that still has its load
	Answers []missionclient.Answer `json:"answers,omitempty"` // the latest answers to its prompts

	// In a team, Robot names the robot that ended the mission, and Duplicate any work that was done twice.
	Robot     string `json:"robot,omitempty"`
	Duplicate string `json:"duplicate,omitempty"`
}

// Load is a load that is aboard a robot.
type Load = missionclient.Load

func (r *Result) noteLoads(loads []msgs.Load) {
	for _, load := range loads {
		if !slices.ContainsFunc(r.Loads, func(l Load) bool { return l.ID == load.ID && l.Robot == load.Robot }) {
			r.Loads = append(r.Loads, missionclient.LoadOf(load))
		}
	}
}

// Intention is a (goto X) as it was first sent.
type Intention struct {
	Time   float64 `json:"t"`
	Robot  string  `json:"robot"`
	Goal   string  `json:"goal"`
	Reason string  `json:"reason"`
}

// Decision is a point of deliberation, whether or not it changed anything.
type Decision struct {
	Time    float64 `json:"t"`
	Robot   string  `json:"robot"`
	Outcome string  `json:"outcome"`
	Mission string  `json:"mission"`
	Step    string  `json:"step"`
	Trigger string  `json:"trigger"`
	Reason  string  `json:"reason"`
}

// seconds converts a time to whole milliseconds, so that it prints without a long tail of digits.
func seconds(t time.Duration) float64 { return float64(t.Milliseconds()) / 1000 }

func newResult(s *scenario.Scenario, seed uint64) *Result {
	r := &Result{Seed: seed, Breaches: []string{},
		Missions: []Mission{}, Intentions: []Intention{}, Decisions: []Decision{}}
	for _, mission := range s.Missions {
		r.Missions = append(r.Missions, Mission{Name: mission.Name})
	}
	return r
}

// omit counts a mission whose place in the list is about to be used again.
func (r *Result) omit(index int) {
	r.Omitted++
	if r.Missions[index].Status == msgs.MissionAchieved {
		r.OmittedAchieved++
	}
}

// Total counts the missions.
func (r *Result) Total() int { return len(r.Missions) + r.Omitted }

// Achieved counts the missions that were achieved.
func (r *Result) Achieved() int {
	count := r.OmittedAchieved
	for _, mission := range r.Missions {
		if mission.Status == msgs.MissionAchieved {
			count++
		}
	}
	return count
}

// Utility returns the worth that a scenario's missions have earned, less the cost of their skill calls.
func (r *Result) Utility(s *scenario.Scenario) (utility float64) {
	for i, given := range s.Missions {
		utility += r.Missions[i].Utility(given)
	}
	return utility
}

// Utility returns the worth that one mission has earned, less the cost of its skill calls.
func (m Mission) Utility(given scenario.Mission) float64 {
	worth := given.Importance + 1
	for _, change := range scenario.Changes([]scenario.Mission{given}) {
		if change.SetImportance && change.At.Seconds() <= m.Finished {
			worth = change.Importance + 1
		}
	}

	switch {
	case given.Repeats():
		return worth*cmp.Or(m.Quality, 1)*float64(m.Rounds-m.Missed) - m.Cost
	case m.Status == msgs.MissionAchieved:
		return worth*m.Quality - m.Cost
	default:
		return -m.Cost
	}
}

// Succeeded reports whether every mission was achieved, with no collision or breach.
func (r *Result) Succeeded() bool {
	return r.Collisions == 0 && len(r.Breaches) == 0 && r.Achieved() == r.Total()
}

// collector fills in a result from the messages on the bus.
type collector struct {
	result *Result
	robot  string                 // the robot's name, if there is no team
	robots map[string]*robotState // by namespace
	driven float64                // m, unrounded
}

// robotState is what a collector remembers of one robot.
type robotState struct {
	intentionID uint64
	at          geom.Point
	level       int
	placed      bool // a pose has been seen
}

func (c *collector) stateOf(message local.Message) *robotState {
	if c.robots[message.Space] == nil {
		c.robots[message.Space] = &robotState{}
	}
	return c.robots[message.Space]
}

func robotSuffix(space string) string {
	if space == "" {
		return ""
	}
	return " (" + space + ")"
}

func (c *collector) see(message local.Message) {
	r := c.result
	now := seconds(message.Time)
	robot := cmp.Or(message.Space, c.robot)

	switch body := message.Body.(type) {
	case msgs.Intention:
		if body.ID != c.stateOf(message).intentionID && !body.Stay {
			r.Intentions = append(r.Intentions, Intention{now, robot, body.Goal.String(), body.Reason})
		}
		c.stateOf(message).intentionID = body.ID

	case msgs.Decision:
		r.Decisions = append(r.Decisions,
			Decision{now, robot, body.Outcome, body.Mission, body.Step, body.Trigger, body.Reason})

	case msgs.WorldEvent:
		if body.Collision {
			r.Collisions++
		}
		if body.Bump {
			r.Bumps++
		}
		if body.Breach {
			r.Breaches = append(r.Breaches, fmt.Sprintf("at %.0f s %s", now, body.Text)+robotSuffix(message.Space))
		}

	case sim.Truth:
		at := geom.NewPose(body.Pose.Planar()).Point
		last := c.stateOf(message)
		if last.placed && last.level == body.Level() {
			c.driven += at.Distance(last.at)
		}
		last.at, last.level, last.placed = at, body.Level(), true
		r.Distance = math.Round(100*c.driven) / 100
	}
}
