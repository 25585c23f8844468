package routes

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/milou-robot/milou/internal/api/desk"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/internal/text"
)

const (
	readBatch = 500 // events

	// maxScanned is how many events one page of the history looks through.
	maxScanned = 100_000

	// A stream that has nothing to say sends a comment every keepAlive, for proxies. A client that takes
	// nothing for writeTimeout is cut off, and may resume.
	keepAlive, writeTimeout = 15 * time.Second, 30 * time.Second

	// gather is how long a stream lets events collect after it has sent some, so that a burst takes few writes.
	gather = 20 * time.Millisecond
)

// EventFilter chooses events.
type EventFilter struct {
	Types   []string `query:"type" doc:"As in mission.ended, or prompt.* for all that start so."`
	Mission string   `query:"mission" doc:"Only the events of the mission with this id."`
}

func (f *EventFilter) check() error {
	for _, wanted := range f.Types {
		if !slices.ContainsFunc(v1.EventTypes(), func(kind string) bool { return isOfType(kind, wanted) }) {
			return desk.Refuse(http.StatusUnprocessableEntity, "query.type", "%s",
				text.Unknown("type", fmt.Sprintf("%.100s", wanted), v1.EventTypes()))
		}
	}
	return nil
}

func isOfType(kind, wanted string) bool {
	return kind == wanted || strings.HasPrefix(kind, strings.TrimSuffix(wanted, ".*")+".")
}

// matcher returns a function that reports whether an event passes the filter.
func (f *EventFilter) matcher() func(eventlog.Entry) bool {
	quoted, _ := json.Marshal(f.Mission) // a text always encodes
	return func(e eventlog.Entry) bool {
		if len(f.Types) > 0 && !slices.ContainsFunc(f.Types, func(t string) bool { return isOfType(e.Type, t) }) {
			return false
		}
		var event v1.Event
		return f.Mission == "" || bytes.Contains(e.JSON, quoted) && json.Unmarshal(e.JSON, &event) == nil &&
			(event.MissionID == f.Mission || event.Mission != nil && event.Mission.ID == f.Mission ||
				event.Load != nil && event.Load.MissionID == f.Mission)
	}
}

type streamRequest struct {
	EventFilter
	After       string `query:"after" pattern:"^[0-9]{1,19}$" doc:"The last event that you had; 0 for all."`
	Limit       int    `query:"limit" minimum:"1" doc:"End the stream after this many events."`
	LastEventID string `header:"Last-Event-ID" doc:"The same, as a browser sends it. It overrides after."`
}

func (a *api) eventRoutes() {
	event := a.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[v1.Event](), true, "")
	handle(a, route{
		id: "follow-events", pattern: "GET /events", summary: "Follow the events",
		more: "Server-sent events, each with its number as id, its type as event, and an Event in JSON as data." +
			" With no number to resume from, the stream starts with an event of the type ready. An event of the" +
			" type snapshot means that some have been missed: read the lists again, and go on.",
		adjust: func(op *huma.Operation) {
			op.Responses["200"].Content = map[string]*huma.MediaType{"text/event-stream": {Schema: &huma.Schema{
				Type: huma.TypeObject,
				Properties: map[string]*huma.Schema{
					"id": {Type: huma.TypeString}, "event": {Type: huma.TypeString},
					"data": {Type: huma.TypeString, Extensions: map[string]any{
						"contentMediaType": "application/json", "contentSchema": event,
					}},
				},
			}}}
		},
	}, func(_ context.Context, in *streamRequest) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(ctx huma.Context) { a.stream(ctx, in) }}, in.check()
	})

	handle(a, route{
		id: "list-events", pattern: "GET /history", summary: "List past events, the oldest first",
		more: "The cursor is an event's number, so a client that cannot stream may poll with last_event. A page" +
			" may be empty and still have a next.",
	}, a.history)
}

// marker returns an event that is not stored.
func (a *api) marker(kind string, number uint64) v1.Event {
	return v1.Event{Number: number, Type: kind, At: a.desk.Watch.Now()}
}

// stream writes events until the client goes. It reads them from the log at the client's own pace.
func (a *api) stream(ctx huma.Context, in *streamRequest) {
	_, w := humago.Unwrap(ctx)
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the events back
	control, out, wanted := http.NewResponseController(w), bufio.NewWriter(w), in.matcher()
	send := func(e eventlog.Entry) {
		_, _ = fmt.Fprintf(out, "id: %d\nevent: %s\ndata: %s\n\n", e.Number, e.Type,
			e.JSON) // Flush has any error
	}
	startAfresh := func(kind string) uint64 {
		last := a.log.Last()
		encoded, _ := json.Marshal(a.marker(kind, last)) // it has only a number, a text and the time
		send(eventlog.Entry{Number: last, Type: kind, JSON: encoded})
		return last
	}

	resume := cmp.Or(in.LastEventID, in.After)
	after, err := strconv.ParseUint(resume, 10, 64)
	if resume == "" {
		after = startAfresh(v1.Ready)
	} else if err != nil {
		after = startAfresh(v1.Snapshot)
	}

	left := cmp.Or(in.Limit, math.MaxInt)
	for sentAt := time.Now(); ctx.Context().Err() == nil; {
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // the server's writer always has one
		grown := a.log.Grown()
		entries, gap, err := a.log.Read(after, readBatch)
		if gap {
			after, entries = startAfresh(v1.Snapshot), nil
		}
		for _, e := range entries {
			after = e.Number
			if left > 0 && wanted(e) {
				send(e)
				sentAt, left = time.Now(), left-1
			}
		}
		if time.Since(sentAt) >= keepAlive {
			_, _ = out.WriteString(":\n\n")
			sentAt = time.Now()
		}
		if cmp.Or(err, out.Flush(), control.Flush()) != nil || left == 0 {
			return
		}

		if after == a.log.Last() {
			time.Sleep(gather)
			select {
			case <-grown:
			case <-time.After(keepAlive - time.Since(sentAt)):
			case <-ctx.Context().Done():
			}
		}
	}
}

func (a *api) history(ctx context.Context, in *struct {
	EventFilter
	From time.Time `query:"from" doc:"At this time or later."`
	To   time.Time `query:"to" doc:"Before this time."`
	NumberedPaging
}) (*reply[v1.Page[v1.Event]], error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	after := in.number()
	resumed := after > 0
	if !resumed && !in.From.IsZero() {
		after = a.log.NumberBefore(in.From)
	}

	page, wanted := v1.Page[v1.Event]{Items: []v1.Event{}, LastEvent: after}, in.matcher()
	for scanned := 0; len(page.Items) < in.Limit && scanned < maxScanned && ctx.Err() == nil; {
		entries, gap, err := a.log.Read(page.LastEvent, readBatch)
		switch {
		case err != nil:
			return nil, desk.Refuse(http.StatusServiceUnavailable, "", "the history cannot be read: %v", err)
		case len(entries) == 0 && gap:
			page.LastEvent = a.log.Last()
			page.Items = append(page.Items, a.marker(v1.Snapshot, page.LastEvent))
			fallthrough
		case len(entries) == 0:
			return replyWith(page, nil)
		case gap && (resumed || scanned > 0):
			page.Items = append(page.Items, a.marker(v1.Snapshot, entries[0].Number-1))
		}

		for _, e := range entries {
			var event v1.Event
			if wanted(e) && json.Unmarshal(e.JSON, &event) == nil && !event.At.Before(in.From) &&
				(in.To.IsZero() || event.At.Before(in.To)) {
				page.Items = append(page.Items, event)
			}
			page.LastEvent, scanned = e.Number, scanned+1
			if len(page.Items) >= in.Limit {
				break
			}
		}
	}
	page.Next = strconv.FormatUint(page.LastEvent, 10)
	return replyWith(page, nil)
}
