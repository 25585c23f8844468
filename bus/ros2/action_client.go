//go:build ros2

package ros2

import (
	"crypto/rand"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
)

const (
	// askAgain is how long a request about a goal may go unanswered. Requests
	// are lost while a server is being discovered, and when it restarts.
	askAgain = time.Second

	// mostAsked requests are made at a time, so as not to overflow the server's queue.
	mostAsked = 32
)

// actionClient asks for a result only once the status shows that there is one,
// or lacks the goal. So no answer depends on a server's staying up.
type actionClient struct {
	node                 *Node
	endpoint             bus.Endpoint
	send, fetch, abandon *caller
	goals                []*sentGoal // in order
	byID                 map[goalID]*sentGoal
}

type sentGoal struct {
	goalRequest
	report, finish func(any)

	sent, known bool      // to the server
	state       goalState // in the latest status
	unwanted    bool
	askedAt     time.Duration // 0 if no request is out
}

// ConnectAction returns the function that sends a goal to an action.
func (n *Node) ConnectAction(action bus.Endpoint) bus.Pursuer {
	parts := n.partsOf(action)
	c := &actionClient{node: n, endpoint: action, byID: map[goalID]*sentGoal{}}
	n.Subscribe(parts.feedback, c.takeFeedback)
	n.Subscribe(parts.status, c.takeStatus)
	c.send, c.fetch, c.abandon = n.connect(parts.goal), n.connect(parts.result), n.connect(parts.cancel)
	n.bus.wall.every(lookAgain, c.proceed)

	return func(goal any, report, finish func(any)) func() {
		g := &sentGoal{goalRequest: goalRequest{Goal: goal}, report: report, finish: finish}
		_, _ = rand.Read(g.GoalID.UUID[:]) // it never fails
		c.goals, c.byID[g.GoalID] = append(c.goals, g), g
		if len(c.goals) <= mostAsked {
			n.bus.Post(c.proceed)
		}

		return func() { g.unwanted, g.askedAt = true, 0 }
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
	if len(c.goals) == 0 {
		return
	}
	now, asked := c.node.bus.wall.steady(), 0
	served := c.send.available() && c.fetch.available() && c.abandon.available()

	for _, g := range slices.Clone(c.goals) {
		switch {
		case g.unwanted && !g.sent:
			c.end(g, c.endpoint.Reply)
		case g.known && g.state != unknownGoal && !g.state.over() && (!g.unwanted || g.state == cancelling):
		case now-g.askedAt < askAgain:
			asked++
		case served && asked < mostAsked:
			g.askedAt = now
			asked++
			c.ask(g)
		}
	}
}

func (c *actionClient) ask(g *sentGoal) {
	switch {
	case !g.known:
		g.sent = true
		c.send.call(g.goalRequest, func(any) { g.known = true }) // if refused, it has no result either
	case g.state == unknownGoal || g.state.over():
		c.fetch.call(resultRequest{g.GoalID}, func(response any) { c.end(g, response.(resultResponse).Result) })
	default:
		c.abandon.call(cancelRequest{goalInfo{GoalID: g.GoalID}}, func(any) {})
	}
}

func (c *actionClient) end(g *sentGoal, result any) {
	if c.byID[g.GoalID] != nil {
		delete(c.byID, g.GoalID)
		c.goals = slices.DeleteFunc(c.goals, func(other *sentGoal) bool { return other == g })
		g.finish(result)
	}
}
