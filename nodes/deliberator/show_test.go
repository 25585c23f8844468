package deliberator_test

import (
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/msgs"
)

func TestALateSubscriberLearnsWhatIsBelievedAndIntended(t *testing.T) {
	s := newSim(t,
		"{name: round, importance: 2, deadline: 100s, task: {sequence: [goto: A, wait: 5s, goto: C]}}",
		"{name: other, task: {goto: B}}")
	s.RunUntil(5 * time.Second)

	var beliefs msgs.Beliefs
	var agenda msgs.Agenda
	msgs.BeliefsTopic.Subscribe(s.Port("late"), func(m msgs.Beliefs) { beliefs = m })
	msgs.AgendaTopic.Subscribe(s.Port("late"), func(m msgs.Agenda) { agenda = m })
	s.RunUntil(s.Now())
	if want := []string{"wait 5s", "goto C", "goto B"}; !cmp.Equal(agenda.Then, want) {
		t.Errorf("agenda: %+v", agenda)
	}

	s.RunUntil(13 * time.Second)
	if !beliefs.NavigatorHeard || !cmp.Equal(beliefs.At, []string{"A"}) {
		t.Errorf("beliefs: %+v", beliefs)
	}
	round, other := agenda.Desires[0], agenda.Desires[1]
	if agenda.Step != "wait 5s" ||
		math.Abs(round.TimeLeft-87.5) > 1 || round.Importance != 2 || !math.IsInf(other.TimeLeft, 1) {
		t.Errorf("agenda: %+v", agenda)
	}
}

func TestAMissionResumesFromItsFeedback(t *testing.T) {
	const round = "{name: round, release: 1h, task: {sequence: [goto: A, goto: C]}}"
	s := newSim(t, round)
	goal := s.scenario.Missions[0].MissionGoal
	s.send(goal)
	s.RunUntil(20 * time.Second)

	last := s.feedback[len(s.feedback)-1]
	if last.Step != "goto C" || math.Abs(last.DistanceToGo-11) > 1 {
		t.Errorf("feedback: %+v", last)
	}

	s = newSim(t, round)
	s.send(goal.Given(last).(msgs.MissionGoal))
	s.expect(t, "0s adopt goto C", "30s round achieved")
}

func TestAMissionReplacesOneOfTheSameName(t *testing.T) {
	s := newSim(t, "{name: m, task: {goto: C}}")
	s.RunUntil(5 * time.Second)
	s.send(msgs.MissionGoal{
		Name: "m", Replace: true, Task: []msgs.TaskNode{{Kind: "goto", Place: msgs.Place{Name: "A"}}},
	})
	s.expect(t, "0s adopt goto C", "5s m cancelled", "5s adopt goto A", "10s m achieved")
}
