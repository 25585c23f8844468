package agenda

import (
	"time"

	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// refuge is a wait that the robot is at. Only a mission of at least the same importance may break it off.
type refuge struct {
	mission    *missions.Mission // nil if there is no such wait
	importance float64
	until      time.Duration
}

// follow takes in the intention, and has the plans made afresh that a change bears on.
func (r *refuge) follow(i *executive.Intention, store *missions.Store) {
	var latest refuge
	if i.In(executive.Staying) && !i.IsGoto() && i.Mission.Importance > 0 {
		latest = refuge{i.Mission, i.Mission.Importance, i.Until()}
	}
	if latest == *r {
		return
	}
	for _, m := range store.All() {
		if m.Importance < max(latest.importance, r.importance) {
			store.Invalidate(m)
			m.VoidStandIns()
			m.Recheck = true
		}
	}
	*r = latest
}

// barsUntil returns when the robot may leave the wait for a mission, in the scheduler's seconds, or else 0.
func (r *refuge) barsUntil(m *missions.Mission) float64 {
	if m.Importance < r.importance {
		return r.until.Seconds()
	}
	return 0
}
