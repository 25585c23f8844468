//go:build ros2

package ros2

import (
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
)

const (
	// retryAfter is how long a request about a goal may go unanswered. Requests
	// are lost while a server is being discovered, and when it restarts.
	retryAfter = time.Second

	// maxInFlight is how many requests may await an answer at once. More would overflow the server's
	// queue.
	maxInFlight = 32

	// acceptTimeout is how long a server may take to accept a goal that cannot be sent again. The
	// client then asks for the result, which shows whether the server has the goal.
	acceptTimeout = 5 * time.Second
)

// The reasons for which a call can end with no answer.
var (
	errUnsent    = errors.New("it was cancelled before it was sent")
	errUnserved  = errors.New("nothing serves it; start its server, or check its name and type")
	errRefused   = errors.New("its server refused the goal")
	errForgotten = errors.New("its server lost the goal, perhaps in a restart; it may have been carried out")
	errGone      = errors.New("its server has gone; the call may have been carried out")
)

// actionClient is the client of one action. It asks for a result only once the status topic shows
// that the goal has ended, or no longer lists it. So no answer depends on a server's staying up. Of a
// server that is not Milou's it also asks on acceptance, since some drop a result as soon as it is made.
type actionClient struct {
	node                            *Node
	endpoint                        bus.Endpoint
	sendGoal, getResult, cancelGoal *serviceClient
	goals                           []*sentGoal // in the order of sending
	byID                            map[goalID]*sentGoal

	// atMostOnce is set unless goals are bus.Durable. No goal is then sent twice: a restarted server
	// would carry it out again, and rclcpp throws at an ID that it has already.
	atMostOnce bool
	server     presence
}

type sentGoal struct {
	goalRequest
	report func(any)
	finish func(resultResponse, error)

	sent     bool
	known    bool      // the server has answered the goal, or listed it
	state    goalState // as in the latest status message
	unwanted bool      // the caller has cancelled the goal
	sentAt   time.Duration
	askedAt  time.Duration // when the last request about the goal was sent; 0 if none is out
}

// ConnectAction returns the function that sends a goal to an action.
func (n *Node) ConnectAction(action bus.Endpoint) bus.Pursuer {
	c := n.connectAction(action)
	return func(goal any, report, finish func(any)) func() {
		return c.submit(goal, report, func(response resultResponse, _ error) { finish(response.Result) })
	}
}

func (n *Node) connectAction(action bus.Endpoint) *actionClient {
	parts := n.partsOf(action)
	_, durable := action.Body.(bus.Durable)
	c := &actionClient{node: n, endpoint: action, byID: map[goalID]*sentGoal{}, atMostOnce: !durable}
	n.Subscribe(parts.feedback, c.onFeedback)
	n.Subscribe(parts.status, c.onStatus)
	c.sendGoal = n.connect(parts.goal)
	c.getResult = n.connect(parts.result)
	c.cancelGoal = n.connect(parts.cancel)
	n.bus.wall.every(serverPollPeriod, c.advance)
	return c
}

func (c *actionClient) submit(goal any, report func(any), finish func(resultResponse, error)) func() {
	g := &sentGoal{goalRequest: goalRequest{Goal: goal}, report: report, finish: finish}
	_, _ = rand.Read(g.GoalID.UUID[:]) // it never fails
	c.goals = append(c.goals, g)
	c.byID[g.GoalID] = g
	if len(c.goals) <= maxInFlight {
		c.node.bus.Post(c.advance)
	}

	return func() {
		if c.atMostOnce && g.sent && !g.unwanted && c.byID[g.GoalID] != nil {
			c.cancel(g) // now, since a node that is shutting down has no later turn
		}
		g.unwanted = true
		g.askedAt = 0
	}
}

// Serves reports whether an action that the node has connected to has a server.
func (n *Node) Serves(action string) bool { return len(n.Servers(action)) > 0 }

// Servers returns the full names of the nodes that serve an action.
func (n *Node) Servers(action string) (nodes []string) {
	name, _ := n.rcl.Resolve(action)
	publishers, _ := n.rcl.Publishers(name + "/_action/status")
	for _, publisher := range publishers {
		nodes = append(nodes, publisher.Node)
	}
	return nodes
}

// GoalCanceller returns a function that asks an action's server to cancel every goal, whoever sent it, and
// one that reports whether there is a server. Both work though the bus does not spin.
func (n *Node) GoalCanceller(action, actionType string) (cancelAll func(), served func() bool) {
	c := n.connect(n.partsOf(bus.Endpoint{Name: action, Type: actionType}).cancel)
	return func() {
		if c.available() {
			_, _ = c.client.Send(cancelRequest{}) // the caller asks again
		}
	}, c.available
}

func (c *actionClient) onFeedback(message any) {
	feedback := message.(feedbackMessage)
	if g := c.byID[feedback.GoalID]; g != nil {
		g.report(feedback.Feedback)
	}
}

func (c *actionClient) onStatus(message any) {
	states := map[goalID]goalState{}
	for _, status := range message.(statusMessage).StatusList {
		states[status.GoalInfo.GoalID] = status.Status
	}

	for _, g := range c.goals {
		if state := states[g.GoalID]; state != g.state {
			g.state, g.known = state, true
			g.askedAt = 0
		}
	}
	c.advance()
}

// advance makes the request that each goal needs next.
func (c *actionClient) advance() {
	if len(c.goals) == 0 && !c.atMostOnce {
		return
	}
	now := c.node.bus.wall.steady()
	served := c.sendGoal.available() && c.getResult.available() && c.cancelGoal.available()
	gone := false
	if c.atMostOnce {
		served, gone = c.server.observe(now, served)
	}

	inFlight := 0
	for _, g := range slices.Clone(c.goals) {
		switch {
		case g.unwanted && !g.sent:
			c.fail(g, c.server.whyUnsent())
		case g.unwanted && gone:
			c.fail(g, errGone)
		case g.known && g.state != unknownGoal && !g.state.over() && (!g.unwanted || g.state == cancelling):
			// The server is at work on the goal, and its status will say when that is over.
		case now-g.askedAt < retryAfter,
			c.atMostOnce && g.sent && !g.known && now-g.sentAt < acceptTimeout:
			inFlight++
		case served && inFlight < maxInFlight:
			g.askedAt = now
			inFlight++
			c.sendNextRequest(g)
		}
	}
}

func (c *actionClient) sendNextRequest(g *sentGoal) {
	switch {
	case !g.known && (!g.sent || !c.atMostOnce):
		g.sent, g.sentAt = true, g.askedAt
		c.sendGoal.send(g.goalRequest, func(response any) { c.onAcceptance(g, response.(goalResponse)) })
	case g.state == unknownGoal || g.state.over():
		c.getResult.call(resultRequest{g.GoalID},
			func(response any) { c.onResult(g, response.(resultResponse)) })
	default:
		c.cancel(g)
	}
}

func (c *actionClient) cancel(g *sentGoal) {
	c.cancelGoal.call(cancelRequest{goalInfo{GoalID: g.GoalID}}, func(any) {})
}

func (c *actionClient) onAcceptance(g *sentGoal, response goalResponse) {
	g.known = true
	switch {
	case !c.atMostOnce: // a refusal may be of a repeat, so only the result can tell
	case !response.Accepted:
		c.fail(g, errRefused)
	case c.byID[g.GoalID] == nil:
		c.cancel(g) // the client has already given the goal up for lost
	default:
		c.getResult.call(resultRequest{g.GoalID}, func(response any) {
			if result := response.(resultResponse); result.Status != unknownGoal {
				c.end(g, result, nil)
			}
		})
	}
}

func (c *actionClient) onResult(g *sentGoal, response resultResponse) {
	if response.Status == unknownGoal {
		c.fail(g, errForgotten)
	} else {
		c.end(g, response, nil)
	}
}

func (c *actionClient) fail(g *sentGoal, why error) {
	c.end(g, resultResponse{Result: c.endpoint.Reply}, why)
}

func (c *actionClient) end(g *sentGoal, response resultResponse, err error) {
	if c.byID[g.GoalID] != nil {
		delete(c.byID, g.GoalID)
		c.goals = slices.DeleteFunc(c.goals, func(other *sentGoal) bool { return other == g })
		g.finish(response, err)
	}
}
