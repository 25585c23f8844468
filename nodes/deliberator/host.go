package deliberator

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// Team is what a deliberator is told of its team.
type Team struct {
	// Life tells this start of the robot from its earlier ones.
	Life uint64

	// Mates are the other robots, if they are known. Any robot may join.
	Mates []string
}

// host is the deliberator as its team member sees it.
type host struct {
	d    *Node
	send func(msgs.Gossip)
}

func (d *Node) joinTeam(saved *Saved) {
	var kept []team.Kept
	if saved != nil && saved.head.Site == d.SiteName {
		for _, k := range saved.team {
			kept = append(kept, *k)
		}
	}

	config := team.Config{Name: d.Name, Life: d.Team.Life, Mates: d.Team.Mates}
	d.team = team.Join(config, host{d, msgs.GossipTopic.Publisher(d.port)}, kept)
	d.listTeam = msgs.TeamTopic.Publisher(d.port)
	msgs.GossipTopic.Subscribe(d.port, func(g msgs.Gossip) {
		d.team.Hear(g)
		d.flush()
	})
}

// submit gives a goal to the team.
func (d *Node) submit(
	goal msgs.MissionGoal, report func(msgs.MissionFeedback), finish func(msgs.MissionResult),
) (cancel func(), _ error) {
	m, err := d.draft(goal, goal.Robot)
	if err != nil {
		return nil, err
	}
	if goal.ID == "" {
		goal.ID = d.team.NewID()
	}

	order, sum := team.Order{Goal: goal}, fingerprint(goal)
	for _, part := range m.tree.Parts() {
		order.Barred = append(order.Barred, m.tree.Nodes[part].Robot)
	}
	// it may have ended
	cancel = func() { _, _ = d.team.Amend(msgs.AmendRequest{Mission: goal.ID, Cancel: true}) }
	return cancel, d.team.Submit(order, binary.BigEndian.Uint64(sum[:]),
		func(f msgs.MissionFeedback) { d.ledger.after(func() { report(f) }) },
		func(r team.Result) { d.ledger.after(func() { finish(r.MissionResult) }) })
}

// amendInTeam passes a change on to whichever robot has the mission.
func (d *Node) amendInTeam(request msgs.AmendRequest) (outcome string, _ error) {
	names, err := d.team.Amend(request)
	if errors.Is(err, team.ErrUnknown) {
		return "", fmt.Errorf("no pending mission of the team has the id or name %q", request.Mission)
	}

	change := " is to be changed"
	if request.Cancel {
		change = " is to be cancelled"
	}
	return "mission " + strings.Join(names, change+"; mission ") + change, nil
}

// cooperate does a cycle's work for the team, and for the missions that are not plain.
func (d *Node) cooperate(now time.Duration) {
	d.intricate = slices.DeleteFunc(d.intricate, func(m *mission) bool { return m.ended })
	for _, m := range d.intricate {
		if d.bank(m, now); m.help != nil && m.admitted && !m.ended {
			d.postpone(m, now)
			d.honourOrWithdraw(m)
		}
		for i := 0; i < len(m.deals) && m.admitted && !m.ended && d.ready(); i++ {
			d.negotiate(m.deals[i], now)
		}
	}

	if d.team != nil {
		d.tendScouts(now)
		d.team.Tick()
		d.makeWay(now)
	}
}

// makeWay lets the navigator of an idle robot step aside for others.
func (d *Node) makeWay(now time.Duration) {
	const idleAfter = time.Second

	idle := d.free(now) && now-d.busyAt >= idleAfter && !d.power.docked && d.ready()
	switch {
	case idle && d.sent.MakeWay:
		d.intend(d.sent)
	case idle:
		d.send(msgs.Intention{Stay: true, MakeWay: true, Lease: lease})
	case d.sent.MakeWay:
		d.send(msgs.Intention{Stay: true})
	}

	place := d.travel.Place(d.at)
	off := geom.NewPose(d.status.Pose.Planar()).Distance(geom.Point{X: place.X, Y: place.Y})
	if idle && d.at != travel.Robot && off > place.Radius {
		d.yield()
		d.at = travel.Robot
	}
}

func (h host) Now() time.Duration { return h.d.clock.now() }

func (h host) Log() *zap.Logger { return h.d.port.Log() }

func (h host) Load() float64 { return h.d.load() }

func (h host) Working() bool {
	i := h.d.intention
	return i != nil && (i.phase == staying || i.phase == calling || i.phase == early)
}

func (h host) Patience() time.Duration { return *h.d.GiveUpAfter }

func (h host) Waits() bool { return h.d.trigger(meta.Inform, subject{}) == meta.Wait }

func (h host) Send(g msgs.Gossip) {
	if h.d.ledger.fault == nil { // one that cannot keep its word falls silent, and loses its missions
		h.d.ledger.after(func() { h.send(g) })
	}
}

func (h host) Keep(id string, kept *team.Kept) {
	if kept == nil {
		h.d.ledger.put(teamKey+id, nil)
	} else {
		h.d.ledger.put(teamKey+id, kept)
	}
}

func (h host) Take(order team.Order, report func(msgs.MissionFeedback), finish func(team.Result)) {
	d, id := h.d, order.Goal.ID
	if past := d.history.byID[id]; past != nil && past.Result.Status == msgs.MissionCancelled {
		d.forget(id) // it was passed on, and has come back
	}
	if m := d.byID[id]; m != nil {
		m.Withdrawn = false
	}

	var role *help
	if order.Help != nil {
		role = &help{Help: *order.Help}
	}
	d.undertake(order.Goal, role, report, func(result msgs.MissionResult) {
		finish(team.Result{MissionResult: result, Counter: cmp.Or(role, &help{}).counter})
	})
}

func (h host) Amend(id string, a msgs.TeamAmendment) {
	d, m := h.d, h.d.byID[id]
	if m == nil || m.help != nil && d.signal(m, a) {
		return
	}

	request := msgs.AmendRequest{
		Cancel: a.Cancel, Force: a.Force, SetImportance: a.SetImportance, Importance: a.Importance,
		SetDeadline: a.SetDue,
	}
	if a.Due > 0 {
		request.Deadline = max(time.Nanosecond, m.Released+a.Due-d.clock.now())
	}
	if request.Cancel || request.SetImportance || request.SetDeadline {
		d.change(m, request)
	}
}

func (h host) Drop(id, why string) {
	if m := h.d.byID[id]; m != nil {
		h.d.withdraw(m, false, why+" ")
	}
}

// checkRobots refuses a task that needs robots which this one cannot ask.
func (d *Node) checkRobots(goal msgs.MissionGoal, tree *task.Tree) error {
	other := goal.Robot
	if other == d.Name || d.Name == "" {
		other = ""
	}
	if parts := tree.Parts(); len(parts) > 0 {
		other = tree.Nodes[parts[0]].Robot
	}
	if d.team == nil && other != "" {
		return fmt.Errorf("it needs the robot %s, and this one is in no team", other)
	}
	return nil
}
