package missions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/rig"
)

// TestTranscripts plays the scripts in testdata. Package rig and the methods of script describe the commands.
func TestTranscripts(t *testing.T) {
	transcript.Run(t, "testdata", func(t *testing.T) transcript.Commands {
		s := &script{Rig: rig.New(t, rig.Results)}
		return s.Commands(transcript.Commands{
			"accept": s.accept, "finish": s.finish, "fail": s.fail, "expire": s.expire, "list": s.list,
			"objectives": s.objectives,
		})
	})
}

type script struct{ *rig.Rig }

// accept gives goals to the store alone, and not to the agenda. The arguments importance and every set
// values that no file could hold.
func (s *script) accept(step transcript.Step) string {
	for _, goal := range s.Goals(step) {
		goal.Importance = step.Number("importance", goal.Importance)
		goal.Every = step.Duration("every", goal.Every)
		switch m, isNew := s.Missions.Accept(goal, nil, s.Follower(goal.Name)); {
		case isNew:
			s.Printf("%s is new", m.ID)
		case m != nil:
			s.Printf("%s is followed", m.ID)
		}
	}
	return ""
}

// finish marks a step as done.
func (s *script) finish(step transcript.Step) string {
	done := s.Step(step)
	s.Missions.Finish(done)
	s.Missions.ConcludeTask(done.Mission)
	return ""
}

// fail marks a step as unreachable.
func (s *script) fail(step transcript.Step) string {
	s.Missions.Fail(s.Step(step), "it is walled in")
	return ""
}

// expire ends what has run out of time.
func (s *script) expire(transcript.Step) string {
	s.Missions.Expire(func(closed missions.Step, why string) {
		s.Missions.Fail(closed, why)
		s.Missions.EndRound(closed.Mission, msgs.MissionExpired, why)
	})
	return ""
}

// list describes each pending mission.
func (s *script) list(transcript.Step) string {
	for _, m := range s.Missions.All() {
		if m.Ended() {
			continue
		}
		line := fmt.Sprintf("%s: next %v", m.ID, m.Steps(m.Next()))
		if m.Importance > 0 {
			line += fmt.Sprintf(", importance %g", m.Importance)
		}
		if m.Due != clock.Never {
			line += fmt.Sprintf(", due at %v", m.Due)
		}
		if m.Goal.Every > 0 {
			line += fmt.Sprintf(", round %d, %d missed", m.Progress.Rounds+1, m.Progress.Missed)
		}
		if s.Missions.Loaded(m) {
			line += ", loaded"
		}
		s.Printf("%s", line)
	}
	return fmt.Sprintf("%d pending", s.Missions.Pending())
}

// objectives lists a mission's objectives that are not achieved.
func (s *script) objectives(step transcript.Step) string {
	for _, o := range s.Mission(step).List(nil, 20) {
		line := o.Name + " " + o.Parameters
		if len(o.Need) > 0 {
			line += ", needs " + strings.Join(o.Need, " ")
		}
		if o.Unreachable != "" {
			line += ", unreachable: " + o.Unreachable
		}
		s.Printf("%s", line)
	}
	return ""
}
