package battery_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/nodes/deliberator/internal/battery"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/rig"
)

// TestTranscripts plays the scripts in testdata. Package rig and the methods of script describe the commands.
func TestTranscripts(t *testing.T) {
	transcript.Run(t, "testdata", func(t *testing.T) transcript.Commands {
		s := &script{Rig: rig.New(t, rig.Intentions)}
		return s.Commands(transcript.Commands{
			"model": s.model, "idle": s.idle, "undocking": s.undocking, "follow": s.follow, "fault": s.fault,
		})
	})
}

type script struct {
	*rig.Rig
	choice missions.Choice
}

// model describes the battery as the scheduler sees it. Drains are in percent of a full charge per minute.
func (s *script) model(step transcript.Step) string {
	b := s.Battery.Model(step.Duration("after", 0))
	if b == nil {
		return "no limit"
	}
	line := fmt.Sprintf("level %s, driving %.2f, standing %.2f",
		battery.Percent(b.Level), 6000*b.Driving, 6000*b.Standing)
	if b.Docked {
		line += ", charging"
	}
	if b.Worn > 0 {
		line += ", worn by " + battery.Percent(b.Worn)
	}
	return line
}

// idle asks what a robot with an empty timetable is to do.
func (s *script) idle(transcript.Step) string {
	s.choice = s.Battery.Idle("there is nothing to do")
	return rig.Describe(s.choice)
}

// undocking asks for the step that must come before the robot drives.
func (s *script) undocking(transcript.Step) string {
	s.choice = missions.Choice{Step: s.Battery.Undocking()}
	if !s.choice.Step.Exists() {
		return "none"
	}
	return rig.Describe(s.choice)
}

// follow adopts the next step of the mission that idle or undocking last returned.
func (s *script) follow(transcript.Step) string {
	m := s.choice.Step.Mission
	s.Executive.Adopt(m.Step(m.Next()[0]), s.choice.Reason)
	return ""
}

// fault says whether the monitor lets the robot work, and why it cannot look after the battery.
func (s *script) fault(transcript.Step) string {
	return fmt.Sprintf("ready %v, fault: %s", s.Battery.Ready(), cmp.Or(s.Battery.Fault(), "none"))
}
