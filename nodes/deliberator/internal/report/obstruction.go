package report

import (
	"fmt"
	"strings"

	"github.com/milou-robot/milou/internal/planning/sightings"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// wording holds the words for one kind of obstruction.
type wording struct{ present, past, mend string }

// wordingOf returns the words for an obstruction, as in "door a-main". A door only looks closed, since the
// sensors cannot tell its leaf from something that stands in the doorway.
func wordingOf(obstruction string) wording {
	switch kind, _, _ := strings.Cut(obstruction, " "); kind {
	case "door":
		return wording{"looks closed", "looked closed", "reopen"}
	case "lift":
		return wording{"is not working", "was not working", "recover"}
	default:
		return wording{"is blocked", "was blocked", "clear"}
	}
}

// obstruction is what the navigator has found in the way to a step. It may be nothing.
type obstruction struct {
	msgs.LegEstimate
	wording
	step missions.Step
	age  string // how long ago it was last seen; empty while that is still taken as fact
}

func (r Reasons) obstructionOf(s missions.Step) obstruction {
	o := obstruction{step: s}
	if s.IsGoto() {
		o.LegEstimate = r.Beliefs.Travel.EstimateTo(s.Task().Place)
	}
	if age := r.Beliefs.Now() - o.SeenAt; age >= sightings.Life {
		o.age = text.Span(age)
	}
	o.wording = wordingOf(o.Obstruction)
	return o
}

func (o *obstruction) exists() bool { return o.Obstruction != "" }

// fact says what was found. It claims the present only for a recent sighting.
func (o *obstruction) fact() string {
	if o.age == "" {
		return o.Obstruction + " " + o.present
	}
	return fmt.Sprintf("%s %s %s ago", o.Obstruction, o.past, o.age)
}

// before starts a reason with the obstruction and the way round it, if there is an obstruction. The link
// joins the two.
func (o *obstruction) before(link, reason string) string {
	switch {
	case !o.exists():
		return reason
	case o.Detour.Possible:
		return fmt.Sprintf("%s, and the other way to %s has goodness %s; %s%s",
			o.fact(), o.step.Name(), text.Degree(o.Detour.Goodness), link, reason)
	default:
		return fmt.Sprintf("%s, and %s has no other way open; %s%s", o.fact(), o.step.Name(), link, reason)
	}
}
