//go:build ros2

package ros2

import (
	"maps"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/ros2/internal/rcl"
)

const (
	// serverPollPeriod is how often a client looks for a server that it lacks.
	serverPollPeriod = 100 * time.Millisecond

	// maxUnsent is how many requests may wait for a server. Beyond that, the oldest is dropped.
	maxUnsent = 100

	// callLife is how long a call may go unanswered before it is given up for lost.
	callLife = 15 * time.Minute

	// discoveryTime is how long a server must have been there, or gone, for that to be
	// relied on. The two ends of a service do not find each other at the same moment.
	discoveryTime = 300 * time.Millisecond
)

// ServeService answers the requests to a service.
func (n *Node) ServeService(service bus.Endpoint, serve bus.Responder) {
	var respond func(rcl.RequestID, any)
	respond = n.serve(service, func(request any, from rcl.RequestID) {
		replied := false
		serve(request, func(response any) {
			if !replied {
				replied = true
				respond(from, response)
			}
		})
	})
}

// serve passes on each request with its sender, and returns the function that responds.
func (n *Node) serve(endpoint bus.Endpoint, receive func(any, rcl.RequestID)) func(rcl.RequestID, any) {
	service, err := n.rcl.NewService(endpoint.Name, endpoint.Type, endpoint.Body, endpoint.Reply)
	if err != nil {
		n.bus.Fail(err)
		return func(rcl.RequestID, any) {}
	}

	n.sources = append(n.sources, source{endpoint.Name, &service.Ready, func() (bool, error) {
		request, from, err := service.Take()
		if request != nil {
			receive(request, from)
		}
		return request != nil, err
	}})
	return func(to rcl.RequestID, response any) {
		if err := service.Respond(to, response); err != nil {
			n.health.noteIncident("cannot answer a request to " + endpoint.Name + ": " + err.Error())
		}
	}
}

// serveTypes describes the node's message types to tools that lack them, such as ros2 bag and Foxglove.
func (n *Node) serveTypes() {
	service, err := n.rcl.NewTypeService()
	n.bus.Fail(err)
	if service != nil {
		n.sources = append(n.sources, source{"~/get_type_description", &service.Ready, service.Answer})
	}
}

// ConnectService returns the function that calls a service.
func (n *Node) ConnectService(service bus.Endpoint) bus.Responder { return n.connect(service).call }

// serviceClient is the client's end of a service.
type serviceClient struct {
	node   *Node
	client *rcl.Client // nil if the bus has failed
	unsent []call
	sent   map[int64]call
}

type call struct {
	request any
	reply   func(any)
	at      time.Duration
}

func (n *Node) connect(endpoint bus.Endpoint) *serviceClient {
	client, err := n.rcl.NewClient(endpoint.Name, endpoint.Type, endpoint.Body, endpoint.Reply)
	c := &serviceClient{node: n, client: client, sent: map[int64]call{}}
	if err != nil {
		n.bus.Fail(err)
		return c
	}

	n.sources = append(n.sources, source{endpoint.Name, &client.Ready, c.take})
	n.bus.wall.every(serverPollPeriod, func() {
		now := n.bus.wall.steady()
		maps.DeleteFunc(c.sent, func(_ int64, old call) bool { return now-old.at > callLife })
		c.flush()
	})
	return c
}

func (c *serviceClient) available() bool { return c.client != nil && c.client.Available() }

func (c *serviceClient) call(request any, reply func(any)) {
	c.unsent = append(c.unsent[max(0, len(c.unsent)+1-maxUnsent):], call{request: request, reply: reply})
	c.flush()
}

func (c *serviceClient) flush() {
	if len(c.unsent) == 0 || !c.available() {
		return
	}

	for _, next := range c.unsent {
		c.send(next.request, next.reply)
	}
	c.unsent = nil
}

// send sends a request now or never.
func (c *serviceClient) send(request any, reply func(any)) {
	number, err := c.client.Send(request)
	if err != nil {
		c.node.health.noteIncident("cannot call " + c.client.Service + ": " + err.Error())
		return
	}
	c.sent[number] = call{reply: reply, at: c.node.bus.wall.steady()}
}

func (c *serviceClient) take() (bool, error) {
	response, number, err := c.client.Take()
	if answered, ok := c.sent[number]; ok && response != nil {
		delete(c.sent, number)
		answered.reply(response)
	}
	return response != nil, err
}

// presence is whether a server is there, and since when that has been so.
type presence struct {
	there bool
	since time.Duration
}

// observe records whether the server is there now. Just after a change, the server is neither
// ready nor gone.
func (p *presence) observe(now time.Duration, there bool) (ready, gone bool) {
	if there != p.there {
		p.there, p.since = there, now
	}
	settled := now-p.since >= discoveryTime
	return settled && there, settled && !there
}

// whyUnsent explains a call that was cancelled while it waited.
func (p *presence) whyUnsent() error {
	if p.there {
		return errUnsent
	}
	return errUnserved
}
