//go:build ros2

package ros2

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/ros2/internal/rcl"
)

// Remote is an action or service whose type is known only at run time.
type Remote struct {
	node            *Node
	endpoint        bus.Endpoint
	request, answer rcl.Shape
	send            func(request any, done func(error)) (cancel func())
}

// RemoteAction connects to an action. Its type is as in "nav2_msgs/action/Spin",
// or "nav2_msgs/Spin".
func (n *Node) RemoteAction(name, typeName string) (*Remote, error) {
	r, err := n.remote(name, typeName, "action", "_Goal", "_Result")
	if err != nil {
		return nil, err
	}

	client := n.connectAction(r.endpoint)
	r.send = func(goal any, done func(error)) func() {
		return client.submit(goal, func(any) {}, func(response resultResponse, err error) {
			if err == nil {
				err = r.failure(response.Status, response.Result)
			}
			done(err)
		})
	}
	return r, nil
}

// RemoteService connects to a service. Its type is as in "std_srvs/srv/Trigger",
// or "std_srvs/Trigger".
func (n *Node) RemoteService(name, typeName string) (*Remote, error) {
	r, err := n.remote(name, typeName, "srv", "_Request", "_Response")
	if err != nil {
		return nil, err
	}

	client := n.connectRequests(r.endpoint)
	r.send = func(request any, done func(error)) func() {
		return client.ask(request, func(response any, err error) {
			if err == nil {
				err = r.failure(succeeded, response)
			}
			done(err)
		})
	}
	return r, nil
}

// remote returns a Remote that cannot send yet. It checks the name and the type first, since a
// fault in either would fail the whole bus.
func (n *Node) remote(name, typeName, kind, request, answer string) (_ *Remote, err error) {
	parts := strings.Split(typeName, "/")
	if len(parts) == 2 {
		parts = slices.Insert(parts, 1, kind)
	}
	if len(parts) != 3 || parts[1] != kind || slices.Contains(parts, "") {
		return nil, fmt.Errorf("the type of %s is %q; write it as package/%s/Name", name, typeName, kind)
	}
	if _, err := n.rcl.Resolve(name); err != nil {
		return nil, fmt.Errorf("%q is not a ROS 2 name; use letters, digits, _ and /", name)
	}

	r := &Remote{node: n}
	typeName = strings.Join(parts, "/")
	if r.request, err = rcl.Describe(typeName + request); err == nil {
		r.answer, err = rcl.Describe(typeName + answer)
	}
	if errors.Is(err, rcl.ErrNotInstalled) {
		return nil, fmt.Errorf("type %s is not installed; check its spelling, install package %s,"+
			" and source its workspace", typeName, parts[0])
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use type %s: %w", typeName, err)
	}

	r.endpoint = bus.Endpoint{
		Name: name, Type: typeName,
		Body: r.request.Default.Interface(), Report: struct{}{}, Reply: r.answer.Default.Interface(),
	}
	return r, nil
}

// Check says what is wrong with the arguments for a call, if anything.
func (r *Remote) Check(arguments string) error {
	_, err := messageFromJSON(r.request, arguments)
	return r.withName(err)
}

// Call waits for there to be a server, and sends it one request or goal, never two. The arguments
// are a JSON object keyed by the message's field names, or empty. Later done is called once, with
// nil for a success.
//
// After cancel, a call that has not been sent never is. A call that has been sent ends when its
// server says so, or has gone.
func (r *Remote) Call(arguments string, done func(error)) (cancel func()) {
	request, err := messageFromJSON(r.request, arguments)
	if err != nil {
		r.node.bus.Post(func() { done(r.withName(err)) })
		return func() {}
	}
	return r.send(request, func(err error) { done(r.withName(err)) })
}

func (r *Remote) withName(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", r.endpoint.Name, err)
}

// failure returns the error that a result or response reports, or nil for a success. It goes by
// the customary field names: success, message, reason and error_msg.
func (r *Remote) failure(state goalState, answer any) error {
	field := func(name string) any {
		if i := slices.Index(r.answer.Names, name); i >= 0 {
			return reflect.ValueOf(answer).Field(i).Interface()
		}
		return nil
	}

	var why string
	switch success, hasSuccess := field("success").(bool); {
	case state == cancelled:
		why = "it was cancelled"
	case state != succeeded:
		why = "it was aborted"
	case hasSuccess && !success:
		why = "it failed"
	default:
		return nil
	}

	for _, name := range []string{"message", "reason", "error_msg"} {
		if text, _ := field(name).(string); text != "" {
			why += ": " + text
		}
	}
	return errors.New(why)
}
