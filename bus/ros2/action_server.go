//go:build ros2

package ros2

import (
	"encoding/hex"
	"reflect"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/ros2/internal/rcl"
)

// A result can be fetched for keepResult, while it is among the last maxResults.
const (
	keepResult = 15 * time.Minute
	maxResults = 1000
)

type actionServer struct {
	node     *Node
	endpoint bus.Endpoint
	pursue   bus.Pursuer

	answerGoal, answerResult, answerCancel func(rcl.RequestID, any)
	publishFeedback, publishStatus         func(any)

	goals    map[goalID]*servedGoal
	live     []*servedGoal // in the order of arrival
	ended    []*servedGoal // in the order of ending
	answers  []func()      // wait for the goals to be saved
	stale    bool          // the status is yet to be published
	revision uint64        // of what SaveGoals returns
}

type servedGoal struct {
	goalInfo
	state  goalState
	cancel func()

	held     bool            // it is durable, and the node has yet to speak of it
	senders  []rcl.RequestID // wait for it to be accepted
	answered bool            // they have been told, so feedback can go straight out

	body    any           // what is left of the goal
	encoded []byte        // the same, once it has been saved
	since   time.Duration // when it was put so, in steady time
	waiting []rcl.RequestID

	result  any
	endedAt time.Duration
}

// ServeAction pursues the goals that are sent to an action. It accepts them all,
// but a bus.Durable one only once the node has reported on it or finished it.
func (n *Node) ServeAction(action bus.Endpoint, pursue bus.Pursuer) {
	parts := n.partsOf(action)
	s := &actionServer{node: n, endpoint: action, pursue: pursue, goals: map[goalID]*servedGoal{}}
	s.publishFeedback, s.publishStatus = n.Advertise(parts.feedback), n.Advertise(parts.status)
	s.answerGoal = n.serve(parts.goal, s.takeGoal)
	s.answerCancel = n.serve(parts.cancel, s.takeCancel)
	s.answerResult = n.serve(parts.result, s.takeResultRequest)

	n.servers = append(n.servers, s)
	n.bus.wall.every(time.Minute, s.changed)
}

func (s *actionServer) takeGoal(message any, from rcl.RequestID) {
	request := message.(goalRequest)

	switch g := s.goals[request.GoalID]; {
	case g == nil:
		s.start(&servedGoal{
			goalInfo: goalInfo{request.GoalID, s.node.Now()}, body: request.Goal, senders: []rcl.RequestID{from},
		})
	case g.held:
		g.senders = append(g.senders, from)
	default:
		s.later(s.answerGoal, from, goalResponse{Stamp: s.node.Now()})
	}
}

// start pursues a goal. One that is resumed has no sender, since it was accepted before.
func (s *actionServer) start(g *servedGoal) {
	g.state, g.since = executing, s.node.clock.steady()
	s.goals[g.GoalID], s.live = g, append(s.live, g)

	if durable, ok := g.body.(bus.Durable); ok {
		g.body, g.held = durable.Identified(hex.EncodeToString(g.GoalID.UUID[:])), len(g.senders) > 0
	}
	if !g.held {
		s.accept(g)
	}

	g.cancel = s.pursue(g.body,
		func(feedback any) { s.report(g, feedback) },
		func(result any) { s.finish(g, result) })
}

func (s *actionServer) accept(g *servedGoal) {
	for _, sender := range g.senders {
		s.later(s.answerGoal, sender, goalResponse{Accepted: true, Stamp: g.Stamp})
	}
	g.held, g.senders = false, nil
	s.answers = append(s.answers, func() { g.answered = true })
	s.changed()
}

func (s *actionServer) report(g *servedGoal, feedback any) {
	if g.state.over() {
		return
	}
	if g.held {
		s.accept(g)
	}

	// rclcpp drops feedback that comes before the acceptance.
	if message := (feedbackMessage{g.GoalID, feedback}); g.answered {
		s.publishFeedback(message)
	} else {
		s.answers = append(s.answers, func() { s.publishFeedback(message) })
	}

	if resumable, ok := g.body.(bus.Resumable); ok {
		if left := resumable.Given(feedback); !reflect.DeepEqual(left, g.body) {
			g.body, g.encoded = left, nil
			s.revision++
		}
	}
}

func (s *actionServer) finish(g *servedGoal, result any) {
	switch outcome, tells := result.(bus.Outcome); {
	case g.state.over():
		return
	case tells && outcome.Succeeded():
		g.state = succeeded
	case g.state == cancelling:
		g.state = cancelled
	case tells:
		g.state = aborted
	default:
		g.state = succeeded
	}

	if g.held {
		s.accept(g)
	}
	for _, asker := range g.waiting {
		s.later(s.answerResult, asker, resultResponse{g.state, result})
	}
	g.result, g.endedAt, g.body, g.encoded, g.waiting = result, s.node.bus.wall.steady(), nil, nil, nil
	s.live = slices.DeleteFunc(s.live, func(other *servedGoal) bool { return other == g })
	s.ended = append(s.ended, g)
	s.changed()
}

func (s *actionServer) takeResultRequest(message any, from rcl.RequestID) {
	switch g := s.goals[message.(resultRequest).GoalID]; {
	case g == nil:
		s.answerResult(from, resultResponse{unknownGoal, s.endpoint.Reply})
	case g.state.over():
		s.answerResult(from, resultResponse{g.state, g.result})
	default:
		g.waiting = append(g.waiting, from)
		s.revision++
	}
}

// takeCancel cancels the goal with the ID and those up to the stamp, or with
// neither all goals.
func (s *actionServer) takeCancel(message any, from rcl.RequestID) {
	asked := message.(cancelRequest).GoalInfo

	var response cancelResponse
	var chosen []*servedGoal
	for _, g := range s.live {
		if asked == (goalInfo{}) || g.GoalID == asked.GoalID || asked.Stamp > 0 && g.Stamp <= asked.Stamp {
			chosen, response.GoalsCanceling = append(chosen, g), append(response.GoalsCanceling, g.goalInfo)
		}
	}

	switch {
	case len(chosen) > 0:
		response.ReturnCode = cancelAccepted
	case asked.GoalID == goalID{}:
		response.ReturnCode = cancelRefused
	case s.goals[asked.GoalID] == nil:
		response.ReturnCode = cancelUnknown
	default:
		response.ReturnCode = cancelTooLate
	}
	s.later(s.answerCancel, from, response)

	for _, g := range chosen {
		s.cancel(g)
	}
}

func (s *actionServer) cancel(g *servedGoal) {
	if g.state == executing {
		g.state = cancelling
		s.changed()
		g.cancel()
	}
}

// later answers once the goals have been saved, so that no restart undoes what a
// client has been told.
func (s *actionServer) later(answer func(rcl.RequestID, any), to rcl.RequestID, response any) {
	s.answers = append(s.answers, func() { answer(to, response) })
	s.changed()
}

// changed has the status published once the calls in hand are over.
func (s *actionServer) changed() {
	s.revision++
	if !s.stale {
		s.stale = true
		s.node.bus.Post(s.publish)
	}
}

func (s *actionServer) publish() {
	if s.node.keepGoals != nil {
		s.node.keepGoals()
	}
	for _, answer := range s.answers {
		answer()
	}
	s.answers = nil

	now := s.node.bus.wall.steady()
	for len(s.ended) > maxResults || len(s.ended) > 0 && now-s.ended[0].endedAt > keepResult {
		delete(s.goals, s.ended[0].GoalID)
		s.ended = s.ended[1:]
	}

	var status statusMessage
	for _, g := range slices.Concat(s.ended, s.live) {
		if !g.held {
			status.StatusList = append(status.StatusList, goalStatus{g.goalInfo, g.state})
		}
	}
	s.publishStatus(status)
	s.stale = false
}
