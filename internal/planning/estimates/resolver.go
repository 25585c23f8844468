package estimates

import (
	"slices"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

// maxResolved is how many places a resolver remembers before it forgets them all. It is as many as the
// largest request can name.
const maxResolved = 2 * maxLegs

// Resolver fills in the positions of the places in requests. It remembers its answers, because a deliberator
// asks about each place many times, and a site may have thousands of names to look through.
type Resolver struct {
	site     *site.Site
	resolved map[msgs.Place]msgs.Place
}

// NewResolver returns a resolver for a site whose places will not change.
func NewResolver(s *site.Site) *Resolver {
	return &Resolver{site: s, resolved: map[msgs.Place]msgs.Place{}}
}

// Resolve returns a request's legs with their positions, and why each invalid leg is so, by its index. An
// invalid leg is left zero. It reports whether the request is within the limit.
func (r *Resolver) Resolve(request msgs.EstimateRequest) (legs []msgs.Leg, invalid map[int]string, ok bool) {
	if len(request.Legs) > maxLegs {
		return nil, nil, false
	}

	legs, invalid = slices.Clone(request.Legs), map[int]string{}
	for i := range legs {
		leg := &legs[i]
		err := r.resolvePlace(&leg.End)
		if err == nil && !leg.FromRobot {
			err = r.resolvePlace(&leg.Start)
		}
		if err != nil {
			*leg = msgs.Leg{}
			invalid[i] = err.Error()
		}
	}
	return legs, invalid, true
}

func (r *Resolver) resolvePlace(place *msgs.Place) error {
	asked := *place
	if resolved, known := r.resolved[asked]; known {
		*place = resolved
		return nil
	}
	if err := task.Resolve(place, r.site); err != nil {
		return err
	}

	if len(r.resolved) >= maxResolved {
		clear(r.resolved)
	}
	r.resolved[asked] = *place
	return nil
}
