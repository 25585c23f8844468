package metalevel

import (
	"fmt"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// TestTranscripts plays the scripts in testdata. The methods of script describe the commands.
func TestTranscripts(t *testing.T) {
	transcript.Run(t, "testdata", func(*testing.T) transcript.Commands {
		s := &script{}
		return transcript.Commands{
			"start": s.start, "robot": s.setRobot, "receive": s.receive, "hear": s.hear, "learn": s.learn,
			"drift": s.drift, "review": s.review, "repay": s.repay,
		}
	})
}

// script is a controller, and a fake of its timetable and its executive. The time is always 0.
type script struct {
	control Controller
	board   events.Board
	output  string

	load      float64 // s of work in the timetable
	waiting   float64 // the worth of the missions that have no place
	stepLeft  float64 // s that are left of the present step; 0 if the robot is idle
	alone     Subject // what the latest mission would earn by itself
	postponed time.Duration
}

func (s *script) Load() float64                     { return s.load }
func (s *script) Slack() float64                    { return 100 }
func (s *script) HasRoomFor(*missions.Mission) bool { return false }
func (s *script) WaitingWorth() float64             { return s.waiting }
func (s *script) PendingSteps(int) int              { return 1 }
func (s *script) Empty() bool                       { return s.load == 0 }
func (s *script) Postpone(by time.Duration)         { s.postponed += by }
func (s *script) Occupied() bool                    { return s.stepLeft > 0 }
func (s *script) InterruptibleFor() (float64, bool) { return s.stepLeft, true }

func (s *script) Alone(*missions.Mission) (value, seconds float64, onTime bool) {
	return s.alone.Value, s.alone.Time, s.alone.OnTime
}

// start makes a controller with a strategy, a unit, and a setting of when to reconsider.
func (s *script) start(step transcript.Step) string {
	*s = script{}
	still := func() time.Duration { return 0 }
	s.control.Init(Deps{
		Clock: clock.New(still, still, 0, 0), Events: &s.board, Timetable: s, Executive: s,
		Settings: meta.Settings{
			Strategy: meta.Strategy(step.Text("strategy")), Commitment: meta.Commitment(step.Text("reconsider")),
			Unit: step.Duration("unit", 0),
		},
		Publish: func(c msgs.Control) { s.output += fmt.Sprintf("%s? %s: %s\n", c.Question, c.State, c.Action) },
	})
	return ""
}

// setRobot sets the load, the waiting worth, and the seconds that are left of the step. Each is 0 by default.
func (s *script) setRobot(step transcript.Step) string {
	s.load, s.waiting = step.Number("load", 0), step.Number("waiting", 0)
	s.stepLeft = step.Number("step-left", 0)
	return ""
}

// conclude returns the questions that a command has raised, its outcome, and what it has cost.
func (s *script) conclude(outcome string) string {
	output := s.output + outcome
	if s.postponed > 0 {
		output += fmt.Sprintf(", at a cost of %v", s.postponed)
	}
	s.output, s.postponed = "", 0
	return output
}

// receive takes in a mission of some value, which takes some seconds and may have a deadline.
func (s *script) receive(step transcript.Step) string {
	m := &missions.Mission{}
	m.Due = step.Duration("deadline", clock.Never)
	m.Job.Due = clock.Seconds(m.Due)
	s.alone = Subject{Value: step.Number("value", 1), Time: step.Number("takes", 0)}
	s.alone.OnTime = s.alone.Time <= m.Job.Due

	names := []string{Drop: "drop", Delay: "delay", Defer: "defer", Simple: "simple", Detailed: "detailed"}
	return s.conclude(names[s.control.Receive(m)])
}

// hear says whether a kind of news is posted for a review now.
func (s *script) hear(step transcript.Step) string {
	s.control.Hear(events.Event{News: events.News(step.Text("news"))})
	if len(s.board.Take()) == 0 {
		return "passed over"
	}
	return "posted"
}

// learn counts a number of reviews of a kind of news that left the intention as it was.
func (s *script) learn(step transcript.Step) string {
	for range int(step.Number("unchanged", 0)) {
		s.control.Learn(events.News(step.Text("news")), false)
	}
	tally := s.control.Tally()
	return fmt.Sprintf("%d reconsidered, %d unchanged", tally.Reconsidered, tally.Unchanged)
}

// drift notes a slip of some seconds, and with the flag upset, a step that failed.
func (s *script) drift(step transcript.Step) string {
	s.control.Slip(step.Number("slip", 0))
	if step.Has("upset") {
		s.control.Upset()
	}
	return ""
}

// review begins a review of one event, which may be a kind of news.
func (s *script) review(step transcript.Step) string {
	pending := events.List{{News: events.News(step.Text("news"))}}
	if s.control.BeginReview(pending, func() bool { return false }) {
		return s.conclude("detailed")
	}
	return s.conclude("not detailed")
}

// repay has the robot stand still for a time, and shows the debt that is left.
func (s *script) repay(step transcript.Step) string {
	for range step.Duration("for", 0) / msgs.Cycle {
		s.control.Repay()
	}
	return fmt.Sprintf("debt %v", s.control.Debt())
}
