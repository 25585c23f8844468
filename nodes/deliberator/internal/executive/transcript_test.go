package executive_test

import (
	"fmt"
	"testing"

	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/rig"
)

// TestTranscripts plays the scripts in testdata. Package rig and the methods of script describe the commands.
func TestTranscripts(t *testing.T) {
	transcript.Run(t, "testdata", func(t *testing.T) transcript.Commands {
		s := &script{Rig: rig.New(t, rig.Results, rig.Decisions, rig.Intentions, rig.Calls)}
		return s.Commands(transcript.Commands{
			"accept": s.accept, "intention": s.intention, "drop": s.drop, "emergency-stop": s.emergencyStop,
		})
	})
}

type script struct{ *rig.Rig }

// accept gives goals to the store alone, so that the agenda posts no event.
func (s *script) accept(step transcript.Step) string {
	for _, goal := range s.Goals(step) {
		s.Missions.Accept(goal, nil, s.Follower(goal.Name))
	}
	return ""
}

// intention describes the intention and its phase.
func (s *script) intention(transcript.Step) string {
	i := s.Executive.Intention()
	switch {
	case s.Executive.Free():
		return "free"
	case i == nil:
		return "none, but a skill has yet to stop"
	}

	phases := []string{
		executive.Driving: "driving", executive.Early: "early", executive.Staying: "staying",
		executive.Calling: "calling", executive.Gated: "gated", executive.Holding: "holding",
	}
	line := fmt.Sprintf("%s: %s", i.Step, phases[i.Phase()])
	if i.Until() != clock.Never {
		line += fmt.Sprintf(" until %.0fs", i.Until().Seconds())
	}
	if i.Uninterruptible() {
		line += ", uninterruptible"
	}
	return line
}

// drop lets go of the intention.
func (s *script) drop(transcript.Step) string {
	s.Executive.Drop()
	return ""
}

// emergencyStop latches the emergency stop, or with the flag released, releases it.
func (s *script) emergencyStop(step transcript.Step) string {
	s.Beliefs.EmergencyStop = !step.Has("released")
	return ""
}
