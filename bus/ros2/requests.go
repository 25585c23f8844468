//go:build ros2

package ros2

import (
	"errors"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
)

// lastChance is how long a request is still awaited once it is unwanted. A service
// cannot be told to stop, and never says that it has lost a request.
const lastChance = 10 * time.Second

var errUnanswered = errors.New("its server has not answered; the call may yet be carried out")

// requestClient calls a service with requests that can be withdrawn.
type requestClient struct {
	*caller
	server   presence
	requests []*openRequest
}

type openRequest struct {
	body       any
	finish     func(response any, err error)
	sent       bool
	unwantedAt time.Duration // 0 while it is wanted
}

func (n *Node) connectRequests(service bus.Endpoint) *requestClient {
	c := &requestClient{caller: n.connect(service)}
	n.bus.wall.every(lookAgain, c.proceed)
	return c
}

func (c *requestClient) ask(body any, finish func(any, error)) (cancel func()) {
	r := &openRequest{body: body, finish: finish}
	c.requests = append(c.requests, r)
	c.node.bus.Post(c.proceed)

	return func() {
		if r.unwantedAt == 0 {
			r.unwantedAt = c.node.bus.wall.steady()
		}
	}
}

func (c *requestClient) proceed() {
	now := c.node.bus.wall.steady()
	ready, gone := c.server.look(now, c.available())

	for _, r := range slices.Clone(c.requests) {
		switch unwanted := r.unwantedAt != 0; {
		case unwanted && !r.sent:
			c.end(r, nil, c.server.whyUnsent())
		case unwanted && gone:
			c.end(r, nil, errGone)
		case unwanted && now-r.unwantedAt > lastChance:
			c.end(r, nil, errUnanswered)
		case ready && !r.sent:
			r.sent = true
			c.send(r.body, func(response any) { c.end(r, response, nil) })
		}
	}
}

func (c *requestClient) end(r *openRequest, response any, err error) {
	if i := slices.Index(c.requests, r); i >= 0 {
		c.requests = slices.Delete(c.requests, i, i+1)
		r.finish(response, err)
	}
}
