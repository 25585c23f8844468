package routes

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/milou-robot/milou/internal/api/desk"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/msgs"
)

// Span is a duration in a request: seconds, or words such as "10m".
type Span struct {
	given   bool
	written string
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Span) UnmarshalJSON(encoded []byte) error {
	s.given = true
	if strings.HasPrefix(string(encoded), `"`) {
		return json.Unmarshal(encoded, &s.written)
	}
	s.written = strings.TrimPrefix(string(encoded), "null")
	return nil
}

// Schema implements huma.SchemaProvider.
func (Span) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{
		{Type: huma.TypeString, Nullable: true, Examples: []any{"10m"}}, {Type: huma.TypeNumber},
	}}
}

// read returns the duration, which is 0 for none.
func (s Span) read(field string) (time.Duration, error) {
	if strings.TrimSpace(s.written) == "" {
		return 0, nil
	}
	span, err := load.Span(s.written)
	if err != nil {
		return 0, desk.Refuse(http.StatusUnprocessableEntity, field, "%v", err)
	}
	return span, nil
}

// anyOf returns the schema of a value that has one of some types, or is null.
func anyOf(about string, types ...string) *huma.Schema {
	s := &huma.Schema{Description: about}
	for _, kind := range types {
		s.AnyOf = append(s.AnyOf, &huma.Schema{Type: kind, Nullable: true})
	}
	return s
}

// orderSchema describes a mission as in a file. The reader of files checks it, and not this schema, since
// that knows the site and can name a remedy. So the schema allows all that a file does, such as a number in
// quotes.
func (a *api) orderSchema() *huma.Schema {
	const text, number, flag = huma.TypeString, huma.TypeNumber, huma.TypeBoolean
	name := func(about string) *huma.Schema { return anyOf(about, text, number, flag) }
	links := func(about string) *huma.Schema {
		s := name(about)
		s.AnyOf = append(s.AnyOf, &huma.Schema{Type: huma.TypeArray, Items: name("")})
		return s
	}

	a.OpenAPI().Components.Schemas.Map()["Order"] = &huma.Schema{
		Type: huma.TypeObject, AdditionalProperties: false,
		Description: `A mission as in a file. It has a job, a task or a goal. "milou schema scenario"` +
			" prints the whole grammar of tasks.",
		Examples: []any{
			map[string]any{"job": "deliver", "with": map[string]any{"from": "A", "to": "Lab"}, "deadline": "20m"},
			map[string]any{"task": map[string]any{"goto": "Lab"}, "importance": 2},
		},
		Properties: map[string]*huma.Schema{
			"id":         name("It is needed in a batch. Elsewhere it must agree with the path."),
			"name":       name("What reasons call the mission. The default is its id."),
			"job":        name("One of the site's jobs, such as deliver."),
			"with":       anyOf("The job's arguments.", huma.TypeObject),
			"task":       anyOf(`A tree of steps, as in {"goto": "Lab"}.`, huma.TypeObject),
			"goal":       links("What the site's rules are to achieve."),
			"importance": anyOf("From 0, which is the default, to a million.", number, text),
			"robot":      name("The robot that must do it. The default is any."),
			"release": anyOf("A time of day, a date and time, or a duration from the first order.", text,
				number),
			"deadline": anyOf("A duration from the release, as in 20m, or seconds.", text, number),
			"due":      anyOf("In place of a deadline, a time of day or a date and time.", text),
			"window":   {Description: "When its steps may start: two times, or an object of opens and closes."},
			"every":    anyOf("The duration between its rounds.", text, number),
			"calendar": anyOf("When its rounds are, in cron's five fields.", text),
			"times":    anyOf("How many rounds it has.", number, text),
			"needs":    links("The ids or names of missions that must be achieved first."),
			"after":    links("The ids or names of missions that come first."),
		},
	}
	return &huma.Schema{Ref: "#/components/schemas/Order"}
}

func (a *api) batchSchema() *huma.Schema {
	identified := &huma.Schema{AllOf: []*huma.Schema{a.orderSchema(), {Required: []string{"id"}}}}
	return &huma.Schema{
		Type: huma.TypeObject, AdditionalProperties: false, Required: []string{"missions"},
		Properties: map[string]*huma.Schema{"missions": {
			Type: huma.TypeArray, Items: identified, MinItems: new(1), MaxItems: new(msgs.MaxBatch),
		}},
	}
}

// takes documents the body of an operation that reads it by itself.
func takes(body *huma.Schema) func(*huma.Operation) {
	return func(op *huma.Operation) {
		op.RequestBody.Content = map[string]*huma.MediaType{"application/json": {Schema: body}}
	}
}

// orders is like takes, for an operation that tells a new mission from a repeat.
func orders(body *huma.Schema) func(*huma.Operation) {
	return func(op *huma.Operation) {
		takes(body)(op)
		created := *op.Responses["200"]
		created.Description, op.Responses["200"].Description = "It is on the disk.", "It had been ordered before."
		op.Responses["201"] = &created
	}
}
