package routes

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/api/desk"
	"github.com/milou-robot/milou/internal/api/tracker"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/msgs"
)

// maxBatchBytes is the size of the largest batch of missions.
const maxBatchBytes = 8 << 20

// MissionID names a mission in a path.
type MissionID struct {
	ID string `path:"id" doc:"The id that its client chose."`
}

// ordered is the response to an order, whose status tells a new mission from a repeat.
type ordered[Body any] struct {
	Status int
	Body   Body
}

func orderedAs[Body any](body Body, created bool, err error) (*ordered[Body], error) {
	if created {
		return &ordered[Body]{http.StatusCreated, body}, err
	}
	return &ordered[Body]{http.StatusOK, body}, err
}

func (a *api) missionRoutes() {
	conflict := []int{http.StatusConflict}
	handle(a, route{
		id: "order-mission", pattern: "PUT /missions/{id}", role: access.Order, summary: "Order a mission",
		more: "201 means that the mission is on the robot's disk. The same order again gets 200, and is" +
			" not done twice. Another order under the same id gets 409.",
		errors: conflict, maxBody: load.MaxOrderBytes, adjust: orders(a.orderSchema()),
	}, func(ctx context.Context, in *struct {
		MissionID
		Behalf
		RawBody []byte
	}) (*ordered[v1.Mission], error) {
		return orderedAs(a.desk.Order(ctx, in.ID, in.RawBody))
	})

	handle(a, route{
		id: "order-missions", pattern: "POST /missions", role: access.Order, summary: "Order several missions",
		more:   "All are taken or none. Each has its own id. The status is 200 if all of them are repeats.",
		errors: conflict, maxBody: maxBatchBytes, adjust: orders(a.batchSchema()),
	}, a.orderAll)

	handle(a, route{
		id: "quote", pattern: "POST /quotes", role: access.Order, summary: "Ask when a mission would be done",
		more:    "It commits to nothing. It leaves out the mission's links, and any round after its first.",
		maxBody: load.MaxOrderBytes, adjust: takes(a.orderSchema()),
	}, func(ctx context.Context, in *struct{ RawBody []byte }) (*reply[v1.Quote], error) {
		return replyWith(a.desk.Quote(ctx, in.RawBody))
	})

	handle(a, route{
		id: "list-missions", pattern: "GET /missions", summary: "List missions, the last to be ordered first",
	}, a.listMissions)

	handle(a, route{id: "get-mission", pattern: "GET /missions/{id}", summary: "Get a mission"},
		func(ctx context.Context, in *MissionID) (*reply[*v1.Mission], error) {
			return replyWith(a.desk.Mission(ctx, in.ID))
		})

	handle(a, route{
		id: "change-mission", pattern: "PATCH /missions/{id}", role: access.Order, summary: "Change a mission",
		more: "A mission that has ended gets 409.", errors: conflict,
	}, a.change)

	handle(a, route{
		id: "cancel-mission", pattern: "DELETE /missions/{id}", role: access.Order, summary: "Cancel a mission",
		more:   "A mission with a load aboard delivers that first. One that has ended otherwise gets 409.",
		errors: conflict,
	}, func(ctx context.Context, in *struct {
		MissionID
		Behalf
		Force bool `query:"force" doc:"End it at once, and leave any load on the robot."`
	}) (*reply[*v1.Mission], error) {
		m, _, err := a.desk.Amend(ctx, msgs.AmendRequest{Mission: in.ID, Cancel: true, Force: in.Force})
		return replyWith(m, err)
	})
}

func (a *api) orderAll(ctx context.Context, in *struct {
	Behalf
	RawBody []byte
}) (*ordered[*v1.Batch], error) {
	var batch struct {
		Missions []json.RawMessage `json:"missions"`
	}
	decoder := json.NewDecoder(bytes.NewReader(in.RawBody))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&batch); err != nil || !json.Valid(in.RawBody) {
		return nil, desk.Refuse(http.StatusUnprocessableEntity, "",
			`write the body in JSON, as in {"missions": [{"id": "a", "task": {"goto": "Lab"}}]}`)
	}
	taken, err := a.desk.OrderAll(ctx, batch.Missions)
	return orderedAs(taken, err == nil && len(taken.Repeats) < len(taken.Missions), err)
}

// Status is a mission's status, or pending or ended for all those of that kind. An empty one stands for any.
type Status string

// Schema implements huma.SchemaProvider.
func (Status) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Enum: []any{
		"", "pending", v1.Waiting, v1.Active, v1.Paused,
		"ended", msgs.MissionAchieved, msgs.MissionFailed, msgs.MissionExpired, msgs.MissionCancelled, v1.Lost,
	}}
}

// MissionFilter chooses missions.
type MissionFilter struct {
	Status    []Status  `query:"status"`
	Name      string    `query:"name"`
	Robot     string    `query:"robot"`
	Job       string    `query:"job"`
	Place     string    `query:"place" doc:"One of the places that it may go to."`
	Repeats   bool      `query:"repeats" doc:"Only those that have rounds."`
	OrderedBy string    `query:"ordered_by" doc:"The name of a token."`
	Search    string    `query:"search" doc:"Words in its id, name, places, arguments or reason."`
	From      time.Time `query:"from" doc:"Ordered at this time or later."`
	To        time.Time `query:"to" doc:"Ordered before this time."`
}

func (f *MissionFilter) wants(status string, pending bool) bool {
	return len(f.Status) == 0 || slices.Contains(f.Status, "") || slices.Contains(f.Status, Status(status)) ||
		pending && slices.Contains(f.Status, "pending") || !pending && slices.Contains(f.Status, "ended")
}

func (f *MissionFilter) keeps(m *v1.Mission) bool {
	if !is(f.Name, m.Name) || !is(f.Robot, m.Robot) || !is(f.Job, m.Job) ||
		f.Repeats && m.Every == 0 && m.Calendar == "" || f.Place != "" && !slices.Contains(m.Places, f.Place) ||
		!is(f.OrderedBy, m.OrderedBy) && !strings.HasSuffix(m.OrderedBy, " ("+f.OrderedBy+")") ||
		m.OrderedAt.Before(f.From) || !f.To.IsZero() && !m.OrderedAt.Before(f.To) {
		return false
	}

	for word := range strings.FieldsSeq(f.Search) {
		texts := append([]string{m.ID, m.Name, m.Reason}, m.Places...)
		for _, value := range m.With {
			texts = append(texts, fmt.Sprint(value))
		}
		if !has(word, texts...) {
			return false
		}
	}
	return true
}

func (a *api) listMissions(ctx context.Context, in *struct {
	MissionFilter
	NumberedPaging
}) (*reply[v1.Page[v1.Mission]], error) {
	if err := a.desk.Ready(ctx); err != nil {
		return nil, err
	}

	page := v1.Page[v1.Mission]{Items: []v1.Mission{}, LastEvent: a.log.Last()}
	filter := tracker.Filter{Status: in.wants, Keep: in.keeps}
	found, next := a.desk.Tracker.Missions(ctx, filter, in.number(), in.Limit)
	page.Items = append(page.Items, found...)
	if next > 0 {
		page.Next = strconv.FormatUint(next, 10)
	}
	return replyWith(page, nil)
}

// Change is what can be changed about a mission.
type Change struct {
	Importance *float64 `json:"importance,omitempty" nullable:"true" minimum:"0" maximum:"1000000"`
	Deadline   Span     `json:"deadline,omitempty" doc:"From now, or from a later release. null or 0 is none."`
	Due        string   `json:"due,omitempty" nullable:"true" doc:"In place of a deadline, as in 08:30."`
	Calendar   string   `json:"calendar,omitempty" nullable:"true" doc:"For the rounds yet to be released."`
	Pause      *bool    `json:"pause,omitempty" nullable:"true" doc:"true pauses it, and false resumes it."`
}

func (a *api) change(ctx context.Context, in *struct {
	MissionID
	Behalf
	Body Change
}) (*reply[*v1.Mission], error) {
	m, err := a.desk.Mission(ctx, in.ID)
	if err != nil {
		return nil, err
	}

	c := &in.Body
	request := msgs.AmendRequest{
		Mission: in.ID, SetImportance: c.Importance != nil, SetPaused: c.Pause != nil,
		SetDeadline: c.Deadline.given || c.Due != "", Calendar: c.Calendar,
	}
	if request.SetImportance {
		request.Importance = *c.Importance
	}
	request.Paused = request.SetPaused && *c.Pause
	switch _, cronErr := calendar.ParseCron(c.Calendar); {
	case request.Empty():
		err = desk.Refuse(http.StatusUnprocessableEntity, "",
			`give "importance", "deadline", "due", "calendar" or "pause"`)
	case c.Calendar != "" && cronErr != nil:
		err = desk.Refuse(http.StatusUnprocessableEntity, "calendar", "%v", cronErr)
	case c.Due != "" && c.Deadline.given:
		err = desk.Refuse(http.StatusUnprocessableEntity, "due", `give "deadline" or "due", and not both`)
	case c.Due != "":
		request.Deadline, err = a.until(c.Due, m)
	default:
		request.Deadline, err = c.Deadline.read("deadline")
	}
	if err != nil {
		return nil, err
	}

	m, _, err = a.desk.Amend(ctx, request)
	return replyWith(m, err)
}

// until returns the deadline that makes a mission due at a time of day.
func (a *api) until(due string, m *v1.Mission) (time.Duration, error) {
	from := a.desk.Watch.Now()
	if m.ReleasedAt.After(from) {
		from = m.ReleasedAt.In(from.Location())
	}
	return timeUntil("due", due, from)
}

// timeUntil returns the time to the next coming of a time of day that a field gives.
func timeUntil(field, written string, from time.Time) (time.Duration, error) {
	left, err := calendar.TimeUntil(written, from)
	if err != nil {
		return 0, desk.Refuse(http.StatusUnprocessableEntity, field, "%v", err)
	}
	return left, nil
}
