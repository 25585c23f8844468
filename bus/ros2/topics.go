//go:build ros2

package ros2

import (
	"fmt"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/ros2/internal/rcl"
)

// A publisher is reliable, which suits every subscriber, unless it is lossy. A latched
// subscription is deep because each of many publishers has a last message.
var (
	publisherQoS = map[bus.Delivery]rcl.QoS{
		bus.Reliable: {Depth: 100},
		bus.Live:     {Depth: 5},
		bus.Latched:  {Depth: 1, TransientLocal: true},
		bus.Kept:     {Depth: 1, TransientLocal: true},
		bus.Lossy:    {Depth: 10, BestEffort: true},
	}
	subscriptionQoS = map[bus.Delivery]rcl.QoS{
		bus.Reliable: {Depth: 100},
		bus.Live:     {Depth: 5, BestEffort: true},
		bus.Latched:  {Depth: 20, TransientLocal: true},
		bus.Kept:     {Depth: 10},
		bus.Lossy:    {Depth: 200, BestEffort: true},
	}
)

// Advertise returns the function that publishes on a topic.
func (n *Node) Advertise(topic bus.Endpoint) func(any) {
	qos := publisherQoS[topic.Delivery]
	publisher, err := n.rcl.NewPublisher(topic.Name, topic.Type, topic.Body, qos)
	if err != nil {
		n.bus.Fail(err)
		return func(any) {}
	}

	n.health.links = append(n.health.links,
		&link{Endpoint: topic, fullName: publisher.Topic, qos: qos, outgoing: true})
	return func(message any) {
		if err := publisher.Publish(message); err != nil {
			n.bus.Fail(fmt.Errorf("publishing %s: %w", publisher.Topic, err))
		}
	}
}

// Subscribe has each message on a topic passed to receive.
func (n *Node) Subscribe(topic bus.Endpoint, receive func(any)) {
	qos := subscriptionQoS[topic.Delivery]
	subscription, err := n.rcl.NewSubscription(topic.Name, topic.Type, topic.Body, qos)
	if err != nil {
		n.bus.Fail(err)
		return
	}

	l := &link{Endpoint: topic, fullName: subscription.Topic, qos: qos, heardAt: n.bus.wall.steady()}
	n.health.links = append(n.health.links, l)
	n.sources = append(n.sources, source{l.fullName, &subscription.Ready, func() (bool, error) {
		message, err := subscription.Take()
		if message != nil {
			l.noteMessage(n, message)
			receive(message)
		}
		return message != nil, err
	}})
}
