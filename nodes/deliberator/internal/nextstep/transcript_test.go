package nextstep_test

import (
	"fmt"
	"testing"

	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/rig"
)

// TestTranscripts plays the scripts in testdata. Package rig and the methods of script describe the commands.
func TestTranscripts(t *testing.T) {
	transcript.Run(t, "testdata", func(t *testing.T) transcript.Commands {
		s := &script{Rig: rig.New(t, rig.Results, rig.Decisions, rig.Intentions, rig.Cycles)}
		return s.Commands(transcript.Commands{
			"next": s.next, "think": s.think, "plan": s.plan, "policy": s.setPolicy,
		})
	})
}

type script struct{ *rig.Rig }

// next asks the source for its choice after a review. With the flag adopt, that becomes the intention.
func (s *script) next(step transcript.Step) string {
	s.Review(step)
	choice := s.Source.Next()
	s.Printf("%s", rig.Describe(choice))
	if step.Has("adopt") {
		s.Executive.Adopt(choice.Step, choice.Reason)
	}
	return ""
}

// think gives the source alone the control cycles of a time.
func (s *script) think(step transcript.Step) string {
	s.Advance(step.Duration("for", msgs.Cycle), s.Source.Think)
	return ""
}

// plan lists the steps that are expected of a mission, or says why its next step has yet to be chosen.
func (s *script) plan(step transcript.Step) string {
	m := s.Mission(step)
	if clause, stuck := s.Source.Undecided(m); clause != "" {
		return fmt.Sprintf("undecided %s; stuck: %v", clause, stuck)
	}
	return fmt.Sprint(m.Steps(m.Remaining()))
}

// setPolicy restarts the robot with a policy for the mission m, which starts at x. The policy tries the door
// "front" at 5 m. If that is open, it takes m's step goto C, and otherwise it gives that step up and takes
// m's step goto B.
func (s *script) setPolicy(step transcript.Step) string {
	state := func(kind, name string, node, then int) policy.State {
		action := policy.Action{Kind: kind, Name: name, Mission: "m", Node: node}
		return policy.State{Action: action, Then: then, Else: policy.None}
	}
	try := policy.State{Action: policy.Action{Kind: policy.Pass, Name: "front"}, Then: 1, Else: 2}
	try.To.X = 5

	s.Site.Policy = &policy.Policy{Doors: []string{"back", "front"}, Missions: []string{"m"}}
	s.Site.Policy.Start.X = step.Number("x", 0)
	s.Site.Policy.States = []policy.State{
		try,
		state(policy.Step, "goto C", 1, 4),
		state(policy.GiveUp, "goto C", 1, 3),
		state(policy.Step, "goto B", 2, 4),
		{Action: policy.Action{Kind: policy.Stop}},
	}
	step.Check(s.Restart())
	return ""
}
