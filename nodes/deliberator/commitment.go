package deliberator

import (
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// keepTo holds up this robot's end of a commitment.
func (d *Node) keepTo(k *deal) {
	m, t := k.mission, &k.terms
	if t.gated && !m.gated(k.node) {
		t.gated = false
		d.team.Signal(k.id, true, false)
	}

	if i := d.intention; k.ready > 0 && d.meets(i, k) {
		for _, other := range m.deals {
			if other.stage == agreed && m.tree.Waits(i.node, other.node) {
				d.team.Signal(other.id, true, true)
				d.partDone(other, other.ready)
				other.stage, other.serves = engaged, i.node
			}
		}
		return
	}

	latest := d.termsFor(k)
	behind := t.gated && latest.opens > t.opens+maxSlip ||
		t.hold > 0 && latest.meets > max(t.meets, k.promised)+maxSlip
	if behind {
		k.overdue, k.promisedOnce = 0, false // the helper is not to blame
		d.fallThrough(k, "this robot will be later than was agreed")
	}
}

// meets reports whether an intention waits in place for a helper, and for none that is not ready.
func (d *Node) meets(i *intention, k *deal) bool {
	m := k.mission
	if i == nil || i.mission != m || i.phase != poised || d.meta.debt > 0 || !m.tree.Waits(i.node, k.node) {
		return false
	}
	_, away := d.destination(i.step)
	return !away && !slices.ContainsFunc(m.deals, func(other *deal) bool {
		return m.tree.Waits(i.node, other.node) && m.tree.Live(m.state, other.node) && other.ready == 0
	})
}

// awaiting returns the visit that stands for a part, or nil once another robot has committed to it.
func (d *Node) awaiting(k *deal) *schedule.Plan {
	if k.stage == agreed {
		return nil
	}
	v := &schedule.Visit{
		Place: schedule.Here, Exit: schedule.Here, Closes: schedule.Never, Steps: []int{k.node},
		Quality: k.task().Quality, Opens: inSeconds(k.mission.release()),
	}
	if k.stage == unasked {
		v.Opens = max(v.Opens, inSeconds(k.since))
	}
	return &schedule.Plan{Visit: v}
}

// enabledAt returns when the commitments that a step waits for let it start.
func (d *Node) enabledAt(s step) (at float64) {
	if h := s.mission.help; h != nil {
		at = inSeconds(h.clearedBy)
	}
	for _, k := range s.mission.deals {
		if k.stage == agreed && s.mission.tree.Waits(s.node, k.node) {
			at = max(at, k.promised)
		}
	}
	if at > 0 && s.isGoto() { // whose start is its arrival
		at += d.travel.Leg(travel.Robot, d.travel.Number(s.task().Place), at).Time
	}
	return at
}
