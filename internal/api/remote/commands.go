package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// command makes a request whose answer says what has been done.
func (c *Client) command(ctx context.Context, method string, body any, path ...string) (string, error) {
	var outcome v1.Outcome
	_, err := c.call(ctx, request{method: method, path: path, body: body}, &outcome)
	return outcome.Message, err
}

// Amend changes or cancels the pending mission of an id, or else the pending missions of a name.
func (c *Client) Amend(ctx context.Context, change msgs.AmendRequest) (string, error) {
	r := request{method: http.MethodDelete, query: url.Values{"force": {fmt.Sprint(change.Force)}}}
	if !change.Cancel {
		body := map[string]any{}
		if change.SetImportance {
			body["importance"] = change.Importance
		}
		if change.SetDeadline {
			body["deadline"] = change.Deadline.Seconds()
		}
		if change.Calendar != "" {
			body["calendar"] = change.Calendar
		}
		if change.SetPaused {
			body["pause"] = change.Paused
		}
		r = request{method: http.MethodPatch, body: body}
	}

	ids, err := c.mentioned(ctx, change.Mission)
	var outcomes []string
	for i := 0; i < len(ids) && err == nil; i++ {
		var m v1.Mission
		r.path = []string{"missions", ids[i]}
		_, err = c.call(ctx, r, &m)
		outcomes = append(outcomes, "mission "+m.Name+" "+amended(change, &m))
	}
	return strings.Join(outcomes, "; "), err
}

func amended(change msgs.AmendRequest, m *v1.Mission) string {
	switch {
	case m.Cancelling && m.Load != nil && change.Cancel:
		return "carries a load, and is cancelled once that is delivered"
	case change.Cancel:
		return "is cancelled"
	case !change.SetPaused:
		return "is changed"
	case change.Paused:
		return "is paused"
	default:
		return "is resumed"
	}
}

// mentioned returns the ids that an id or a name stands for. One that is not pending is left to be refused.
func (c *Client) mentioned(ctx context.Context, mention string) (ids []string, _ error) {
	var m v1.Mission
	var problem *Problem
	_, err := c.call(ctx, request{method: http.MethodGet, path: []string{"missions", mention}}, &m)
	switch {
	case err == nil && !m.Ended():
		return []string{mention}, nil
	case err != nil && (!errors.As(err, &problem) || problem.Status != http.StatusNotFound):
		return nil, err
	}

	named, err := list[v1.Mission](ctx, c, "missions", url.Values{"name": {mention}, "status": {"pending"}})
	for _, other := range slices.Backward(named) {
		ids = append(ids, other.ID)
	}
	switch {
	case ids != nil || err != nil:
		return ids, err
	case m.ID != "":
		return []string{m.ID}, nil
	default:
		return nil, fmt.Errorf("no pending mission has the id or name %q", mention)
	}
}

// Answer answers the one prompt that an answer is meant for.
func (c *Client) Answer(ctx context.Context, r msgs.ReplyRequest) (string, error) {
	prompts, err := list[v1.Prompt](ctx, c, "prompts", url.Values{})
	var meant, missions []string
	for _, p := range prompts {
		if r.Answer.IsTo(msgs.Prompt{ID: p.ID, MissionID: p.MissionID, Mission: p.Mission}) {
			meant, missions = append(meant, p.ID), append(missions, p.MissionID)
		}
	}
	switch {
	case err != nil:
		return "", err
	case len(meant) == 0:
		return "", errors.New("no robot shows such a prompt")
	case len(meant) > 1:
		return "", fmt.Errorf("several prompts are shown; give --mission %s", text.List(missions, "or"))
	}
	return c.command(ctx, http.MethodPost, map[string]string{"choice": r.Answer.Choice}, "prompts", meant[0],
		"answer")
}

// Pause pauses a robot, or lets it resume. A robot of a team must be named.
func (c *Client) Pause(ctx context.Context, r msgs.PauseRequest) (string, error) {
	if r.Robot == "" {
		robots, err := list[v1.Robot](ctx, c, "robots", url.Values{})
		if len(robots) != 1 {
			return "", cmp.Or(err,
				errors.New(`name the robot with --robot, or use "milou mode" for the whole team`))
		}
		r.Robot = robots[0].Name
	}
	return c.command(ctx, http.MethodPatch, map[string]bool{"pause": r.Paused}, "robots", r.Robot)
}

// SetMode sets the team's mode. With none, it says what the mode is.
func (c *Client) SetMode(ctx context.Context, r msgs.ModeRequest) (string, error) {
	if r.Mode != "" {
		return c.command(ctx, http.MethodPut, map[string]string{"mode": r.Mode}, "mode")
	}
	var mode v1.Mode
	_, err := c.call(ctx, request{method: http.MethodGet, path: []string{"mode"}}, &mode)
	if mode.By != "" {
		mode.Mode += ", as " + mode.By + " has set it"
	}
	return "the mode is " + mode.Mode, err
}

// Close closes a zone, a door or a lift, or opens it.
func (c *Client) Close(ctx context.Context, r msgs.CloseRequest) (string, error) {
	if r.Open {
		return c.command(ctx, http.MethodDelete, nil, "closures", r.Name)
	}
	return c.command(ctx, http.MethodPut, map[string]float64{"for": r.Lasts.Seconds()}, "closures", r.Name)
}

// Clear takes the one load off the books that a request names.
func (c *Client) Clear(ctx context.Context, r msgs.ClearRequest) (string, error) {
	loads, err := list[v1.Load](ctx, c, "loads", url.Values{})
	var meant []string
	for _, l := range loads {
		if slices.Contains([]string{l.ID, l.MissionID, l.Mission}, r.Load) {
			meant = append(meant, l.ID)
		}
	}
	switch {
	case err != nil:
		return "", err
	case len(meant) == 0:
		return "", fmt.Errorf(`no load of %q is on the books; "milou loads" lists them`, r.Load)
	case len(meant) > 1:
		return "", fmt.Errorf("several loads are meant; give one's id: %s", text.List(meant, "or"))
	}
	return c.command(ctx, http.MethodPost, map[string]string{"went": r.Went}, "loads", meant[0], "clear")
}

// Reload has the robots read the site file again.
func (c *Client) Reload(ctx context.Context, _ struct{}) (string, error) {
	return c.command(ctx, http.MethodPost, nil, "site", "reload")
}

// Loads returns the books.
func (c *Client) Loads(ctx context.Context) (msgs.Loads, error) {
	aboard, err := list[v1.Load](ctx, c, "loads", url.Values{})
	if err != nil {
		return msgs.Loads{}, err
	}
	cleared, err := list[v1.Load](ctx, c, "loads", url.Values{"cleared": {"true"}})
	slices.SortStableFunc(cleared, func(a, b v1.Load) int { return b.ClearedAt.Compare(a.ClearedAt) })
	return msgs.Loads{Loads: loadsOf(aboard), Cleared: loadsOf(cleared)}, err
}

func loadsOf(loads []v1.Load) (messages []msgs.Load) {
	for _, l := range loads {
		messages = append(messages, msgs.Load{
			ID: l.ID, Robot: l.Robot, MissionID: l.MissionID, Mission: l.Mission, Item: l.Item, Size: l.Size,
			Origin: l.From, Destination: l.To, Since: seconds(l.Since), Unsure: l.Unsure, Stranded: l.Stranded,
			ClearedBy: l.ClearedBy, ClearedAt: seconds(l.ClearedAt), Went: l.Went,
		})
	}
	return messages
}

// seconds returns a time as messages have it.
func seconds(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return calendar.Seconds(t)
}
