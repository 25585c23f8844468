package run_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/msgs"
)

const twoPlaces = `
site: {bounds: [0, 0, 8, 4], places: {A: {at: [2, 1]}, B: {at: [4, 1]}}}
robots:
  - {name: fred, model: nomad200, start: [1, 1, 0]}
`

// batchSender is an operator who orders one batch at the start, and ends the run at a time.
type batchSender struct {
	goals []msgs.MissionGoal
	until time.Duration
	end   chan struct{}
}

func (b *batchSender) Join(
	ports []bus.Port, _ func(msgs.MissionGoal, func(error)),
	_ func(msgs.AmendRequest, func(msgs.AmendResponse)),
) {
	msgs.SubmitService.Client(ports[0])(missionclient.Batch(b.goals), func(msgs.SubmitResponse) {})
}

func (b *batchSender) Attend(now time.Duration) bool {
	if now == b.until {
		close(b.end)
	}
	return true
}

func playBatch(t *testing.T, text, state string, until time.Duration, goals ...msgs.MissionGoal) *run.Result {
	t.Helper()
	s, sender := parse(t, text), &batchSender{goals, until, make(chan struct{})}
	result, err := run.Run(s,
		run.Options{Operator: sender, Interrupt: sender.end, State: state, Roads: roadsOf(s)})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestATeamResumesAJobThatWasOrderedOverTheBus(t *testing.T) {
	team, state := twoPlaces+"  - {name: barney, model: nomad200, start: [7, 3, 0]}\n", t.TempDir()
	playBatch(t, team, state, 5*time.Second, msgs.MissionGoal{ID: "post", Task: []msgs.TaskNode{
		{Kind: msgs.TaskJob, Job: "deliver", Arguments: `{"from": "A", "to": "B", "ask": false, "takes": 5}`},
	}})
	m := playBatch(t, team, state, time.Minute).Missions
	if len(m) != 1 || m[0].Status != msgs.MissionAchieved {
		t.Errorf("the missions end as %+v", m)
	}
}

func TestEveryMissionOfALargeBatchIsJudged(t *testing.T) {
	var goals []msgs.MissionGoal
	for i := range 110 {
		goals = append(goals, msgs.MissionGoal{
			ID: fmt.Sprint(i), Name: fmt.Sprint("m", i), Importance: float64(i / 109),
			Task: []msgs.TaskNode{{Kind: msgs.TaskWait, Wait: msgs.Cycle}},
		})
	}
	result := playBatch(t, twoPlaces, "", 40*time.Second, goals...)
	for _, m := range result.Missions {
		if m.Status != msgs.MissionAchieved || m.Earlier {
			t.Fatalf("a mission ends as %+v", m)
		}
	}
	if len(result.Missions) != len(goals) {
		t.Errorf("the result has %d missions", len(result.Missions))
	}
}
