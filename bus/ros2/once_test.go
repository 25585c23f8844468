//go:build ros2

package ros2_test

import (
	"context"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/msgs"
)

// worker serves skills/do and lamp, and finishes nothing of its own accord.
type worker struct {
	calls, cancels int
	finish         func(msgs.SkillResult)
	reply          func(msgs.TriggerResponse)
}

func newWorker(port bus.Port) *worker {
	w := new(worker)
	msgs.SkillAction.Serve(port, func(
		_ msgs.SkillGoal, _ func(msgs.SkillFeedback), finish func(msgs.SkillResult),
	) func() {
		w.calls, w.finish = w.calls+1, finish
		return func() { w.cancels++ }
	})
	lamp.Serve(port, func(_ msgs.Bool, reply func(msgs.TriggerResponse)) {
		w.calls, w.reply = w.calls+1, reply
	})
	return w
}

// separateWorker starts a worker on a bus of its own, which spins only within the returned
// function. That function serves one call and then leaves the graph, with or without having
// answered.
func separateWorker(t *testing.T, client rig, answers bool) (takeCallAndDie func()) {
	t.Helper()
	b, err := ros2.Open(nil)
	if err != nil {
		t.Fatal(err)
	}
	server := rig{b, t}
	node := server.node("mortal")
	w := newWorker(node)
	node.BeforeAnswering(func() {
		if w.calls > 0 && !answers {
			panic(context.Canceled)
		}
	})

	return func() {
		defer func() {
			_ = recover()
			if err := b.Close(); err != nil || w.calls != 1 {
				t.Fatalf("it had %d calls, and closed with %v", w.calls, err)
			}
		}()
		client.until("the call", func() bool { server.Advance(2 * time.Millisecond); return w.calls > 0 })
		client.Advance(settleTime)
	}
}

func TestAGoalIsNotSentAgainToARestartedServer(t *testing.T) {
	for name, answers := range map[string]bool{"after accepting": true, "before accepting": false} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			var results []msgs.SkillResult
			msgs.SkillAction.Client(r.node("client"))(msgs.SkillGoal{Skill: "pour"}, func(msgs.SkillFeedback) {},
				func(result msgs.SkillResult) { results = append(results, result) })
			separateWorker(t, r, answers)()

			restarted := newWorker(r.node("restarted"))
			r.until("the result", func() bool { return len(results) > 0 })
			r.Advance(settleTime)
			if restarted.calls > 0 || len(results) != 1 || results[0] != (msgs.SkillResult{}) {
				t.Errorf("the results are %v, after %d more calls", results, restarted.calls)
			}
		})
	}
}

// eachKind runs a test on an action, and on a service.
func eachKind(t *testing.T, test func(t *testing.T, r *remote, name string)) {
	t.Run("action", func(t *testing.T) {
		test(t, newRig(t).connect(action, "skills/do", "milou_msgs/Skill"), "skills/do")
	})
	t.Run("service", func(t *testing.T) {
		test(t, newRig(t).connect(service, "lamp", "std_srvs/SetBool"), "lamp")
	})
}

func TestACallThatIsCancelledWithoutAServerSaysSoAndIsNeverSent(t *testing.T) {
	eachKind(t, func(t *testing.T, r *remote, name string) {
		cancel := r.call("")
		r.Advance(settleTime)
		cancel()
		r.expect(name + ": nothing serves it")

		w := newWorker(r.node("late"))
		r.Advance(2 * settleTime)
		if w.calls > 0 {
			t.Error("it was sent")
		}
	})
}

func TestACancelledCallEndsWhenItsServerHasGone(t *testing.T) {
	eachKind(t, func(t *testing.T, r *remote, name string) {
		cancel := r.call("")
		separateWorker(t, r.rig, true)()
		cancel()
		r.expect(name + ": its server has gone")
	})
}

func TestACancelledCallEndsOnlyWhenItsServerSaysSo(t *testing.T) {
	eachKind(t, func(t *testing.T, r *remote, name string) {
		w := newWorker(r.node("server"))
		cancel := r.call("")
		r.until("the call", func() bool { return w.calls > 0 })
		cancel()
		r.Advance(3 * settleTime)
		if len(r.outcomes) > 0 || w.calls != 1 {
			t.Fatalf("it ended with %v, after %d calls", r.outcomes, w.calls)
		}

		if name == "lamp" {
			w.reply(msgs.TriggerResponse{Success: true})
			r.expect(success)
			return
		}
		r.until("the cancel", func() bool { return w.cancels > 0 })
		w.finish(msgs.SkillResult{Reason: "half poured"})
		r.expect("skills/do: it was cancelled: half poured")
	})
}

func TestARefusedGoalFails(t *testing.T) {
	r := newRig(t).connect(action, "mission", "milou_msgs/Mission")
	server := r.node("server")
	sendGoal.Serve(server, func(_ goalRequest, reply func(goalResponse)) { reply(goalResponse{}) })
	cancelGoal.Serve(server, func(cancelRequest, func(struct{})) {})
	bus.Service[struct{}, struct{}]{
		Name: "mission/_action/get_result", Type: "milou_msgs/action/Mission_GetResult",
	}.Serve(server, func(struct{}, func(struct{})) {})

	r.call("")
	r.expect("mission: its server refused the goal")
}
