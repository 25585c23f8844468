package intake_test

import (
	"fmt"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/rig"
)

// submit orders deliveries with the ids from first to last. The response is nil until it has come.
func submit(t *testing.T, r *rig.Rig, first, last int, to string) (response **msgs.SubmitResponse) {
	t.Helper()
	var goals []msgs.MissionGoal
	for i := first; i <= last; i++ {
		goals = append(goals, msgs.MissionGoal{ID: fmt.Sprint("m", i), Task: []msgs.TaskNode{
			{Kind: msgs.TaskJob, Job: "deliver", Arguments: fmt.Sprintf(`{"from": "A", "to": %q}`, to)},
		}})
	}
	encoded, err := cbor.Marshal(goals)
	if err != nil {
		t.Fatal(err)
	}
	response = new(*msgs.SubmitResponse)
	r.Intake.Submit(msgs.SubmitRequest{Goals: encoded}, func(got msgs.SubmitResponse) { *response = &got })
	r.Deliver()
	return response
}

func TestALargeBatchIsPreparedOverCyclesAndTakenOnInOne(t *testing.T) {
	r := rig.New(t)
	batch, single := submit(t, r, 1, 500, "B"), submit(t, r, 501, 501, "B")
	if *batch != nil || *single == nil || (*single).Refusal != "" {
		t.Fatalf("before a cycle, the batch has %+v, and a single order %+v", *batch, *single)
	}

	cycles := 0
	for ; *batch == nil && cycles < 10; cycles++ {
		if r.Missions.Pending() != 1 {
			t.Fatalf("%d missions are pending before the answer", r.Missions.Pending())
		}
		r.Advance(msgs.Cycle, r.Intake.Tick)
	}
	if cycles < 2 || *batch == nil || len((*batch).Missions) != 500 || r.Missions.Pending() != 501 {
		t.Errorf("after %d cycles, %d missions are pending", cycles, r.Missions.Pending())
	}
}

func TestAQueuedBatchIsRefusedWholeIfAnIDIsTakenMeanwhile(t *testing.T) {
	r := rig.New(t)
	batch := submit(t, r, 1, 200, "B")
	submit(t, r, 150, 150, "C")
	r.Advance(5*msgs.Cycle, r.Intake.Tick)
	if got := *batch; got == nil || got.Refusal != msgs.RefusalConflict || got.Index != 149 ||
		r.Missions.Pending() != 1 {
		t.Errorf("the batch has %+v, and %d missions are pending", got, r.Missions.Pending())
	}
}

func TestTheQueueOfBatchesIsBounded(t *testing.T) {
	r := rig.New(t)
	for i := range 6 {
		got := *submit(t, r, 1000*i+1, 1000*i+1000, "B")
		if refused := got != nil && got.Refusal == msgs.RefusalUnavailable; refused != (i == 5) {
			t.Errorf("batch %d has %+v", i+1, got)
		}
	}
}
