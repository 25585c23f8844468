package agenda_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/rig"
)

// TestTranscripts plays the scripts in testdata. Package rig and the methods of script describe the commands.
func TestTranscripts(t *testing.T) {
	transcript.Run(t, "testdata", func(t *testing.T) transcript.Commands {
		s := &script{Rig: rig.New(t, rig.Results, rig.Requests)}
		return s.Commands(transcript.Commands{
			"review": s.review, "poll": s.poll, "timetable": s.timetable, "forecasts": s.forecasts,
			"long-shot": s.longShot, "fail-hopeless": s.failHopeless,
		})
	})
}

type script struct{ *rig.Rig }

// review carries out a review, and lists its candidates, best first. For a robot with an intention, it adds
// the verdict.
func (s *script) review(step transcript.Step) string {
	r := s.Review(step)
	for _, c := range r.Candidates {
		var names []string
		for _, stop := range c.Stops() {
			names = append(names, missions.FirstOf(stop.Visit).Name())
		}
		s.Printf("candidate %s", strings.Join(names, ", "))
	}
	if !r.Committed() {
		return ""
	}
	_, best := r.Verdict()
	return "verdict: " + best.FirstStep().String()
}

// poll does one cycle's part of a review.
func (s *script) poll(transcript.Step) string {
	s.Agenda.RenewBudget()
	switch r, done := s.Agenda.Review(); {
	case r == nil:
		return "no review"
	case done:
		return "done"
	default:
		return fmt.Sprintf("under way; a free robot must act by %v", r.ActBy)
	}
}

// timetable lists the stops, with the times at which they start and end, to the nearest second.
func (s *script) timetable(transcript.Step) string {
	for _, stop := range s.Agenda.View().Stops() {
		if stop.Charging != nil {
			s.Printf("charge first")
		}
		m := missions.Of(stop.Job())
		s.Printf("%.0fs to %.0fs: %v for %s", stop.Start, stop.End(), m.Steps(stop.Steps), m.Name)
	}
	return ""
}

// forecasts says when each pending mission will be done, or why it has no place.
func (s *script) forecasts(transcript.Step) string {
	for _, m := range s.Missions.All() {
		switch f := m.Forecast; {
		case m.Ended():
		case f.Unscheduled != "":
			s.Printf("%s has no place: %s", m.Name, f.Unscheduled)
		case f.Rough:
			s.Printf("%s is done at roughly %.0fs", m.Name, f.Finish)
		default:
			s.Printf("%s is done at %.0fs", m.Name, f.Finish)
		}
	}
	return ""
}

// longShot names the step of a mission with no place that is worth a try.
func (s *script) longShot(transcript.Step) string {
	if step := s.Agenda.LongShot(); step.Exists() {
		return step.String()
	}
	return "none"
}

// failHopeless ends the missions that would wait for a place for ever.
func (s *script) failHopeless(transcript.Step) string {
	s.Agenda.Forecasts.FailHopeless()
	return ""
}
