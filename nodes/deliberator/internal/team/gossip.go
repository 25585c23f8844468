package team

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/msgs"
)

// A message has missions of about maxBytes, so that it fits one datagram. Each has
// overhead bytes besides its order.
const maxBytes, overhead = 48 << 10, 400

// speak sends what is new. At a beat it also sends the buckets that a mate has otherwise.
func (t *Member) speak(now time.Duration, due bool) {
	t.number++
	g := msgs.Gossip{
		Robot: t.Name, Life: t.Life, Number: t.number, Load: t.host.Load(), Digest: slices.Clone(t.digest[:]),
		Working: t.host.Working(), Bids: t.bids,
	}
	t.bids, t.urgent = nil, false

	if due {
		// Each robot has a moment of its own, so that one repair spares the rest theirs.
		if t.beatAt = now + beat; t.number == 1 {
			t.beatAt -= time.Duration(checksum(t.Name)) % beat
		}
		t.repair(&g)
	}
	t.call(&g, now)

	for size := 0; len(t.news) > 0 && size < maxBytes; t.news = t.news[1:] {
		e := t.news[0]
		m := e.TeamMission
		m.Age, m.Ended = now-e.released, now-e.endedAt
		g.Missions, size, e.isNews = append(g.Missions, m), size+overhead+len(m.Order), false
	}
	if len(t.news) > 0 {
		g.Whole = nil
	}
	t.host.Send(g)
}

func (t *Member) repair(g *msgs.Gossip) {
	for b := range t.differs {
		if t.differs[b] && len(t.news) < maxBytes/overhead {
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
		if g.Life != t.Life && now-t.began > settling {
			t.namesake = now + absent
		}
		return
	}

	from := t.meet(g.Robot)
	if from == nil || len(g.Digest) != buckets {
		return
	}
	latest := g.Life != from.life || g.Number > from.number
	if from.heardAt = now; latest {
		from.life, from.number, from.load, from.working = g.Life, g.Number, g.Load, g.Working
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

func (t *Member) meet(name string) *mate {
	i, known := t.find(name)
	switch {
	case known && !t.mates[i].mourned:
		return t.mates[i]
	case known:
		t.mates[i].mourned = false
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
	if e == nil && (m.Result.Status == "" || m.Ended < remembrance) {
		e = t.enter(m)
	}
	if e == nil {
		return
	}

	e.released = min(e.released, now-m.Age) // a message that was late understates the age
	t.share(e)

	// One who has a mission pending that is long over would not learn that from the digest.
	lacking := false
	if t.change(e, func() { lacking = e.join(m) }); lacking && e.bucket < 0 && m.Result.Status == "" {
		t.announce(e)
	}
}

func (t *Member) share(e *entry) {
	if e.outdated = false; !e.shared {
		e.shared, t.stirred = true, append(t.stirred, e)
	}
}

// compare notes the buckets in which a mate's table differs. One that has just changed here
// may be about to change there.
func (t *Member) compare(g *msgs.Gossip, now time.Duration) {
	for b, sum := range g.Digest {
		switch {
		case sum != t.digest[b]:
			t.differs[b] = t.differs[b] || now-t.changed[b] > 3*msgs.Cycle
		case !t.settled || now-t.changed[b] < dead || slices.Contains(g.Whole, uint32(b)):
			t.differs[b] = t.differs[b] && !slices.Contains(g.Whole, uint32(b))
			for _, e := range t.compared[b] {
				t.share(e)
			}
		}
	}
}
