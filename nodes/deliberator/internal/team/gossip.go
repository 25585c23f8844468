package team

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/msgs"
)

// A message holds about maxBytes of missions, so that it fits one datagram. Each mission counts as
// missionOverhead bytes besides its order.
const maxBytes, missionOverhead = 48 << 10, 400

// broadcast sends what is new. When a heartbeat is due, it also sends the buckets in which a
// mate's table differs.
func (t *Member) broadcast(now time.Duration, due bool) {
	t.sequence++
	g := msgs.Gossip{
		Robot: t.Name, Life: t.Life, Number: t.sequence, Load: t.host.Load(), Digest: slices.Clone(t.digest[:]),
		Working: t.host.Working(), Halted: t.host.Halted(), Bids: t.bids,
	}
	t.bids, t.urgent = nil, false

	if due {
		// Each robot's heartbeat has its own phase, so that one robot's repair saves the others
		// from sending it too.
		t.heartbeatAt = now + heartbeat
		if t.sequence == 1 {
			t.heartbeatAt -= time.Duration(checksum(t.Name)) % heartbeat
		}
		t.repair(&g)
	}
	t.call(&g, now)

	for size := 0; len(t.outbox) > 0 && size < maxBytes; t.outbox = t.outbox[1:] {
		e := t.outbox[0]
		m := e.TeamMission
		m.Age, m.Ended = now-e.released, now-e.endedAt
		g.Missions, size, e.queued = append(g.Missions, m), size+missionOverhead+len(m.Order), false
	}
	if len(t.outbox) > 0 {
		g.Whole = nil
	}
	t.host.Send(g)
}

// repair is anti-entropy: it queues every entry of the buckets in which a mate's table differs.
func (t *Member) repair(g *msgs.Gossip) {
	for b := range t.differs {
		if t.differs[b] && len(t.outbox) < maxBytes/missionOverhead {
			t.differs[b], g.Whole = false, append(g.Whole, uint32(b))
			for _, e := range t.compared[b] {
				t.announce(e)
			}
		}
	}
}

// Hear takes in a message.
func (t *Member) Hear(g msgs.Gossip) {
	now := t.host.Now()
	if g.Robot == t.Name {
		if g.Life != t.Life && now-t.began > settleTime {
			t.nameClashUntil = now + absentAfter
		}
		return
	}

	from := t.noteMate(g.Robot)
	if from == nil || len(g.Digest) != buckets {
		return
	}
	latest := g.Life != from.life || g.Number > from.sequence
	from.heardAt = now
	if latest {
		from.life, from.sequence, from.load, from.working = g.Life, g.Number, g.Load, g.Working
		from.halted = g.Halted
	}
	if g.Halted {
		t.haltedAt = now
	}

	for i := range g.Missions {
		t.merge(&g.Missions[i], now)
	}
	if latest {
		t.compare(&g, now)
	}
	t.hearBids(&g)
	t.hearCall(&g)
}

// noteMate returns the record of a robot that has been heard, or nil if the team has no room for it.
func (t *Member) noteMate(name string) *mate {
	i, known := t.find(name)
	switch {
	case known && !t.mates[i].dead:
		return t.mates[i]
	case known:
		t.mates[i].dead = false
	case len(t.mates)+1 >= msgs.MaxRobots || name == "":
		return nil
	default:
		t.mates, t.urgent = slices.Insert(t.mates, i, &mate{name: name}), true
	}
	t.host.Log().Info("hears a robot of the team", zap.String("robot", name))
	return t.mates[i]
}

func (t *Member) merge(m *msgs.TeamMission, now time.Duration) {
	e := t.byID[m.ID]
	if e == nil && (m.Result.Status == "" || m.Ended < tombstoneLife) {
		e = t.insert(m)
	}
	if e == nil {
		return
	}

	e.released = min(e.released, now-m.Age) // a message that was late understates the age
	t.markReplicated(e)

	// The digest leaves out missions that are long over, so a robot that has one as pending must be told.
	lacking := false
	t.change(e, func() { lacking = e.join(m) })
	if lacking && e.bucket < 0 && m.Result.Status == "" {
		t.announce(e)
	}
}

func (t *Member) markReplicated(e *entry) {
	e.outdated = false
	if !e.replicated {
		e.replicated, t.dirty = true, append(t.dirty, e)
	}
}

// compare notes the buckets in which a mate's table differs. It passes over a bucket that has just changed
// here, since the mate may be about to hear of that change.
func (t *Member) compare(g *msgs.Gossip, now time.Duration) {
	for b, sum := range g.Digest {
		switch {
		case sum != t.digest[b]:
			t.differs[b] = t.differs[b] || now-t.changed[b] > 3*msgs.Cycle
		case !t.settled || now-t.changed[b] < deadAfter || slices.Contains(g.Whole, uint32(b)):
			t.differs[b] = t.differs[b] && !slices.Contains(g.Whole, uint32(b))
			for _, e := range t.compared[b] {
				t.markReplicated(e)
			}
		}
	}
}
