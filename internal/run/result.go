package run

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/meta"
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
	Bumps      int         `json:"bumps,omitempty"` // by people, into a robot that was not moving towards them
	Breaches   []string    `json:"breaches"`        // of maintenance goals
	Distance   float64     `json:"distance"`
	Missions   []Mission   `json:"missions"`
	Intentions []Intention `json:"intentions"`
	Decisions  []Decision  `json:"decisions"`

	Control  meta.Tally `json:"control"`
	Messages int        `json:"messages,omitempty"` // between the deliberators of a team
}

// Mission is the judged result of one mission.
type Mission struct {
	Name     string  `json:"name"`
	Status   string  `json:"status"`
	Finished float64 `json:"finished"`
	Reason   string  `json:"reason"`

	// The deliberator's first firm answer: when it expected to finish, or why that did not fit.
	Expected float64 `json:"expected,omitempty"`
	Misfit   string  `json:"misfit,omitempty"`

	Quality float64 `json:"quality,omitempty"`
	Cost    float64 `json:"cost,omitempty"`
	Rounds  uint32  `json:"rounds,omitempty"`
	Missed  uint32  `json:"missed,omitempty"`
	Earlier bool    `json:"earlier,omitempty"` // it ended in an earlier run

	// In a team: the robot that ended it, and any work that was done twice.
	Robot     string `json:"robot,omitempty"`
	Duplicate string `json:"duplicate,omitempty"`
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

// seconds gives a time that prints without a long tail of digits.
func seconds(t time.Duration) float64 { return float64(t.Milliseconds()) / 1000 }

func newResult(s *scenario.Scenario, seed uint64) *Result {
	r := &Result{Seed: seed, Breaches: []string{},
		Missions: []Mission{}, Intentions: []Intention{}, Decisions: []Decision{}}
	for _, mission := range s.Missions {
		r.Missions = append(r.Missions, Mission{Name: mission.Name})
	}
	return r
}

// Achieved counts the missions that were achieved.
func (r *Result) Achieved() (count int) {
	for _, mission := range r.Missions {
		if mission.Status == msgs.MissionAchieved {
			count++
		}
	}
	return count
}

// Utility returns the worth that a scenario's missions have earned, less what their calls have used up.
func (r *Result) Utility(s *scenario.Scenario) (utility float64) {
	for i, given := range s.Missions {
		utility += r.Missions[i].Utility(given)
	}
	return utility
}

// Utility is the same for one mission, as it was given.
func (m Mission) Utility(given scenario.Mission) float64 {
	worth := given.Importance + 1
	for _, change := range scenario.Changes([]scenario.Mission{given}) {
		if change.SetImportance && change.At.Seconds() <= m.Finished {
			worth = change.Importance + 1
		}
	}

	switch {
	case given.Every > 0:
		return worth*cmp.Or(m.Quality, 1)*float64(m.Rounds-m.Missed) - m.Cost
	case m.Status == msgs.MissionAchieved:
		return worth*m.Quality - m.Cost
	default:
		return -m.Cost
	}
}

// Succeeded reports whether every mission was achieved, with no collision or breach.
func (r *Result) Succeeded() bool {
	return r.Collisions == 0 && len(r.Breaches) == 0 && r.Achieved() == len(r.Missions)
}

// witness fills in a result from the messages that go by.
type witness struct {
	result *Result
	robot  string // if there is no team
	robots map[string]*witnessed
	driven float64
}

type witnessed struct {
	intentionID uint64
	at          geom.Point
	placed      bool
}

func (w *witness) of(message local.Message) *witnessed {
	if w.robots[message.Space] == nil {
		w.robots[message.Space] = &witnessed{}
	}
	return w.robots[message.Space]
}

func whose(space string) string {
	if space == "" {
		return ""
	}
	return " (" + space + ")"
}

func (w *witness) see(message local.Message) {
	r, now, robot := w.result, seconds(message.Time), cmp.Or(message.Space, w.robot)

	switch body := message.Body.(type) {
	case msgs.Intention:
		if body.ID != w.of(message).intentionID && !body.Stay {
			r.Intentions = append(r.Intentions, Intention{now, robot, body.Goal.String(), body.Reason})
		}
		w.of(message).intentionID = body.ID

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
			r.Breaches = append(r.Breaches, fmt.Sprintf("at %.0f s %s", now, body.Text)+whose(message.Space))
		}

	case sim.Truth:
		at, last := geom.NewPose(body.Pose.Planar()).Point, w.of(message)
		if last.placed {
			w.driven += at.Distance(last.at)
		}
		last.at, last.placed, r.Distance = at, true, math.Round(100*w.driven)/100
	}
}
