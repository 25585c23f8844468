//go:build ros2

package ros2

import (
	"fmt"
	"path"
	"reflect"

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
		if !qos.TransientLocal && !publisher.Heard() {
			return
		}
		if err := publisher.Publish(message); err != nil {
			n.bus.Fail(fmt.Errorf("publishing %s: %w", publisher.Topic, err))
		}
	}
}

// Alias gives a topic a second name, unless the user has remapped it. Later subscriptions listen to both
// names, and only to the alias once that has been heard.
func (n *Node) Alias(topic, alias string) {
	if name, _ := n.rcl.Resolve(topic); name == path.Join(path.Dir(n.Name()), topic) {
		n.aliases[topic] = alias
	}
}

// Peers returns the message types of the publishers of a topic, and those of its subscribers.
func (n *Node) Peers(topic string) (published, subscribed []string) {
	name, _ := n.rcl.Resolve(topic)
	types := func(peers []rcl.Peer, _ error) (all []string) { // examineLinks reports any error
		for _, peer := range peers {
			all = append(all, peer.Type)
		}
		return all
	}
	return types(n.rcl.Publishers(name)), types(n.rcl.Subscribers(name))
}

// Resolve returns the full name of a topic, after remapping.
func (n *Node) Resolve(topic string) (string, error) { return n.rcl.Resolve(topic) }

// Subscribe has each message on a topic passed to receive.
func (n *Node) Subscribe(topic bus.Endpoint, receive func(any)) {
	alias, aliasHeard := topic, false
	alias.Name = n.aliases[topic.Name]
	first := n.subscribe(topic, func(message any) {
		if !aliasHeard {
			receive(message)
		}
	})
	if alias.Name == "" {
		return
	}
	second := n.subscribe(alias, func(message any) {
		aliasHeard = true
		receive(message)
	})
	first.twin, second.twin = second, first
}

func (n *Node) subscribe(topic bus.Endpoint, receive func(any)) *link {
	qos := subscriptionQoS[topic.Delivery]
	for _, l := range n.health.links { // a latched topic is not shared, since each receiver needs its past
		if !l.outgoing && !qos.TransientLocal && l.Name == topic.Name && l.qos == qos &&
			reflect.TypeOf(l.Body) == reflect.TypeOf(topic.Body) && l.Type == topic.Type {
			l.receivers = append(l.receivers, receive)
			return l
		}
	}
	subscription, err := n.rcl.NewSubscription(topic.Name, topic.Type, topic.Body, qos)
	if err != nil {
		n.bus.Fail(err)
		return &link{}
	}

	l := &link{Endpoint: topic, fullName: subscription.Topic, qos: qos, heardAt: n.bus.wall.steady()}
	l.receivers, n.health.links = append(l.receivers, receive), append(n.health.links, l)
	n.sources = append(n.sources, source{l.fullName, &subscription.Ready, func() (bool, error) {
		message, err := subscription.Take()
		if message != nil {
			l.noteMessage(n, message)
			for _, receive := range l.receivers {
				receive(message)
			}
		}
		return message != nil, err
	}})
	return l
}
