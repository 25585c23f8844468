//go:build ros2

package ros2

import (
	"errors"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
)

// cancelTimeout is how long a cancelled request is still awaited. A service cannot be told to
// stop, and never says that it has lost a request.
const cancelTimeout = 10 * time.Second

var errUnanswered = errors.New("its server has not answered; the call may yet be carried out")

// requestClient calls a service with requests that can be withdrawn.
type requestClient struct {
	*serviceClient
	server   presence
	requests []*openRequest
}

type openRequest struct {
	body       any
	finish     func(response any, err error)
	sent       bool
	unwantedAt time.Duration // when the caller cancelled the request; 0 until then
}

func (n *Node) connectRequests(service bus.Endpoint) *requestClient {
	c := &requestClient{serviceClient: n.connect(service)}
	n.bus.wall.every(serverPollPeriod, c.advance)
	return c
}

func (c *requestClient) ask(body any, finish func(any, error)) (cancel func()) {
	r := &openRequest{body: body, finish: finish}
	c.requests = append(c.requests, r)
	c.node.bus.Post(c.advance)

	return func() {
		if r.unwantedAt == 0 {
			r.unwantedAt = c.node.bus.wall.steady()
		}
	}
}

func (c *requestClient) advance() {
	now := c.node.bus.wall.steady()
	ready, gone := c.server.observe(now, c.available())

	for _, r := range slices.Clone(c.requests) {
		switch unwanted := r.unwantedAt != 0; {
		case unwanted && !r.sent:
			c.end(r, nil, c.server.whyUnsent())
		case unwanted && gone:
			c.end(r, nil, errGone)
		case unwanted && now-r.unwantedAt > cancelTimeout:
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
