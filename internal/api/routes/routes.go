// Package routes is version 1 of the HTTP API. It turns requests into calls of the desk, and describes itself
// in an OpenAPI document. It leaves tokens and limits to the server before it.
package routes

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/api/desk"
	"github.com/milou-robot/milou/internal/store/eventlog"
)

// Prefix starts the path of every route.
const Prefix = "/api/v1"

const about = `Order missions, follow them, and operate Milou's robots. Any robot answers for its team.

You choose each mission's id, so any request may be sent again when its answer is lost, or is a 429 or a 503.
An error is a problem as in RFC 9457. Its detail has cause and remedy, and its errors name the fields.`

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
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil // its page needs the internet
	config.RejectUnknownQueryParameters = true
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http",
		Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}

	mux := http.NewServeMux()
	a := &api{humago.New(mux, config), d, log}
	a.UseMiddleware(a.checkQuery)
	a.missionRoutes()
	a.teamRoutes()
	a.siteRoutes()
	a.overviewRoutes()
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

	huma.Register(a.API, huma.Operation{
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
	By string `query:"by" doc:"A person's name, of which 60 letters are recorded before the token's."`
}

func (b *Behalf) person() string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(b.By, "?")), " ")
}

// reply is a response that has only a body.
type reply[Body any] struct{ Body Body }

func replyWith[Body any](body Body, err error) (*reply[Body], error) { return &reply[Body]{body}, err }
