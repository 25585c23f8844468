// Package routes is version 1 of the HTTP API. It turns requests into calls of the desk, and describes itself
// in an OpenAPI document. It leaves tokens and limits to the server before it.
package routes

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/api/desk"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/internal/text"
)

// Prefix starts the path of every route.
const Prefix = "/api/v1"

const about = `Order missions, follow them, and operate a team of Milou's robots. Any robot answers for its team.

You choose each mission's id, so any request may be sent again when its answer is lost, or is a 429 or a 503.
An error is a problem as in RFC 9457. Its detail has the cause and the remedy, and its errors name the fields.`

// api is what the routes work with.
type api struct {
	huma.API
	desk *desk.Desk
	log  *eventlog.Log
}

// New returns the handler of all paths under Prefix.
func New(d *desk.Desk, log *eventlog.Log) http.Handler {
	config := huma.DefaultConfig("Milou", "1")
	config.Info.Description = about
	config.OpenAPIPath = Prefix + "/openapi"
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil // its page would load scripts from afar
	config.RejectUnknownQueryParameters = true
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}

	mux := http.NewServeMux()
	a := &api{humago.New(mux, config), d, log}
	a.missionRoutes()
	a.teamRoutes()
	a.siteRoutes()
	a.eventRoutes()
	a.reportRoute()
	return withProblems(mux)
}

// route describes an operation.
type route struct {
	id      string
	pattern string // the method and the path, as in "GET /missions"
	role    access.Role
	summary string
	more    string // the rest of its description
	errors  []int  // the statuses of its own refusals

	// adjust, if not nil, completes the operation once it is registered.
	adjust  func(*huma.Operation)
	maxBody int64

	// lenient is set if no mistake in the query may keep the operation from being carried out.
	lenient bool
}

// handle registers an operation.
func handle[In, Out any](a *api, r route, serve func(context.Context, *In) (*Out, error)) {
	method, path, _ := strings.Cut(r.pattern, " ")
	role := cmp.Or(r.role, access.Watch)
	statuses := []int{
		http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests, http.StatusServiceUnavailable,
	}
	if method != http.MethodGet {
		statuses = append(statuses, http.StatusBadRequest, http.StatusRequestTimeout,
			http.StatusRequestEntityTooLarge)
	}
	if strings.Contains(path, "{") {
		statuses = append(statuses, http.StatusNotFound)
	}

	huma.Register(a, huma.Operation{
		OperationID: r.id, Method: method, Path: Prefix + path, Summary: r.summary, MaxBodyBytes: r.maxBody,
		Description: strings.TrimSpace(fmt.Sprintf("%s\n\nIt needs the role %s.", r.more, role)),
		Tags:        []string{strings.Split(path, "/")[1]}, DefaultStatus: http.StatusOK,
		SkipValidateParams: r.lenient,
		Errors:             slices.Concat(statuses, r.errors, []int{http.StatusUnprocessableEntity}),
	}, func(ctx context.Context, in *In) (*Out, error) {
		if _, err := desk.Allow(ctx, role); err != nil {
			return nil, problemOf(err)
		}
		if b, named := any(in).(interface{ person() string }); named && b.person() != "" {
			caller := access.CallerOf(ctx)
			caller.Name = fmt.Sprintf("%.60s (%s)", b.person(), caller.Name)
			ctx = access.WithCaller(ctx, caller)
		}
		out, err := serve(ctx, in)
		return out, problemOf(err)
	})

	if r.adjust != nil {
		item := a.OpenAPI().Paths[Prefix+path]
		r.adjust(map[string]*huma.Operation{
			http.MethodGet: item.Get, http.MethodPut: item.Put, http.MethodPost: item.Post,
		}[method])
	}
}

// Behalf lets a program say for which person it acts.
type Behalf struct {
	By string `query:"by" maxLength:"60" doc:"A person's name, which is recorded before the token's."`
}

func (b *Behalf) person() string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(b.By, "?")), " ")
}

// reply is a response that has only a body.
type reply[Body any] struct{ Body Body }

func replyWith[Body any](body Body, err error) (*reply[Body], error) { return &reply[Body]{body}, err }

// problemOf returns the error that huma writes for a refusal.
func problemOf(err error) error {
	var refusal *desk.Refusal
	if !errors.As(err, &refusal) {
		return err
	}
	var details []error
	for _, fault := range refusal.Faults {
		location := fault.Field
		if !strings.HasPrefix(location, "query.") {
			location = strings.TrimSuffix("body."+location, ".")
		}
		if fault.Field != "" || refusal.Status == http.StatusUnprocessableEntity {
			details = append(details, &huma.ErrorDetail{Message: fault.Message, Location: location})
		}
	}

	problem := huma.NewError(refusal.Status, refusal.Error(), details...)
	if refusal.Status == http.StatusServiceUnavailable {
		return huma.ErrorWithHeaders(problem, http.Header{"Retry-After": {"1"}})
	}
	return problem
}

// withProblems answers an unknown path or method with a problem, where the mux would write plain text.
func withProblems(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern != "" {
			r.Header.Set("Content-Type", "application/json") // every body is, whatever curl -d calls it
			mux.ServeHTTP(w, r)
			return
		}

		var allowed []string
		for _, method := range []string{"GET", "PUT", "POST", "PATCH", "DELETE"} {
			if _, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "" {
				allowed = append(allowed, method)
			}
		}
		problem := huma.Error404NotFound("there is no such route; " + Prefix + "/openapi.json lists them")
		if allowed != nil {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			problem = huma.Error405MethodNotAllowed("this route takes " + text.List(allowed, "or"))
		}
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(problem.GetStatus())
		_ = json.NewEncoder(w).Encode(problem) // it fails only if the client has gone
	})
}

// Paging chooses a page of a list.
type Paging struct {
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Cursor string `query:"cursor" maxLength:"1000" doc:"The next of the page before."`
}

// pageOf returns a page of the items that keep accepts, in the order of their keys.
func pageOf[Item any](
	a *api, p Paging, list func() []Item, key func(Item) string, keep func(Item) bool,
) (*reply[v1.Page[Item]], error) {
	page := v1.Page[Item]{Items: []Item{}, LastEvent: a.log.Last()}
	for _, item := range list() {
		if key(item) > p.Cursor && keep(item) {
			page.Items = append(page.Items, item)
		}
	}
	slices.SortFunc(page.Items, func(x, y Item) int { return strings.Compare(key(x), key(y)) })
	if len(page.Items) > p.Limit {
		page.Items, page.Next = page.Items[:p.Limit], key(page.Items[p.Limit-1])
	}
	return replyWith(page, nil)
}

// is reports whether a value passes a filter, which it does if that is empty.
func is(filter, value string) bool { return filter == "" || filter == value }

// has reports whether any of some texts contains a search, in upper or lower case.
func has(search string, texts ...string) bool {
	search = strings.ToLower(search)
	return slices.ContainsFunc(texts, func(t string) bool { return strings.Contains(strings.ToLower(t), search) })
}
