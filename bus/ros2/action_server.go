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

// A result can be fetched for resultLife after its goal ends, while it is among the last maxResults.
const (
	resultLife = 15 * time.Minute
	maxResults = 1000
)

// actionServer is the server of one action.
type actionServer struct {
	node     *Node
	endpoint bus.Endpoint
	pursue   bus.Pursuer

	answerGoal, answerResult, answerCancel func(rcl.RequestID, any)
	publishFeedback, publishStatus         func(any)

	goals    map[goalID]*servedGoal
	live     []*servedGoal // in the order of arrival
	ended    []*servedGoal // in the order of ending
	answers  []func()      // replies and feedback to send once the goals have been saved
	stale    bool          // the status is yet to be published
	revision uint64        // rises whenever what SaveGoals returns may have changed
}

type servedGoal struct {
	goalInfo
	state  goalState
	cancel func()

	held     bool            // the goal is bus.Durable, and the node has yet to report on it
	senders  []rcl.RequestID // the send_goal requests that await the acceptance
	answered bool            // the acceptance has been sent, so feedback can go straight out

	body    any             // what is left of the goal
	encoded []byte          // body in CBOR; nil until it has been saved
	since   time.Duration   // when this server started on the goal, in steady time
	waiting []rcl.RequestID // the get_result requests that await the result

	result  any
	endedAt time.Duration
}

// ServeAction executes the goals that are sent to an action. It accepts them all, but a
// bus.Durable one only once the node has reported on it or finished it.
func (n *Node) ServeAction(action bus.Endpoint, pursue bus.Pursuer) {
	parts := n.partsOf(action)
	s := &actionServer{node: n, endpoint: action, pursue: pursue, goals: map[goalID]*servedGoal{}}
	s.publishFeedback, s.publishStatus = n.Advertise(parts.feedback), n.Advertise(parts.status)
	s.answerGoal = n.serve(parts.goal, s.onGoal)
	s.answerCancel = n.serve(parts.cancel, s.onCancel)
	s.answerResult = n.serve(parts.result, s.onResultRequest)

	n.servers = append(n.servers, s)
	n.bus.wall.every(time.Minute, s.changed)
}

func (s *actionServer) onGoal(message any, from rcl.RequestID) {
	request := message.(goalRequest)

	switch g := s.goals[request.GoalID]; {
	case g == nil:
		s.start(&servedGoal{
			goalInfo: goalInfo{request.GoalID, s.node.Now()}, body: request.Goal, senders: []rcl.RequestID{from},
		})
	case g.held:
		g.senders = append(g.senders, from)
	default:
		s.answerOnceSaved(s.answerGoal, from, goalResponse{Stamp: s.node.Now()})
	}
}

// start executes a goal. A resumed goal has no sender, since it was accepted before the restart.
func (s *actionServer) start(g *servedGoal) {
	g.state, g.since = executing, s.node.clock.steady()
	s.goals[g.GoalID] = g
	s.live = append(s.live, g)

	if durable, ok := g.body.(bus.Durable); ok {
		g.body = durable.Identified(hex.EncodeToString(g.GoalID.UUID[:]))
		g.held = len(g.senders) > 0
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
		s.answerOnceSaved(s.answerGoal, sender, goalResponse{Accepted: true, Stamp: g.Stamp})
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
	message := feedbackMessage{g.GoalID, feedback}
	if g.answered {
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
	switch outcome, isOutcome := result.(bus.Outcome); {
	case g.state.over():
		return
	case isOutcome && outcome.Succeeded():
		g.state = succeeded
	case g.state == cancelling:
		g.state = cancelled
	case isOutcome:
		g.state = aborted
	default:
		g.state = succeeded
	}

	if g.held {
		s.accept(g)
	}
	for _, asker := range g.waiting {
		s.answerOnceSaved(s.answerResult, asker, resultResponse{g.state, result})
	}
	g.result, g.endedAt = result, s.node.bus.wall.steady()
	g.body, g.encoded, g.waiting = nil, nil, nil
	s.live = slices.DeleteFunc(s.live, func(other *servedGoal) bool { return other == g })
	s.ended = append(s.ended, g)
	s.changed()
}

func (s *actionServer) onResultRequest(message any, from rcl.RequestID) {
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

// onCancel cancels the goal that has the request's ID, and every goal accepted up to the request's
// stamp. A request with neither cancels all goals.
func (s *actionServer) onCancel(message any, from rcl.RequestID) {
	asked := message.(cancelRequest).GoalInfo

	var response cancelResponse
	var chosen []*servedGoal
	for _, g := range s.live {
		if asked == (goalInfo{}) || g.GoalID == asked.GoalID || asked.Stamp > 0 && g.Stamp <= asked.Stamp {
			chosen = append(chosen, g)
			response.GoalsCanceling = append(response.GoalsCanceling, g.goalInfo)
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
	s.answerOnceSaved(s.answerCancel, from, response)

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

// answerOnceSaved answers once the goals have been saved, so that no restart undoes what a
// client has been told.
func (s *actionServer) answerOnceSaved(answer func(rcl.RequestID, any), to rcl.RequestID, response any) {
	s.answers = append(s.answers, func() { answer(to, response) })
	s.changed()
}

// changed has publish run once the callbacks in hand are over.
func (s *actionServer) changed() {
	s.revision++
	if !s.stale {
		s.stale = true
		s.node.bus.Post(s.publish)
	}
}

// publish saves the goals, sends the answers that waited for that, forgets old results, and
// publishes the status.
func (s *actionServer) publish() {
	if s.node.keepGoals != nil {
		s.node.keepGoals()
	}
	for _, answer := range s.answers {
		answer()
	}
	s.answers = nil

	now := s.node.bus.wall.steady()
	for len(s.ended) > maxResults || len(s.ended) > 0 && now-s.ended[0].endedAt > resultLife {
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
