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
	// askAgain is how long a request about a goal may go unanswered. Requests
	// are lost while a server is being discovered, and when it restarts.
	askAgain = time.Second

	// maxAsked requests are made at a time, so as not to overflow the server's queue.
	maxAsked = 32

	// acceptance is how long a server may take over a goal that cannot be sent
	// again. It is then asked for the result, which shows whether it has the goal.
	acceptance = 5 * time.Second
)

// Why a call ended with no answer.
var (
	errUnsent    = errors.New("it was cancelled before it was sent")
	errUnserved  = errors.New("nothing serves it; start its server, or check its name and type")
	errRefused   = errors.New("its server refused the goal")
	errForgotten = errors.New("its server lost the goal, perhaps in a restart; it may have been carried out")
	errGone      = errors.New("its server has gone; the call may have been carried out")
)

// actionClient asks for a result only once the status shows that there is one,
// or lacks the goal. So no answer depends on a server's staying up.
type actionClient struct {
	node                 *Node
	endpoint             bus.Endpoint
	send, fetch, abandon *caller
	goals                []*sentGoal // in order
	byID                 map[goalID]*sentGoal

	// Unless goals are bus.Durable, each is sent only once. A restarted server
	// would carry it out again, and rclcpp throws at an ID that it has already.
	once   bool
	server presence
}

type sentGoal struct {
	goalRequest
	report func(any)
	finish func(resultResponse, error)

	sent, known bool      // to the server
	state       goalState // in the latest status
	unwanted    bool
	sentAt      time.Duration
	askedAt     time.Duration // 0 if no request is out
}

// ConnectAction returns the function that sends a goal to an action.
func (n *Node) ConnectAction(action bus.Endpoint) bus.Pursuer {
	c := n.connectAction(action)
	return func(goal any, report, finish func(any)) func() {
		return c.pursue(goal, report, func(response resultResponse, _ error) { finish(response.Result) })
	}
}

func (n *Node) connectAction(action bus.Endpoint) *actionClient {
	parts := n.partsOf(action)
	_, durable := action.Body.(bus.Durable)
	c := &actionClient{node: n, endpoint: action, byID: map[goalID]*sentGoal{}, once: !durable}
	n.Subscribe(parts.feedback, c.takeFeedback)
	n.Subscribe(parts.status, c.takeStatus)
	c.send, c.fetch, c.abandon = n.connect(parts.goal), n.connect(parts.result), n.connect(parts.cancel)
	n.bus.wall.every(lookAgain, c.proceed)
	return c
}

func (c *actionClient) pursue(goal any, report func(any), finish func(resultResponse, error)) func() {
	g := &sentGoal{goalRequest: goalRequest{Goal: goal}, report: report, finish: finish}
	_, _ = rand.Read(g.GoalID.UUID[:]) // it never fails
	c.goals, c.byID[g.GoalID] = append(c.goals, g), g
	if len(c.goals) <= maxAsked {
		c.node.bus.Post(c.proceed)
	}

	return func() {
		if c.once && g.sent && !g.unwanted && c.byID[g.GoalID] != nil {
			c.cancel(g) // now, since a node that is shutting down has no later turn
		}
		g.unwanted, g.askedAt = true, 0
	}
}

// Serves reports whether an action that the node has connected to has a server.
func (n *Node) Serves(action string) bool {
	name, _ := n.rcl.Resolve(action)
	publishers, _ := n.rcl.Publishers(name + "/_action/status")
	return len(publishers) > 0
}

func (c *actionClient) takeFeedback(message any) {
	feedback := message.(feedbackMessage)
	if g := c.byID[feedback.GoalID]; g != nil {
		g.report(feedback.Feedback)
	}
}

func (c *actionClient) takeStatus(message any) {
	states := map[goalID]goalState{}
	for _, status := range message.(statusMessage).StatusList {
		states[status.GoalInfo.GoalID] = status.Status
	}

	for _, g := range c.goals {
		if state := states[g.GoalID]; state != g.state {
			g.state, g.known, g.askedAt = state, true, 0
		}
	}
	c.proceed()
}

// proceed makes the request that each goal needs next.
func (c *actionClient) proceed() {
	if len(c.goals) == 0 && !c.once {
		return
	}
	now, asked := c.node.bus.wall.steady(), 0
	served, gone := c.send.available() && c.fetch.available() && c.abandon.available(), false
	if c.once {
		served, gone = c.server.look(now, served)
	}

	for _, g := range slices.Clone(c.goals) {
		switch {
		case g.unwanted && !g.sent:
			c.fail(g, c.server.whyUnsent())
		case g.unwanted && gone:
			c.fail(g, errGone)
		case g.known && g.state != unknownGoal && !g.state.over() && (!g.unwanted || g.state == cancelling):
		case now-g.askedAt < askAgain, c.once && g.sent && !g.known && now-g.sentAt < acceptance:
			asked++
		case served && asked < maxAsked:
			g.askedAt = now
			asked++
			c.ask(g)
		}
	}
}

func (c *actionClient) ask(g *sentGoal) {
	switch {
	case !g.known && (!g.sent || !c.once):
		g.sent, g.sentAt = true, g.askedAt
		c.send.send(g.goalRequest, func(response any) { c.takeAcceptance(g, response.(goalResponse)) })
	case g.state == unknownGoal || g.state.over():
		c.fetch.call(resultRequest{g.GoalID}, func(response any) { c.takeResult(g, response.(resultResponse)) })
	default:
		c.cancel(g)
	}
}

func (c *actionClient) cancel(g *sentGoal) {
	c.abandon.call(cancelRequest{goalInfo{GoalID: g.GoalID}}, func(any) {})
}

func (c *actionClient) takeAcceptance(g *sentGoal, response goalResponse) {
	switch g.known = true; {
	case !c.once: // a refusal may be of a repeat, so only the result can tell
	case !response.Accepted:
		c.fail(g, errRefused)
	case c.byID[g.GoalID] == nil:
		c.cancel(g) // it was given up for lost
	}
}

func (c *actionClient) takeResult(g *sentGoal, response resultResponse) {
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
