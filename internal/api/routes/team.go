package routes

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/api/desk"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

type outcome = reply[v1.Outcome]

// Named names a robot, or what is closed, in a path.
type Named struct {
	Name string `path:"name"`
}

// Choice answers a prompt.
type Choice struct {
	Choice string `json:"choice,omitempty" nullable:"true" maxLength:"400" doc:"The default is the first."`
}

// Clearance says where a load went.
type Clearance struct {
	Went string `json:"went,omitempty" nullable:"true" maxLength:"100" doc:"Where the load went."`
}

// Pause pauses a robot.
type Pause struct {
	Pause bool `json:"pause" doc:"true pauses the robot, and false lets it go on."`
}

// Pose is where a robot stands.
type Pose struct {
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Floor string  `json:"floor,omitempty" nullable:"true"`
	Yaw   float64 `json:"yaw" minimum:"-7" maximum:"7" doc:"In radians."`
}

// Closing says how long a closure lasts.
type Closing struct {
	For   Span   `json:"for,omitempty" doc:"The default is until it is opened."`
	Until string `json:"until,omitempty" nullable:"true" doc:"In place of that, a time as in 14:00."`
}

// lasts returns how long the closure lasts, or 0 for until it is opened.
func (c *Closing) lasts(now time.Time) (time.Duration, error) {
	lasts, err := c.For.read("for")
	switch {
	case err != nil || c.Until == "":
		return lasts, err
	case lasts > 0:
		return 0, desk.Refuse(http.StatusUnprocessableEntity, "until", `give "for" or "until", and not both`)
	default:
		return timeUntil("until", c.Until, now)
	}
}

// NewMode sets the mode.
type NewMode struct {
	Mode string `json:"mode" enum:"work,pause,evacuate"`
}

// Caller is the holder of a token.
type Caller struct {
	Name string `json:"name"`
	Role string `json:"role" enum:"watch,order,operate,administer"`
}

func (a *api) teamRoutes() {
	a.robotRoutes()
	a.stopRoutes()
	a.promptRoutes()
	a.loadRoutes()
	a.closureRoutes()

	handle(a, route{id: "get-mode", pattern: "GET /mode", summary: "Get the team's mode"},
		func(ctx context.Context, _ *struct{}) (*reply[v1.Mode], error) {
			err := a.desk.Ready(ctx)
			return replyWith(a.desk.Tracker.Standing().Mode, err)
		})
	handle(a, route{id: "set-mode", pattern: "PUT /mode", role: access.Operate, summary: "Set the team's mode"},
		func(ctx context.Context, in *struct {
			Behalf
			Body NewMode
		}) (*outcome, error) {
			return replyWith(a.desk.SetMode(ctx, in.Body.Mode))
		})

	handle(a, route{id: "get-caller", pattern: "GET /caller", summary: "Get the name and role of your token"},
		func(ctx context.Context, _ *struct{}) (*reply[Caller], error) {
			caller := access.CallerOf(ctx)
			return replyWith(Caller{caller.Name, caller.Role.String()}, nil)
		})
}

func (a *api) robotRoutes() {
	handle(a, route{id: "list-robots", pattern: "GET /robots", summary: "List the robots"},
		func(_ context.Context, in *struct {
			State string `query:"state"`
			Floor string `query:"floor"`
			Paging
		}) (*reply[v1.Page[v1.Robot]], error) {
			return pageOf(a, in.Paging, a.desk.Robots, func(r v1.Robot) string { return r.Name },
				func(r v1.Robot) bool {
					return is(in.State, r.State) && is(in.Floor, cmp.Or(r.Where, &v1.Position{}).Floor)
				})
		})

	handle(a, route{id: "get-robot", pattern: "GET /robots/{name}", summary: "Get a robot"},
		func(_ context.Context, in *Named) (*reply[v1.Robot], error) {
			return replyWith(a.desk.Robot(in.Name))
		})

	handle(a, route{
		id: "pause-robot", pattern: "PATCH /robots/{name}", role: access.Operate,
		summary: "Pause or resume a robot",
	}, func(ctx context.Context, in *struct {
		Named
		Behalf
		Body Pause
	}) (*outcome, error) {
		return replyWith(a.desk.Pause(ctx, in.Name, in.Body.Pause))
	})

	handle(a, route{
		id: "set-pose", pattern: "PUT /robots/{name}/pose", role: access.Operate,
		summary: "Tell a robot where it stands",
		more:    "It may then drive at once. A robot that is driving, or does not take the pose, gets 409.",
		errors:  []int{http.StatusConflict},
	}, func(ctx context.Context, in *struct {
		Named
		Behalf
		Body Pose
	}) (*outcome, error) {
		return replyWith(a.desk.Place(ctx, in.Name, in.Body.Floor,
			geom.NewPose(in.Body.X, in.Body.Y, in.Body.Yaw)))
	})
}

func (a *api) stopRoutes() {
	handle(a, route{id: "get-stop", pattern: "GET /stop", summary: "See who has latched the emergency stop"},
		func(context.Context, *struct{}) (*reply[v1.Stop], error) {
			all, stop := a.desk.Robots(), v1.Stop{Robots: []string{}}
			for _, r := range all {
				if r.Stopped {
					stop.Robots = append(stop.Robots, r.Name)
				}
			}
			stop.Stopped = len(all) > 0 && len(stop.Robots) == len(all)
			return replyWith(stop, nil)
		})

	handle(a, route{
		id: "stop", pattern: "POST /stop", summary: "Stop every robot",
		more: "200 means that all have latched the emergency stop. With 503, it is still sent until they have." +
			" It goes through software and the network, so it is no substitute for a switch.",
		lenient: true,
	}, func(ctx context.Context, _ *Behalf) (*outcome, error) { return replyWith(a.desk.Stop(ctx)) })

	handle(a, route{
		id: "release", pattern: "DELETE /stop", role: access.Operate, summary: "Release the emergency stop",
		errors: []int{http.StatusConflict},
	}, func(ctx context.Context, _ *Behalf) (*outcome, error) { return replyWith(a.desk.Release(ctx)) })
}

func (a *api) promptRoutes() {
	handle(a, route{id: "list-prompts", pattern: "GET /prompts", summary: "List the prompts that are shown"},
		func(ctx context.Context, in *struct {
			Place string `query:"place"`
			Robot string `query:"robot"`
			Paging
		}) (*reply[v1.Page[v1.Prompt]], error) {
			if err := a.desk.Ready(ctx); err != nil {
				return nil, err
			}
			return pageOf(a, in.Paging, a.desk.Prompts, func(p v1.Prompt) string { return p.ID },
				func(p v1.Prompt) bool { return is(in.Place, p.Place) && is(in.Robot, p.Robot) })
		})

	handle(a, route{
		id: "answer", pattern: "POST /prompts/{id}/answer", role: access.Order, summary: "Answer a prompt",
		more: "Each prompt has its own id, so an answer that is sent again cannot answer the next. It gets 404.",
	}, func(ctx context.Context, in *struct {
		ID string `path:"id"`
		Behalf
		Body *Choice
	}) (*outcome, error) {
		return replyWith(a.desk.Answer(ctx, in.ID, cmp.Or(in.Body, &Choice{}).Choice))
	})
}

func (a *api) loadRoutes() {
	handle(a, route{id: "list-loads", pattern: "GET /loads", summary: "List the loads that are aboard"},
		func(ctx context.Context, in *struct {
			Robot    string `query:"robot"`
			Stranded bool   `query:"stranded" doc:"Only those whose missions have ended."`
			Cleared  bool   `query:"cleared" doc:"In place of those aboard, the last 20 that were cleared."`
			Paging
		}) (*reply[v1.Page[v1.Load]], error) {
			if err := a.desk.Ready(ctx); err != nil {
				return nil, err
			}
			list := func() []v1.Load {
				if in.Cleared {
					return a.desk.Tracker.Standing().Cleared
				}
				return a.desk.Tracker.Standing().Loads
			}
			return pageOf(a, in.Paging, list, func(l v1.Load) string { return l.ID },
				func(l v1.Load) bool { return is(in.Robot, l.Robot) && (!in.Stranded || l.Stranded != "") })
		})

	handle(a, route{
		id: "clear-load", pattern: "POST /loads/{id}/clear", role: access.Operate,
		summary: "Take a load off the books, once someone has taken it off the robot",
	}, func(ctx context.Context, in *struct {
		ID string `path:"id"`
		Behalf
		Body *Clearance
	}) (*outcome, error) {
		return replyWith(a.desk.Clear(ctx, in.ID, cmp.Or(in.Body, &Clearance{}).Went))
	})
}

func (a *api) closureRoutes() {
	handle(a, route{id: "list-closures", pattern: "GET /closures", summary: "List what is closed"},
		func(ctx context.Context, in *struct {
			Search string `query:"search" doc:"Part of its name."`
			Paging
		}) (*reply[v1.Page[v1.Closure]], error) {
			if err := a.desk.Ready(ctx); err != nil {
				return nil, err
			}
			return pageOf(a, in.Paging, func() []v1.Closure { return a.desk.Tracker.Standing().Closures },
				func(c v1.Closure) string { return c.Name }, func(c v1.Closure) bool {
					return has(in.Search,
						c.Name)
				})
		})

	handle(a, route{
		id: "close", pattern: "PUT /closures/{name}", role: access.Operate,
		summary: "Close a zone, a door or a lift",
	}, func(ctx context.Context, in *struct {
		Named
		Behalf
		Body *Closing
	}) (*outcome, error) {
		lasts, err := cmp.Or(in.Body, &Closing{}).lasts(a.desk.Watch.Now())
		if err != nil {
			return nil, err
		}
		return replyWith(a.desk.Close(ctx, msgs.CloseRequest{Name: in.Name, Lasts: lasts}))
	})

	handle(a,
		route{id: "open", pattern: "DELETE /closures/{name}", role: access.Operate, summary: "End a closure"},
		func(ctx context.Context, in *struct {
			Named
			Behalf
		}) (*outcome, error) {
			return replyWith(a.desk.Close(ctx, msgs.CloseRequest{Name: in.Name, Open: true}))
		})
}
