package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/report"
	"github.com/milou-robot/milou/nodes/deliberator/internal/rig"
)

// TestTranscripts plays the scripts in testdata. Package rig and the methods of script describe the commands.
func TestTranscripts(t *testing.T) {
	transcript.Run(t, "testdata", func(t *testing.T) transcript.Commands {
		s := &script{Rig: rig.New(t, rig.Results)}
		return s.Commands(transcript.Commands{
			"show": s.show, "timetable": s.timetable, "feedback": s.feedback, "progress": s.progress,
			"explain": s.explain, "stand": s.stand,
		})
	})
}

type script struct{ *rig.Rig }

// show has the views published if they are due, and prints the beliefs and the agenda if they were.
func (s *script) show(transcript.Step) string {
	s.Published.Agenda = msgs.Agenda{}
	s.Reporter.Show()
	b, a := s.Published.Beliefs, s.Published.Agenda
	if a.Activity == "" {
		return "not due"
	}

	s.Printf("at %v, shut out of %v", b.At, b.ShutOut)
	s.Printf("activity %s, step %q, then %q", a.Activity, a.Step, a.Then)
	for _, d := range a.Desires {
		s.Printf("%s: %.0f s left, done in %.0f s, next %q", d.Name, d.TimeLeft, d.ExpectedFinish, d.Next)
	}
	return ""
}

// stand has the navigator report that the robot is at x on the street.
func (s *script) stand(step transcript.Step) string {
	s.Beliefs.Observe(msgs.NavigatorStatus{Pose: msgs.PlanarPose(step.Number("x", 0), 0, 0)})
	return ""
}

// timetable prints the timetable as it is published after a review.
func (s *script) timetable(step transcript.Step) string {
	s.Review(step)
	s.Reporter.ShowTimetable()
	for _, a := range s.Published.Timetable.Activities {
		if a.End-a.Start > 1e-6 { // a shorter activity is a rounding error
			s.Printf("%s", strings.TrimSpace(fmt.Sprintf("%.1f to %.1f: %s %s", a.Start, a.End, a.Kind, a.Step)))
		}
	}
	return fmt.Sprintf("slack %.1f", s.Published.Timetable.Slack)
}

// feedback prints what a mission's sender is told now.
func (s *script) feedback(step transcript.Step) string {
	m := s.Mission(step)
	s.Reporter.FeedBack(m)
	s.Deliver()
	f := s.Published.Feedback[m.ID]
	return fmt.Sprintf("step %q, %.0f m and %.0f s to go, adequacy %g, trouble %q",
		f.Step, f.DistanceToGo, f.TimeToGo, f.Adequacy, f.Trouble)
}

// progress prints the clause that says how far a mission has come.
func (s *script) progress(step transcript.Step) string {
	return s.Reporter.ProgressClause(s.Mission(step))
}

// explain carries out a review, and puts its outcome into words.
func (s *script) explain(step transcript.Step) string {
	r := s.Review(step)
	reasons := report.Reasons{Beliefs: &s.Beliefs, Timetable: s.Agenda.View()}
	if !r.Committed() {
		return "choose: " + reasons.Choice(r.Candidates, r.NearestOfBest())
	}
	held, best := r.Verdict()
	if held == best {
		return "keep: " + reasons.Keep(r, *held)
	}
	return "switch: " + reasons.Switch(*best, *held)
}
