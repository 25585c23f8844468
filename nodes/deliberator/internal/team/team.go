// Package team makes one team of several deliberators, with no server. Each holds a table of
// all the team's missions, and gossip keeps the tables alike. A mission for any robot is put up
// for auction, and again if its robot falls silent.
//
// Messages may be lost, late or repeated, and clocks need not agree. The package knows
// no timetable: the deliberator that it serves makes the bids, and does the work.
package team

import (
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/msgs"
)

const (
	// heartbeat is the longest time between two messages of a robot.
	heartbeat = time.Second

	// A robot that has not been heard for deadAfter loses its missions. With three messages in ten lost, that
	// happens by chance once in two years.
	deadAfter = 15 * time.Second

	// A robot that has not been heard for absentAfter is not waited for in an auction.
	absentAfter = 4 * time.Second

	// A robot listens for settleTime before it acts, unless it has heard all the mates that it knows of.
	settleTime = 3 * time.Second

	// A robot that restarts with missions in its journal waits up to rejoinTime for word of them. On a network
	// that loses three packets in ten, DDS can take 20 s to find the others again.
	rejoinTime = 30 * time.Second
)

// Config is what a robot is told of its team.
type Config struct {
	Name string

	// Life is an incarnation number: it tells this start of the robot from its earlier ones.
	Life uint64

	// Mates names the other robots, if they are known. Any robot may join.
	Mates []string
}

// Host is the deliberator that a team member serves.
type Host interface {
	Now() time.Duration
	Log() *zap.Logger

	// Take has the host work on a mission, or follow it if it does already.
	Take(order Order, report func(msgs.MissionFeedback), finish func(Result))

	// Holds reports whether the host has a mission pending, or has ended it other than by a cancellation.
	Holds(id string) bool

	// Amend changes a mission that the host has taken.
	// The amendment's Due counts from the time ordered, and is new if newDue is set.
	Amend(id string, amendment msgs.TeamAmendment, ordered time.Duration, newDue bool)
	// Awaits reports whether a mission has begun a prompt, and has had no answer to it.
	Awaits(id, prompt string) bool
	// Answer gives the host an answer that another robot has taken. The prompt may be over.
	Answer(msgs.Answer)
	// Drop ends a mission because it is no longer the host's.
	Drop(id, why string)

	// Quote answers, at once or later, with what each mission would add to the timetable.
	Quote(orders []Order, answer func(scores []float64))

	// Spare returns the missions that another robot might do better.
	Spare() (ids []string)
	// ReservePrice returns the bid that another robot must beat to take a mission over, and whether the mission
	// could still be passed on.
	ReservePrice(id string) (score float64, spare bool)

	// Load returns the seconds of work in the timetable.
	Load() float64

	// Working reports whether the robot stands at a step that has an end.
	Working() bool

	// Halted reports whether the robot is halted, as by a stop or a pause.
	Halted() bool

	// Times returns the release and the deadline of a mission that goes by the time of day, if they can be
	// worked out. A mission that has no deadline is due never.
	Times(goal msgs.MissionGoal) (release, due time.Duration, known bool)

	// At turns a time of day, in seconds since 1970, into a time on the host's clock.
	At(seconds float64) time.Duration

	// Presume puts on the books a load whose robot has fallen silent.
	Presume(msgs.Load)
	// Cleared reports whether someone has taken a load off the books.
	Cleared(id string) bool

	// WaitsForBids reports whether to wait for bids that are late.
	WaitsForBids() bool

	// Persist has a mission written to any journal. Nil deletes the mission.
	Persist(id string, kept *Kept)
	// Changed is told the id of a mission that View would show otherwise than before.
	Changed(id string)
	// Send publishes a message, once all that Persist was given is durable.
	Send(msgs.Gossip)

	// GiveUpAfter returns how long a mission with no deadline waits for a robot that is silent.
	GiveUpAfter() time.Duration
}

// Member is one robot's part in a team.
type Member struct {
	Config
	host    Host
	began   time.Duration
	settled bool

	mates []*mate // sorted by name
	table
	auction auction
	bidding map[string]*bid // by auctioneer

	sequence       uint64        // the sequence number of the last message sent
	heartbeatAt    time.Duration // when the next heartbeat is due
	urgent         bool          // a message is to be sent before the next heartbeat
	bids           []msgs.Bid    // the bids that go with the next message
	nameClashUntil time.Duration // until when another robot counts as having this robot's name
	haltedAt       time.Duration // when a live robot of the team was last halted
	idCount        int           // how many ids NewID has made
}

// mate is what is known of another robot, from its latest message.
type mate struct {
	name           string
	life, sequence uint64
	heardAt        time.Duration
	load           float64
	working        bool
	halted         bool
	dead           bool // the robot has been silent for deadAfter
}

// Join returns a member that has heard nobody. It takes up what a journal held.
func Join(config Config, host Host, kept []Kept) *Member {
	t := &Member{Config: config, host: host, began: host.Now(), bidding: map[string]*bid{}}
	t.heartbeatAt, t.byID, t.named = t.began, map[string]*entry{}, map[string]*entry{}
	t.restore(kept)
	return t
}

func checksum[Text string | []byte](text Text) uint32 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(text)) // it cannot fail
	return h.Sum32()
}

func (t *Member) find(name string) (int, bool) {
	return slices.BinarySearchFunc(t.mates, name, func(m *mate, name string) int {
		return strings.Compare(m.name, name)
	})
}

// silence returns how long a robot has not been heard.
func (t *Member) silence(name string) time.Duration {
	if name == t.Name {
		return 0
	}
	if i, known := t.find(name); known {
		return t.host.Now() - t.mates[i].heardAt
	}
	return t.host.Now() - t.began
}

// present returns the mates that have been heard of late.
func (t *Member) present() (mates []*mate) {
	for _, m := range t.mates {
		if t.host.Now()-m.heardAt < absentAfter {
			mates = append(mates, m)
		}
	}
	return mates
}

// isCoordinator reports whether this robot has the lowest name of the live robots. The coordinator sees to
// the missions that no live robot has.
func (t *Member) isCoordinator() bool {
	return !slices.ContainsFunc(t.mates, func(m *mate) bool { return m.name < t.Name && !m.dead })
}

// Settled reports whether the robot has listened for long enough to know what is its own.
func (t *Member) Settled() bool { return t.settled }

// Load returns the seconds of work that a mate has, if it has been heard since a time.
func (t *Member) Load(name string, since time.Duration) (_ float64, known bool) {
	if i, found := t.find(name); found && t.mates[i].heardAt >= since {
		return t.mates[i].load, true
	}
	return 0, false
}

// Working reports whether a mate has lately said that it stands at a step that has an end.
func (t *Member) Working(name string) bool {
	i, known := t.find(name)
	return known && t.mates[i].working && t.silence(name) < deadAfter
}

// Halted reports whether a mate has lately said that it is halted.
func (t *Member) Halted(name string) bool {
	i, known := t.find(name)
	return known && t.mates[i].halted && t.silence(name) < deadAfter
}

// Hurry has a message sent in this cycle, without waiting for the heartbeat.
func (t *Member) Hurry() { t.urgent = true }

// Tick does a cycle's work.
func (t *Member) Tick() {
	now := t.host.Now()
	if !t.settled {
		unheard := func(name string) bool { _, heard := t.find(name); return !heard }
		fresh := len(t.Mates) > 0 && len(t.kept) == 0 && !slices.ContainsFunc(t.Mates, unheard)
		behind := slices.ContainsFunc(t.pending, func(e *entry) bool { return e.outdated && !e.over() })
		t.settled = fresh || now-t.began >= settleTime && !behind || now-t.began >= rejoinTime
		t.dirty = append(t.dirty, t.pending...)
	}

	if t.host.Halted() {
		t.haltedAt = now
	}

	due := now >= t.heartbeatAt
	if due {
		t.detectFailures(now)
		t.collectGarbage(now)
		t.dirty = append(t.dirty, t.pending...)
	}
	t.processDirty()
	if t.settled {
		t.runAuction(now)
	}

	if due || t.urgent || len(t.outbox) > 0 {
		t.broadcast(now, due)
	}
}

// detectFailures marks as dead the mates that have been silent for deadAfter.
func (t *Member) detectFailures(now time.Duration) {
	for _, m := range t.mates {
		if now-m.heardAt >= deadAfter && !m.dead {
			m.dead = true
			t.host.Log().Warn("a robot of the team has fallen silent", zap.String("robot", m.name))
		}
	}
}

// Fault says what is wrong with the team, if anything.
func (t *Member) Fault() string {
	if t.host.Now() < t.nameClashUntil {
		return "another robot of the team is also named " + t.Name + "; give each its own name"
	}
	return ""
}

// Status describes the team.
func (t *Member) Status() msgs.Team {
	status := msgs.Team{Robots: []string{t.Name}, Duplicates: t.duplicates}
	for _, m := range t.mates {
		if m.dead {
			status.Silent = append(status.Silent, m.name)
		} else {
			status.Robots = append(status.Robots, m.name)
		}
	}
	slices.Sort(status.Robots)

	for _, e := range t.pending {
		if !e.over() {
			status.Pending++
			if e.Owner == "" {
				status.Unassigned++
			}
		}
	}
	return status
}
