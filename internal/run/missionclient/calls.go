package missionclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

var anyDeliberator = target{node: deliberatorNode}

// Batch returns the request that orders some missions, all or none.
func Batch(goals []msgs.MissionGoal) msgs.SubmitRequest {
	short := make([]msgs.MissionGoal, len(goals))
	for i, goal := range goals {
		goal.Task = task.Collapse(goal.Task)
		short[i] = goal
	}
	encoded, _ := cbor.Marshal(short) // it fails only for types that are not among ours
	return msgs.SubmitRequest{Goals: encoded}
}

// Submit orders some missions, all or none, and returns once they are durable.
func (c *Client) Submit(ctx context.Context, goals []msgs.MissionGoal) (msgs.SubmitResponse, error) {
	return ask(ctx, c, anyDeliberator, msgs.SubmitService, Batch(goals))
}

// Quote asks each robot that could take a mission when it would finish, and returns the best answer.
func (c *Client) Quote(
	ctx context.Context, goal msgs.MissionGoal,
) (robot string, best msgs.QuoteResponse, _ error) {
	names := c.Names()
	if goal.Robot != "" {
		names = []string{goal.Robot}
	}
	goal.Task = task.Collapse(goal.Task)
	encoded, _ := cbor.Marshal(goal) // it fails only for types that are not among ours

	quotes, errs := each(names, func(name string) (msgs.QuoteResponse, error) {
		return ask(ctx, c, target{robot: name, node: deliberatorNode}, msgs.QuoteService,
			msgs.QuoteRequest{Goal: encoded})
	})
	rank := func(q msgs.QuoteResponse) float64 {
		switch {
		case q.Rejection != "":
			return math.Inf(-1)
		case q.Misfit != "":
			return -math.MaxFloat64
		default:
			return q.Bid
		}
	}
	for i, quote := range quotes {
		if errs[i] == nil && (robot == "" || rank(quote) > rank(best)) {
			robot, best = names[i], quote
		}
	}
	if robot == "" {
		return "", best, cmp.Or(append(errs, ErrUnavailable)...)
	}
	return robot, best, nil
}

// each makes a call of several robots at once.
func each[T any](names []string, call func(name string) (T, error)) ([]T, []error) {
	values, errs := make([]T, len(names)), make([]error, len(names))
	var calls sync.WaitGroup
	for i, name := range names {
		calls.Go(func() { values[i], errs[i] = call(name) })
	}
	calls.Wait()
	return values, errs
}

// Roster returns the missions that have changed since an earlier response.
func (c *Client) Roster(ctx context.Context, request msgs.RosterRequest) (msgs.RosterResponse, error) {
	return ask(ctx, c, target{node: deliberatorNode, passive: true}, msgs.RosterService, request)
}

// Verdict is the form of every response that only says what was done, or why not.
type Verdict interface {
	msgs.AmendResponse | msgs.ReplyResponse | msgs.PauseResponse | msgs.ModeResponse | msgs.CloseResponse |
		msgs.ClearResponse | msgs.MeddleResponse | msgs.TriggerResponse
}

// Outcome returns what a response says was done, or else its reason as an error.
func Outcome[Response Verdict](response Response, err error) (string, error) {
	said := msgs.TriggerResponse(response)
	if err == nil && !said.Success {
		err = errors.New(said.Message)
	}
	if err != nil {
		return "", err
	}
	return said.Message, nil
}

func command[Request any, Response Verdict](
	ctx context.Context, c *Client, to target, service bus.Service[Request, Response], request Request,
) (outcome string, _ error) {
	return Outcome(ask(ctx, c, to, service, request))
}

// Amend changes or cancels a mission. Like the other commands, it says what has been done.
func (c *Client) Amend(ctx context.Context, request msgs.AmendRequest) (string, error) {
	return command(ctx, c, anyDeliberator, msgs.AmendService, request)
}

// Answer answers a prompt.
func (c *Client) Answer(ctx context.Context, answer msgs.Answer) (string, error) {
	return command(ctx, c, anyDeliberator, msgs.ReplyService, msgs.ReplyRequest{Answer: answer})
}

// Pause pauses a robot, or lets it resume.
func (c *Client) Pause(ctx context.Context, request msgs.PauseRequest) (string, error) {
	return command(ctx, c, anyDeliberator, msgs.PauseService, request)
}

// Close closes a zone, a door or a lift, or opens it.
func (c *Client) Close(ctx context.Context, request msgs.CloseRequest) (string, error) {
	return command(ctx, c, anyDeliberator, msgs.CloseService, request)
}

// Clear takes a load off the books.
func (c *Client) Clear(ctx context.Context, request msgs.ClearRequest) (string, error) {
	return command(ctx, c, anyDeliberator, msgs.ClearService, request)
}

// SetMode sets the team's mode. Every robot is told, in case one is out of the others' reach.
func (c *Client) SetMode(ctx context.Context, request msgs.ModeRequest) (string, error) {
	outcomes, errs := each(c.Names(), func(name string) (string, error) {
		return command(ctx, c, target{robot: name, node: deliberatorNode}, msgs.ModeService, request)
	})
	if outcome := cmp.Or(outcomes...); outcome != "" {
		return outcome, nil
	}
	return "", cmp.Or(append(errs, ErrUnavailable)...)
}

// Reload has each robot read its site file again. It stops at the first that refuses.
func (c *Client) Reload(ctx context.Context) (outcome string, _ error) {
	var unheard []string
	for _, name := range c.Names() {
		to := target{robot: name, node: deliberatorNode, timeout: ReloadTimeout}
		said, err := command(ctx, c, to, msgs.ReloadService, struct{}{})
		switch {
		case errors.Is(err, ErrUnavailable) && len(c.Names()) > 1:
			unheard = append(unheard, name)
		case err != nil && outcome != "":
			return "", fmt.Errorf("some robots have the new site, but not %s: %w", name, err)
		case err != nil:
			return "", err
		}
		outcome = cmp.Or(outcome, said)
	}
	if unheard != nil {
		return "", fmt.Errorf("%s did not answer, and may still have the old site; %w", text.List(unheard, "and"),
			ErrUnavailable)
	}
	return outcome, nil
}

// FieldOf returns the key of a mission that a deliberator's reason for rejecting it is about, if it can be
// told. Only a deliberator knows the other missions and the time of day.
func FieldOf(reason string, goal *msgs.MissionGoal) string {
	mentioned := func(link string) bool { return strings.Contains(reason, link) }
	switch linked := strings.Contains(reason, "linked to"); {
	case linked && (slices.ContainsFunc(goal.Needs, mentioned) || len(goal.ComesAfter) == 0):
		return "needs"
	case linked:
		return "after"
	case goal.DueAt != "" && strings.Contains(reason, "due"):
		return "due"
	case strings.Contains(reason, "id of its own"):
		return "id"
	default:
		return ""
	}
}
