package routes

import (
	"context"
	"net/http"

	"github.com/milou-robot/milou/internal/api/access"
	v1 "github.com/milou-robot/milou/internal/api/v1"
)

// LearnedID names learned changes in a path.
type LearnedID struct {
	ID string `path:"id" doc:"As the overview lists it."`
}

func (a *api) overviewRoutes() {
	handle(a, route{
		id: "get-overview", pattern: "GET /overview", summary: "Get what needs a person, and the team's state",
	}, func(context.Context, *struct{}) (*reply[*v1.Overview], error) {
		last := a.log.Last()
		overview := a.desk.Overview()
		overview.LastEvent = last
		return replyWith(overview, nil)
	})

	handle(a, route{
		id: "get-learned", pattern: "GET /learned/{id}", summary: "Get how a floor differs from its map",
	}, func(_ context.Context, in *LearnedID) (*reply[v1.LearnedCells], error) {
		l, err := a.desk.Learning(in.ID)
		if err != nil {
			return nil, err
		}
		return replyWith(v1.LearnedCells{CellSize: l.Changes.CellSize, Gone: l.Changes.Gone,
			Added: l.Changes.Added},
			nil)
	})

	handle(a, route{
		id: "accept-learned", pattern: "POST /learned/{id}/accept", role: access.Administer,
		summary: "Make learned changes part of the site's map",
		more: "It writes a new map beside the site's file, names it there, and reloads the site. If that is" +
			" refused, the file is put back, and the answer is 409.",
		errors: []int{http.StatusConflict},
	}, func(ctx context.Context, in *struct {
		LearnedID
		Behalf
	}) (*outcome, error) {
		return replyWith(a.desk.Accept(ctx, in.ID))
	})
}
