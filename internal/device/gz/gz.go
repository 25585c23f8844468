// Package gz speaks to Gazebo Harmonic over gz-transport. It also starts the child processes that
// Gazebo needs: its server, and the driver's watchdog. It knows the few messages that Milou needs,
// and no robot. Open needs the build tag "gazebo".
package gz

import "time"

// Node is a connection to Gazebo. Any goroutine may use it.
type Node interface {
	// Subscribe has each message on a topic passed to receive, on another goroutine.
	Subscribe(topic string, receive func(Message)) error

	// Advertise returns the function that publishes on a topic.
	Advertise(topic, messageType string) (publish func(Message) error, err error)

	// Request calls a service that answers with a gz.msgs.Boolean. An answer of false is an error.
	Request(service, messageType string, request Message, timeout time.Duration) error

	// Close ends the subscriptions.
	Close()
}

// Topic returns the topic of a part of a model: "cmd_vel", "odometry", "scan", "sonar", "pose" or
// "contacts".
func Topic(model, part string) string { return "/model/" + model + "/" + part }
