// Package bus is all that a node sees of the world: topics, services, actions
// and a clock, with the meanings that ROS 2 gives them.
//
// A node is a deterministic machine. A bus calls it back on one goroutine, one
// call at a time, and never from within a call that the node is making. A
// message belongs to all who receive it, so no one changes it after sending.
//
// The package knows no message type and no node.
package bus

import (
	"time"

	"go.uber.org/zap"
)

// Endpoint names a topic, service or action.
type Endpoint struct {
	Name string // relative, as in "navigator/status"
	Type string // the ROS 2 type, as in "std_msgs/msg/Float32"

	Delivery Delivery // used only by a topic

	// Body is a zero value of the Go type of the message, request or goal. Report is a zero
	// feedback, and Reply is a zero response or result. Topic, Service and Action set all three.
	Body, Report, Reply any
}

// Delivery is a topic's quality of service: its QoS profile, in ROS 2.
type Delivery int

// The QoS profiles.
const (
	// Reliable gives a subscriber every message that is sent after it joins: reliable and volatile QoS.
	Reliable Delivery = iota

	// Live is for readings and commands, which must keep coming and are of no
	// use late. Subscribers take them as best effort, from any publisher.
	Live

	// Latched is Reliable, and also gives a late subscriber each publisher's last message: transient
	// local QoS.
	Latched

	// Kept is Reliable between nodes, which must not act on an old message. Only the publisher is
	// transient local, so a ROS 2 tool can still ask for the last message.
	Kept

	// Lossy is best effort at both ends, for many publishers that mend their own losses. Nothing is
	// sent twice, and a subscriber that is out of reach holds no publisher up.
	Lossy
)

// Port is one node's connection to a bus. Nodes use the clock and the log
// directly, and reach the rest through Topic, Service and Action, which add
// the types.
type Port interface {
	// Now returns the time on the bus's clock. It may jump back.
	Now() time.Duration

	// Every calls tick once a period.
	Every(period time.Duration, tick func())

	// Log returns the node's logger.
	Log() *zap.Logger

	// Advertise returns the function that publishes on a topic.
	Advertise(topic Endpoint) (publish func(message any))

	// Subscribe has each message on a topic passed to receive.
	Subscribe(topic Endpoint, receive func(message any))

	// ServeService answers the requests to a service.
	ServeService(service Endpoint, serve Responder)

	// ConnectService returns the function that calls a service.
	ConnectService(service Endpoint) Responder

	// ServeAction has serve execute each goal that is sent to an action.
	ServeAction(action Endpoint, serve Pursuer)

	// ConnectAction returns the function that sends a goal to an action.
	ConnectAction(action Endpoint) Pursuer
}

// Outcome is a result that can tell whether its goal was met. Any other result is taken for a success.
type Outcome interface{ Succeeded() bool }

// Resumable is a goal that can be taken up part way, by a server that has been
// restarted. Each method returns a goal of the same type.
type Resumable interface {
	// Given returns what is left of the goal after some feedback.
	Given(feedback any) any

	// After returns the goal as it should be sent once the given time has elapsed.
	After(elapsed time.Duration) any
}

// Durable is a goal that its server must record before the client is told that it is accepted. The
// server shows that the goal is recorded by sending its first feedback, or its result. Such a goal
// may be sent again after a restart, so the server knows it by an ID. Any other goal is sent at
// most once.
type Durable interface {
	// Identified returns the goal with an ID, unless it has one of its own.
	Identified(id string) any
}

// Responder handles or sends a service's request. It calls reply at most once, at once or later.
type Responder func(request any, reply func(response any))

// Pursuer executes or sends an action's goal. It calls report with feedback any number of times,
// and finish with the result at most once. Calling cancel asks it to finish early.
type Pursuer func(goal any, report, finish func(any)) (cancel func())
