package narrate

import (
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

// ride is what has been said about one robot's use of lifts.
type ride struct {
	status  msgs.NavigatorStatus // only its floor and its lift
	request msgs.Access          // its last request for a lift
	trouble string               // what a lift last did wrong
	staying bool                 // it has no goal
}

// hear returns what there is to tell of a request for a door or a lift.
func (r *ride) hear(request msgs.Access) string {
	if request.Release && request.Name == r.request.Name {
		r.request.Release = true
	}
	if request.Release || request.Floor == "" || request == r.request {
		return ""
	}

	r.request = request
	switch {
	case r.status.Lift == "":
		return "calls lift " + request.Name
	case request.Floor != r.status.Floor:
		return "rides lift " + request.Name + " to " + request.Floor
	default:
		return ""
	}
}

// follow returns what there is to tell of a status.
func (r *ride) follow(status *msgs.NavigatorStatus) (lines []string) {
	if news := telemetry.RideNews(&r.status, status); news != "" {
		lines, r.trouble = append(lines, news), ""
	}
	r.status.Floor, r.status.Lift = status.Floor, status.Lift
	if status.Cause == msgs.CauseLift && status.Reason != r.trouble {
		lines, r.trouble = append(lines, status.Reason), status.Reason
	}
	return lines
}

// atDoor reports whether a B-plan only leads into a cabin or out of it.
func (r *ride) atDoor(plan *msgs.BPlan) bool {
	return len(plan.Ways) > 0 && !plan.Failed &&
		(r.status.Lift != "" || slices.Contains(plan.Ways[0].Via, r.request.Name+" on "+r.status.Floor))
}

// purpose returns the words for a B-plan that leads to a lift, as in " to lift main". For any other it is
// empty.
func (r *ride) purpose(plan *msgs.BPlan) string {
	for _, rule := range plan.Rules {
		lift, named := strings.CutSuffix(strings.TrimPrefix(rule.Context, "near "),
			", and it is not open for the robot")
		if named && !r.staying {
			return " to " + lift
		}
	}
	return ""
}
