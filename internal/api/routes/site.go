package routes

import (
	"context"
	"net/http"
	"time"

	"github.com/milou-robot/milou/internal/api/access"
	v1 "github.com/milou-robot/milou/internal/api/v1"
)

func (a *api) siteRoutes() {
	handle(a, route{id: "list-places", pattern: "GET /places", summary: "List the site's places"},
		func(_ context.Context, in *struct {
			Floor  string `query:"floor"`
			Search string `query:"search" doc:"Part of its name."`
			Paging
		}) (*reply[v1.Page[v1.Place]], error) {
			return pageOf(a, in.Paging, a.places, func(p v1.Place) string { return p.Name },
				func(p v1.Place) bool { return is(in.Floor, p.Floor) && has(in.Search, p.Name) })
		})

	handle(a, route{id: "list-jobs", pattern: "GET /jobs", summary: "List the jobs that can be ordered"},
		func(_ context.Context, in *struct {
			Search string `query:"search" doc:"Part of its name, or of what it is about."`
			Paging
		}) (*reply[v1.Page[v1.Job]], error) {
			return pageOf(a, in.Paging, a.jobs, func(j v1.Job) string { return j.Name },
				func(j v1.Job) bool { return has(in.Search, j.Name, j.About) })
		})

	handle(a, route{
		id: "reload-site", pattern: "POST /site/reload", role: access.Administer,
		summary: "Read the site file again",
		more:    "A file that is bad, or that would strand pending work, gets 409 with the reason.",
		errors:  []int{http.StatusConflict},
	}, func(ctx context.Context, _ *Behalf) (*outcome, error) { return replyWith(a.desk.Reload(ctx)) })
}

func (a *api) places() (places []v1.Place) {
	for _, p := range a.desk.Site().Places {
		place := v1.Place{Name: p.Name, Position: v1.Position{Floor: p.Floor, X: p.At.X, Y: p.At.Y},
			Radius: p.Radius}
		for _, period := range p.Hours {
			place.Hours = append(place.Hours, period.String())
		}
		places = append(places, place)
	}
	return places
}

func (a *api) jobs() (jobs []v1.Job) {
	for _, j := range a.desk.Site().AllJobs() {
		job := v1.Job{Name: j.Name, About: j.About, Parameters: []v1.Parameter{}}
		for _, p := range j.Parameters {
			parameter := v1.Parameter{
				Name: p.Name, Type: p.Type, Options: p.Options, Default: p.Default,
				Required: p.Default == nil && !p.Optional,
			}
			if span, is := p.Default.(time.Duration); is {
				parameter.Default = span.Seconds()
			}
			job.Parameters = append(job.Parameters, parameter)
		}
		jobs = append(jobs, job)
	}
	return jobs
}
