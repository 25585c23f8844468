package routes

import (
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/milou-robot/milou/internal/api/desk"
	"github.com/milou-robot/milou/internal/text"
)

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

// checkQuery refuses a parameter that is given twice, or is empty where that means nothing. Either would
// otherwise be passed over in silence, as when a script's variable is not set.
func (a *api) checkQuery(ctx huma.Context, next func(huma.Context)) {
	address := ctx.URL()
	query := address.Query()
	for _, p := range ctx.Operation().Parameters {
		var fault string
		switch values := query[p.Name]; {
		case p.In != "query" || len(values) == 0 || ctx.Operation().SkipValidateParams:
		case len(values) > 1:
			fault = "it is given more than once; give it once, with commas between the values of a list"
		case values[0] == "" && !mayBeEmpty(p.Schema):
			fault = "it is empty; give it a value, or leave it out"
		}
		if fault != "" {
			_ = huma.WriteErr(a.API, ctx, http.StatusUnprocessableEntity, p.Name+": "+fault,
				// the client may have gone
				&huma.ErrorDetail{Message: fault, Location: "query." + p.Name})
			return
		}
	}
	next(ctx)
}

func mayBeEmpty(s *huma.Schema) bool {
	matches, _ := regexp.MatchString(s.Pattern, "") // the patterns are ours
	return s.Type == huma.TypeArray || s.Type == huma.TypeString && s.Format == "" && s.Enum == nil && matches
}
