// Package report publishes what the deliberator believes, desires, intends and decides, and puts its
// reasons into words. It reads the other parts through views that cannot change them, so nothing here
// alters what the robot does.
package report

import (
	"fmt"
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/agenda"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// showPeriod is how often beliefs, agenda and feedback are published, besides at each change of mind.
const showPeriod = time.Second

// Missions is what a Reporter needs of the store of missions.
type Missions interface {
	All() []*missions.Mission
	Pending() int
	Tell(*missions.Mission, msgs.MissionFeedback)
}

// Executive is what a Reporter reads of the executive.
type Executive interface {
	Beyond() (metres, seconds float64)
	Intention() *executive.Intention
	Tracking() bool
	Resting() string
	Prompt() msgs.Prompt
}

// Topics holds the functions that publish.
type Topics struct {
	Decision   func(msgs.Decision)
	Move       func(msgs.Move)
	Beliefs    func(msgs.Beliefs)
	Agenda     func(msgs.Agenda)
	Timetable  func(msgs.Timetable)
	Blackboard func(msgs.Blackboard)
	Prompt     func(msgs.Prompt)
	Loads      func(msgs.Loads)
}

// Reporter implements missions.Reporter, and publishes the views.
type Reporter struct {
	Robot  string // this robot's name
	Log    *zap.Logger
	Topics Topics

	Beliefs   *beliefs.Beliefs
	Missions  Missions
	Executive Executive
	Timetable agenda.View
	Books     interface {
		All() (aboard, cleared []msgs.Load)
	}
	Events interface{ Empty() bool }
	Meta   interface{ Debt() time.Duration }
	Source interface {
		Undecided(*missions.Mission) (clause string, stuck bool)
	}

	// Fault says what keeps missions from being worked on, if anything does.
	Fault func() string

	// Refuge names the refuge that the robot has reached in an evacuation, if it has.
	Refuge func() string

	// ShowTeam publishes the state of any team.
	ShowTeam func(msgs.Header)

	showAt          time.Duration // when beliefs and agenda are next published
	prompt          msgs.Prompt   // as last published
	loads           *msgs.Loads   // as last published; nil before the first
	suspended       bool          // the robot was suspended when the timetable was last published
	blackboardStale bool          // a mission has changed since the blackboard was last published
}

// Changed implements missions.Reporter.
func (r *Reporter) Changed() { r.showAt = 0 }

// Decide implements missions.Reporter.
func (r *Reporter) Decide(decision msgs.Decision, s missions.Step) {
	decision.Header, decision.Mission, decision.Step = r.Beliefs.Header(), s.Mission.Name, s.String()
	r.Log.Info(decision.Outcome, zap.String("step", decision.Step), zap.String("reason", decision.Reason))
	r.Topics.Decision(decision)
	r.Changed()
}

// HandBack publishes that a source of steps has left the choice to the timetable.
func (r *Reporter) HandBack(source, why string) {
	r.Log.Info(msgs.DecisionHandBack, zap.String("reason", why))
	r.Topics.Decision(msgs.Decision{
		Header: r.Beliefs.Header(), Outcome: msgs.DecisionHandBack, Mission: source,
		Trigger: why, Reason: "the timetable decides from here on",
	})
}

// Move implements missions.Reporter.
func (r *Reporter) Move(m *missions.Mission, move msgs.Move) {
	r.blackboardStale = true
	if m.Internal() {
		return
	}

	move.Header, move.ID, move.Mission = r.Beliefs.Header(), m.ID, m.Name
	move.Lead, move.Progress = m.Lead(), m.Snapshot()
	if move.Kind == msgs.MoveTake {
		move.Task, move.Goals = task.Own(m.Goal.Task, r.Robot), m.Goal.Goals
	}
	r.Topics.Move(move)
}

// FeedBack implements missions.Reporter.
func (r *Reporter) FeedBack(m *missions.Mission) {
	if !m.Ended() && m.Admitted {
		r.Missions.Tell(m, r.Feedback(m))
	}
}

// Feedback says how a pending mission is going.
func (r *Reporter) Feedback(m *missions.Mission) msgs.MissionFeedback {
	i, status := r.Executive.Intention(), &r.Beliefs.Status
	feedback := msgs.MissionFeedback{
		ID: m.ID, Progress: m.Snapshot(),
		DistanceToGo: math.Inf(1), TimeToGo: math.Inf(1), Adequacy: 1, Load: m.Load, Paused: m.Paused,
	}
	feedback.ExpectedFinish, feedback.Misfit, feedback.Rough = r.forecast(m)
	if i.For(m) {
		feedback.Step, feedback.Reason, feedback.Prompt = i.String(), i.Reason(), r.Executive.Prompt()
	} else if clause, stuck := r.Source.Undecided(m); stuck {
		feedback.Trouble = "it waits " + clause
	}

	switch {
	case i.For(m) && !i.In(executive.Driving):
		feedback.DistanceToGo, feedback.TimeToGo = 0, max(0, i.Until()-r.Beliefs.Now()).Seconds()
	case r.Beliefs.Suspended() && r.Beliefs.Mode != msgs.ModeWork:
		feedback.Adequacy, feedback.Trouble = 0, r.Beliefs.Suspension()
	case r.Beliefs.PausedBy != "":
		feedback.Adequacy, feedback.Trouble = 0, "the robot is paused by "+r.Beliefs.PausedBy
	case r.Fault() != "":
		feedback.Adequacy, feedback.Trouble = 0, r.Fault()
	case i.For(m) && r.Executive.Tracking():
		metres, seconds := r.Executive.Beyond()
		feedback.DistanceToGo, feedback.TimeToGo = status.DistanceToGo+metres, status.TimeToGo+seconds
		feedback.Adequacy, feedback.Trouble = status.Adequacy, status.Reason
	case status.State == msgs.StateHalted:
		feedback.Adequacy, feedback.Trouble = 0, status.Reason
	}
	return feedback
}

// ProgressClause implements missions.Reporter.
func (r *Reporter) ProgressClause(m *missions.Mission) string {
	for _, part := range m.Parts {
		if part.Trouble != "" && part.Stage != missions.Agreed && part.Live() {
			return fmt.Sprintf("for want of help from %s; when last asked, %s", part.Helper(), part.Trouble)
		}
	}

	i, status := r.Executive.Intention(), &r.Beliefs.Status
	switch undecided, _ := r.Source.Undecided(m); {
	case undecided != "":
		return undecided
	case !i.For(m) && m.Held != "":
		return "while it was on hold: " + m.Held
	case !i.For(m) && r.Beliefs.Mode == msgs.ModeEvacuate:
		return "during an evacuation"
	case !i.For(m) && r.Beliefs.Suspended():
		return "while the robot was paused"
	case !i.For(m) && m.Forecast.Unscheduled != "":
		return "with no place in the timetable: " + m.Forecast.Unscheduled
	case m.Dormant:
		return "while it waited for other robots"
	case i == nil:
		return fmt.Sprintf("before %s began", m.Step(m.Next()[0]))
	case !i.For(m):
		return "while the robot was busy with mission " + i.Mission.Name
	case i.In(executive.Driving) && status.Reason != "":
		return fmt.Sprintf("during %s, when %s", i.Step, status.Reason)
	case i.In(executive.Driving) && geom.Finite(status.DistanceToGo):
		return fmt.Sprintf("during %s, with %.1f m to go", i.Step, status.DistanceToGo)
	default:
		return fmt.Sprintf("during %s", i.Step)
	}
}

// forecast returns the seconds until a mission is expected to be done, or else infinity and why it has no
// place. It also reports whether that is only a first guess.
func (r *Reporter) forecast(m *missions.Mission) (finish float64, misfit string, rough bool) {
	f, standstill := m.Forecast, r.Timetable.Standstill()
	switch {
	case !m.Admitted:
		return math.Inf(1), f.Unscheduled, true
	case standstill != "" && m.Held == "" && !f.Impossible && m.Help == nil: // a lead would give up its helper
		return math.Inf(1), "it waits, since " + standstill, false
	case standstill != "" || f.Unscheduled != "":
		return math.Inf(1), f.Unscheduled, f.Rough
	case f.Awaits != "" && m.Help == nil:
		return math.Inf(1), "it waits, since " + f.Awaits + " is closed until it is opened", f.Rough
	default:
		return max(0, orInfinite(f.Finish)-r.Beliefs.Now().Seconds()), "", f.Rough
	}
}

// orInfinite turns the scheduler's time for never into infinity, as messages have it.
func orInfinite(seconds float64) float64 {
	if seconds > schedule.Never/2 {
		return math.Inf(1)
	}
	return seconds
}
