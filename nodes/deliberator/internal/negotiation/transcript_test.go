package negotiation_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/rig"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

// TestTranscripts plays the scripts in testdata. Package rig and the methods of script describe the commands.
func TestTranscripts(t *testing.T) {
	transcript.Run(t, "testdata", func(t *testing.T) transcript.Commands {
		s := &script{Rig: rig.New(t, rig.Results, rig.Decisions, rig.Reasons)}
		return s.Commands(transcript.Commands{
			"quote": s.quote, "spare": s.spare, "offer": s.offer, "parts": s.parts,
			"answer": s.answer, "view": s.view,
		})
	})
}

type script struct{ *rig.Rig }

// quote lists fred's bids for the goals in the input.
func (s *script) quote(step transcript.Step) string {
	var orders []team.Order
	for _, goal := range s.Goals(step) {
		orders = append(orders, team.Order{Goal: goal})
	}
	s.Team.Bidder.Quote(orders, func(scores []float64) {
		for i, score := range scores {
			s.Printf("%s: %.2f", orders[i].Goal.Name, score)
		}
	})
	s.Deliver()
	s.Agenda.Estimates.RunWaiting(func() bool { return true })
	return ""
}

// spare lists the missions that fred would pass on.
func (s *script) spare(step transcript.Step) string {
	s.Review(step)
	return fmt.Sprint(s.Team.Bidder.Spare())
}

// offer asks fred for help with the goal in the input, and shows its answer. With the flag insists, the help
// may displace other work.
func (s *script) offer(step transcript.Step) string {
	goal := s.Goals(step)[0]
	help := &missions.Help{Help: team.Help{Lead: "barney", Insists: step.Has("insists")}}
	m, _ := s.Missions.Accept(goal, help, s.Follower(goal.Name))
	s.Agenda.Enqueue(m)
	s.Agenda.AdmitArrivals()
	if help.Committed {
		return fmt.Sprintf("committed to finish at %.0fs", m.Forecast.Finish)
	}
	return fmt.Sprintf("counter-offer: %.0fs", help.Counter.Seconds())
}

// parts shows how far fred has come in asking for each part of a mission.
func (s *script) parts(step transcript.Step) string {
	stages := []string{
		missions.Unasked: "unasked", missions.Informing: "informing", missions.Offered: "offered",
		missions.Agreed: "agreed", missions.Engaged: "engaged",
	}
	for _, part := range s.Mission(step).Parts {
		s.Printf("%s: %s", part.Helper(), stages[part.Stage])
	}
	return ""
}

// answer gives fred an answer to the prompt that a mission shows, as far as he knows.
func (s *script) answer(step transcript.Step) string {
	v, _ := s.Team.Member().View(step.Text("mission"))
	s.OnAnswer(msgs.Answer{Prompt: v.Feedback.Prompt.ID, By: "Ann"}, func(r msgs.ReplyResponse) {
		s.Printf("%s", r.Message)
	})
	return ""
}

// view shows a mission's result as fred's table has it.
func (s *script) view(step transcript.Step) string {
	v, _ := s.Team.Member().View(step.Text("mission"))
	return fmt.Sprintf("%s; answers: %d", cmp.Or(v.Result.Status, "pending"), len(v.Result.Receipts))
}
