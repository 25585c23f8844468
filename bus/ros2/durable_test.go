//go:build ros2

package ros2_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/msgs"
)

// The parts of the mission action, as any client sees them.
type (
	goalID      struct{ UUID [16]uint8 }
	goalInfo    struct{ GoalID goalID }
	goalRequest struct {
		GoalID goalID
		Goal   msgs.MissionGoal
	}
	goalResponse  struct{ Accepted bool }
	goalStatus    struct{ Status int8 }
	statusList    struct{ StatusList []goalStatus }
	cancelRequest struct{ GoalInfo goalInfo }
)

var (
	sendGoal = bus.Service[goalRequest, goalResponse]{
		Name: "mission/_action/send_goal", Type: "milou_msgs/action/Mission_SendGoal",
	}
	cancelGoal = bus.Service[cancelRequest, struct{}]{
		Name: "mission/_action/cancel_goal", Type: "action_msgs/srv/CancelGoal",
	}
	feedbackTopic = bus.Topic[goalInfo]{
		Name: "mission/_action/feedback", Type: "milou_msgs/action/Mission_FeedbackMessage",
	}
	statusTopic = bus.Topic[statusList]{
		Name: "mission/_action/status", Type: "action_msgs/msg/GoalStatusArray", Delivery: bus.Latched,
	}
)

// settleTime is longer than discovery takes, and than any unwanted message would take to arrive.
const settleTime = 500 * time.Millisecond

func (r rig) node(name string) *ros2.Node { return r.Port(name).(*ros2.Node) }

func (r rig) until(what string, done func() bool) {
	r.t.Helper()
	for began := time.Now(); !done(); r.Advance(2 * time.Millisecond) {
		if time.Since(began) > 20*time.Second {
			r.t.Fatal("gave up waiting for " + what)
		}
	}
}

// missionRig is a mission server that does only what a test tells it, and a bare client.
type missionRig struct {
	rig
	server   *ros2.Node
	missions []*mission
	send     func(goalRequest, func(goalResponse))
	heard    []string
	status   []goalStatus
}

type mission struct {
	msgs.MissionGoal
	report    func(msgs.MissionFeedback)
	finish    func(msgs.MissionResult)
	cancelled bool
}

func newMissionRig(t *testing.T) *missionRig {
	d := &missionRig{rig: newRig(t)}
	d.server = d.node("server")
	msgs.MissionAction.Serve(d.server, func(
		goal msgs.MissionGoal, report func(msgs.MissionFeedback), finish func(msgs.MissionResult),
	) func() {
		m := &mission{MissionGoal: goal, report: report, finish: finish}
		d.missions = append(d.missions, m)
		if goal.Name == "prompt" {
			report(msgs.MissionFeedback{})
		}
		return func() { m.cancelled = true }
	})

	client := d.node("client")
	d.send = sendGoal.Client(client)
	feedbackTopic.Subscribe(client, func(goalInfo) { d.heard = append(d.heard, "feedback") })
	statusTopic.Subscribe(client, func(list statusList) { d.status = list.StatusList })
	d.Advance(settleTime)
	return d
}

func (d *missionRig) submit(id int, name string) {
	d.send(goalRequest{goalID{[16]uint8{uint8(id), uint8(id >> 8)}}, msgs.MissionGoal{Name: name}},
		func(response goalResponse) { d.heard = append(d.heard, fmt.Sprint("accepted ", response.Accepted)) })
}

func (d *missionRig) expect(listed int, heard ...string) {
	d.t.Helper()
	d.until(fmt.Sprint(heard), func() bool { return len(d.heard) >= len(heard) && len(d.status) >= listed })
	d.Advance(settleTime)
	if !slices.Equal(d.heard, heard) || len(d.status) != listed {
		d.t.Errorf("the client heard %q, and the status is %v", d.heard, d.status)
	}
	d.heard = nil
}

func TestADurableGoalIsNotAcknowledgedUntilTheNodeSpeaksOfIt(t *testing.T) {
	d := newMissionRig(t)
	d.submit(0xab, "tea")
	d.submit(0xab, "tea")
	d.submit(2, "post")
	d.until("the goals", func() bool { return len(d.missions) == 2 })
	d.expect(0)
	if id := d.missions[0].ID; id != "ab000000000000000000000000000000" || len(d.missions) != 2 {
		t.Errorf("there are %d goals, and the first is %q", len(d.missions), id)
	}

	d.missions[0].report(msgs.MissionFeedback{})
	time.Sleep(50 * time.Millisecond) // feedback that did not wait for the acceptance would arrive now
	d.expect(1, "accepted true", "accepted true", "feedback")
	d.missions[1].finish(msgs.MissionResult{Status: msgs.MissionRejected})
	d.expect(2, "accepted true")
	d.submit(0xab, "tea")
	d.expect(2, "accepted false")
}

func TestAGoalIsAnsweredPromptlyWithAThousandPending(t *testing.T) {
	d := newMissionRig(t)
	d.server.BeforeAnswering(func() { _, _ = d.server.SaveGoals() })

	sent := 0
	submit := func(count int) time.Duration {
		began := time.Now()
		for range count {
			sent++
			d.submit(sent, "prompt")
		}
		d.until("the answers", func() bool { return len(d.heard) == 2*sent })
		return time.Since(began)
	}
	for range 50 {
		submit(20)
	}

	waits := make([]time.Duration, 21)
	for i := range waits {
		waits[i] = submit(1)
	}
	slices.Sort(waits)
	t.Log(waits)
	if waits[len(waits)/2] > 50*time.Millisecond {
		t.Error("the median is too long")
	}
}

func TestAGoalThatIsBeingCancelledIsResumedAndCancelledAgain(t *testing.T) {
	var saved []byte
	t.Run("before", func(t *testing.T) {
		d := newMissionRig(t)
		d.submit(1, "prompt")
		d.submit(2, "prompt")
		d.submit(3, "not acknowledged")
		d.until("the goals", func() bool { return len(d.missions) == 3 })
		cancelGoal.Client(d.node("other"))(cancelRequest{goalInfo{goalID{[16]uint8{2}}}}, func(struct{}) {})
		d.until("the cancel", func() bool { return d.missions[1].cancelled })
		saved, _ = d.server.SaveGoals()
	})

	d := newMissionRig(t)
	if count, err := d.server.ResumeGoals(saved); count != 2 || err != nil {
		t.Fatalf("resumed %d goals, with %v", count, err)
	}
	d.until("the status", func() bool { return len(d.status) == 2 })
	if d.missions[0].cancelled || !d.missions[1].cancelled || fmt.Sprint(d.status) != "[{2} {3}]" {
		t.Errorf("the goals are %+v and %+v, and the status is %v", d.missions[0], d.missions[1], d.status)
	}
}
