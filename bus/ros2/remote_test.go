//go:build ros2

package ros2_test

import (
	"fmt"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/msgs"
)

var lamp = bus.Service[msgs.Bool, msgs.TriggerResponse]{Name: "lamp", Type: "std_srvs/srv/SetBool"}

// remote is an action or service, with the outcomes of the calls to it.
type remote struct {
	rig
	*ros2.Remote
	outcomes []error
}

type connector func(n *ros2.Node, name, kind string) (*ros2.Remote, error)

func (r rig) connect(connect connector, name, kind string) *remote {
	r.t.Helper()
	connected, err := connect(r.node("caller_"+path.Base(name)), name, kind)
	if err != nil {
		r.t.Fatal(err)
	}
	return &remote{rig: r, Remote: connected}
}

var action, service = (*ros2.Node).RemoteAction, (*ros2.Node).RemoteService

func (r *remote) call(arguments string) (cancel func()) {
	return r.Call(arguments, func(err error) { r.outcomes = append(r.outcomes, err) })
}

func (r *remote) expect(want string) {
	r.t.Helper()
	r.until(want, func() bool { return len(r.outcomes) > 0 })
	if len(r.outcomes) != 1 || !strings.HasPrefix(fmt.Sprint(r.outcomes[0]), want) {
		r.t.Errorf("got %v, want %s", r.outcomes, want)
	}
	r.outcomes = nil
}

const success = "<nil>"

func TestAServiceSucceedsUnlessItSaysOtherwise(t *testing.T) {
	r := newRig(t).connect(service, "lamp", "std_srvs/SetBool")
	lamp.Serve(r.node("server"), func(on msgs.Bool, reply func(msgs.TriggerResponse)) {
		reply(msgs.TriggerResponse{Success: on.Data, Message: "it is stuck"})
	})
	r.call(`{"data": true}`)
	r.expect(success)
	r.call("")
	r.expect("lamp: it failed: it is stuck")
	r.call(`{"data": 1}`)
	r.expect("lamp: field data takes true or false, not 1")

	bus.Service[struct{}, struct{}]{Name: "beep", Type: "std_srvs/srv/Empty"}.Serve(r.node("beeper"),
		func(_ struct{}, reply func(struct{})) { reply(struct{}{}) })
	r = r.connect(service, "beep", "std_srvs/srv/Empty")
	r.call("{}")
	r.expect(success)
}

func TestAGoalHasItsArgumentsAndTheDefaultsOfItsType(t *testing.T) {
	r := newRig(t).connect(action, "navigate_to_pose", "nav2_msgs/action/NavigateToPose")
	nav2msgs.NavigateAction.Serve(r.node("server"), func(
		goal nav2msgs.Goal, _ func(nav2msgs.Feedback), finish func(nav2msgs.Result),
	) func() {
		finish(nav2msgs.Result{ErrorCode: uint16(goal.Pose.Pose.Position.X), ErrorMsg: fmt.Sprint(goal.Pose)})
		return func() {}
	})

	r.call(`{"pose": {"header": {"frame_id": "map", "stamp": {"sec": 3}}, "pose": {"position": {"x": 1.5}}}}`)
	r.expect("navigate_to_pose: it was aborted: {{3s map} {{1.5 0 0} {0 0 0 1}}}")
	r.call("")
	r.expect(success)
}

func TestListsOfMessagesAreFilled(t *testing.T) {
	d := newMissionRig(t)
	r := d.connect(action, "mission", "milou_msgs/Mission")
	r.call(`{"needs": ["a", "b"], "task": [{"kind": "sequence"}, {"place": {"name": "A"}}]}`)
	d.until("the goal", func() bool { return len(d.missions) > 0 })
	if m := d.missions[0]; fmt.Sprint(m.Needs) != "[a b]" || len(m.Task) != 2 || m.Task[1].Place.Name != "A" {
		t.Errorf("got %+v", m)
	}

	d.missions[0].finish(msgs.MissionResult{Status: msgs.MissionFailed, Reason: "no way"})
	r.expect("mission: it was aborted: no way")
}

func TestBadArgumentsAreRefusedByTheNameOfTheirField(t *testing.T) {
	n := newRig(t).node("client")
	for _, c := range []struct{ kind, arguments, want string }{
		{"std_srvs/Trigger", `{"a": 1}`, `unknown field "a"; no field is defined`},
		{"std_srvs/SetBool", `[true]`, "must be a JSON object, not [true]"},
		{"std_srvs/SetBool", `{"data": tr`, "must be a JSON object"},
		{"std_srvs/SetBool", `{"data": null}`, "field data takes true or false, not null"},
		{"nav_msgs/GetPlan", `{"goal": {"pos": {}}}`, `in goal: unknown field "pos"; did you mean "pose"?`},
		{"nav_msgs/GetPlan", `{"goal": 3}`, "field goal takes an object with header or pose, not 3"},
		{"nav_msgs/GetPlan", `{"tolerance": "1"}`, `field tolerance takes a number, not "1"`},
		{"nav_msgs/SetMap", `{"map": {"data": [1, 128]}}`, "map.data[1] takes a whole number from -128 to 127"},
		{"nav_msgs/SetMap", `{"map": {"info": {"width": 1.5}}}`, "a whole number from 0 to 4294967295, not 1.5"},
		{"sensor_msgs/SetCameraInfo", `{"camera_info": {"k": [1]}}`, "field camera_info.k takes a list of 9"},
		{"sensor_msgs/SetCameraInfo", `{"camera_info": {"k": [1, 0, 0, 0, 1, 0, 0, 0, 1]}}`, success},
		{"rcl_interfaces/DescribeParameters", `{"names": "a"}`, `field names takes a list, not "a"`},
	} {
		r, err := n.RemoteService("call", c.kind)
		if err == nil {
			err = r.Check(c.arguments)
		}
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s with %s: got %v", c.kind, c.arguments, err)
		}
	}
}

func TestABadNameOrTypeIsAnErrorThatLeavesTheBusRunning(t *testing.T) {
	r := newRig(t)
	n := r.node("client")
	for _, c := range []struct{ name, kind, want string }{
		{"dock", "no_msgs/Dock", "type no_msgs/action/Dock is not installed"},
		{"dock", "milou_msgs/Dock", "check its spelling"},
		{"dock", "std_srvs/srv/Trigger", "write it as package/action/Name"},
		{"dock", "", "write it as package/action/Name"},
		{"the dock", "milou_msgs/Skill", "is not a ROS 2 name"},
	} {
		if _, err := n.RemoteAction(c.name, c.kind); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%v: got %v", c, err)
		}
	}
	r.Advance(10 * time.Millisecond)
}
