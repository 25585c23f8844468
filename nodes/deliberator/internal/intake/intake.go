// Package intake takes on several missions at once, all or none, for a client that follows them through the
// roster and not through goals of its own.
package intake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/negotiation"
	"github.com/milou-robot/milou/nodes/deliberator/internal/roster"
)

const (
	// shareTimeout is how long the answer waits for a second robot of a team to hold the missions.
	shareTimeout = time.Second

	// Between two cycles, requests for several missions are taken on at once until they come to maxAtOnce
	// missions. Any others are queued, so that no cycle is late.
	maxAtOnce = 100

	// maxQueued is how many missions may be queued. They are taken on well before their clients give up.
	maxQueued = 5 * msgs.MaxBatch

	// cycleBudget is how many nodes of tasks are prepared for queued requests in one cycle.
	cycleBudget = 5000
)

// Desk answers the submit and quote services.
type Desk struct {
	Ledger   *ledger.Ledger
	Missions *missions.Store
	Team     *negotiation.Team
	Source   roster.Source

	// Take takes on a goal, as the mission action does.
	Take func(msgs.MissionGoal, missions.Follower)

	atOnce   int      // the missions that have been taken on at once since the last cycle
	queue    []*batch // the requests that wait their turn
	unshared []*batch // those that are durable, and wait for a second robot
}

// batch is a request.
type batch struct {
	goals    []msgs.MissionGoal // nil once it has been taken on
	expanded [][]msgs.TaskNode  // the first goals' tasks with their jobs' methods; nil for any that failed

	ids     []string
	created []bool
	reply   func(msgs.SubmitResponse) // nil once it has been called
	until   time.Duration
}

func (b *batch) answer(response msgs.SubmitResponse) {
	if b.reply != nil {
		b.reply(response)
		b.reply = nil
	}
}

// Quote says when this robot would finish a mission.
func (d *Desk) Quote(request msgs.QuoteRequest, reply func(msgs.QuoteResponse)) {
	var goal msgs.MissionGoal
	if err := cbor.Unmarshal(request.Goal, &goal); err != nil {
		reply(msgs.QuoteResponse{Rejection: "the goal cannot be read: " + err.Error()})
		return
	}
	d.Team.Bidder.Estimate(goal, reply)
}

// Submit takes on all the missions of a request in one write to the journal, or refuses them all.
func (d *Desk) Submit(request msgs.SubmitRequest, reply func(msgs.SubmitResponse)) {
	var goals []msgs.MissionGoal
	if err := cbor.Unmarshal(request.Goals, &goals); err != nil || len(goals) > msgs.MaxBatch {
		reply(refusal(msgs.RefusalInvalid, 0, fmt.Errorf("send a list of up to %d goals", msgs.MaxBatch)))
		return
	}

	queued := len(goals)
	for _, b := range d.queue {
		queued += len(b.goals)
	}
	switch b := (&batch{goals: goals, reply: reply}); {
	case len(goals) <= 1 || len(d.queue) == 0 && d.atOnce+len(goals) <= maxAtOnce:
		d.atOnce += len(goals)
		d.take(b)
	case queued > maxQueued:
		reply(refusal(msgs.RefusalUnavailable, 0, errors.New("other batches are being taken on; send it again")))
	default:
		d.queue = append(d.queue, b)
	}
}

// advance does one cycle's work on the queue. Expanding jobs takes longest, and depends on the site alone, so
// that is spread over cycles. A request is checked and taken on in one cycle, and so is whole or absent.
func (d *Desk) advance() {
	for budget := cycleBudget; len(d.queue) > 0 && budget > 0; {
		b := d.queue[0]
		if next := len(b.expanded); next < len(b.goals) {
			nodes, err := d.expand(b.goals[next].Task)
			if err != nil { // check finds it again, unless the mission is a repeat
				nodes = nil
			}
			b.expanded, budget = append(b.expanded, nodes), budget-max(1, len(nodes))
			continue
		}

		cost := 0
		for _, nodes := range b.expanded {
			cost += max(1, len(nodes))
		}
		if cost > budget && budget < cycleBudget {
			return
		}
		d.queue, budget = slices.Delete(d.queue, 0, 1), budget-cost
		d.take(b)
	}
}

func (d *Desk) take(b *batch) {
	goals := b.goals
	refused := d.check(goals, b)
	b.goals, b.expanded = nil, nil
	if refused.Refusal != "" {
		b.answer(refused)
		return
	}

	follower := missions.Follower{Report: func(msgs.MissionFeedback) {}, Finish: func(r msgs.MissionResult) {
		if r.Status == msgs.MissionRejected { // the journal has failed
			b.answer(refusal(msgs.RefusalUnavailable, 0, errors.New(r.Reason)))
		}
	}}
	for i, goal := range goals {
		if b.created[i] {
			d.Take(goal, follower)
		}
	}
	d.Ledger.After(func() { d.onDurable(b) })
}

func refusal(kind string, index int, err error) msgs.SubmitResponse {
	return msgs.SubmitResponse{Refusal: kind, Index: uint32(index), Reason: err.Error()}
}

// check finds which goals are new, and makes sure that each of those would be taken on.
func (d *Desk) check(goals []msgs.MissionGoal, b *batch) (refused msgs.SubmitResponse) {
	ids, earlier := map[string]bool{}, map[string]*msgs.MissionGoal{} // the latter by id and by name
	count, nodes := 0, 0
	for i := range goals {
		goal := &goals[i]
		goal.Name = cmp.Or(goal.Name, goal.ID)
		held, err := d.holds(*goal)
		switch {
		case goal.ID == "" || ids[goal.ID]:
			return refusal(msgs.RefusalInvalid, i, errors.New("each mission needs an id of its own"))
		case err != nil:
			return refusal(msgs.RefusalConflict, i, err)
		}
		ids[goal.ID] = true
		b.ids, b.created = append(b.ids, goal.ID), append(b.created, !held)
		if held {
			continue
		}

		ordered := goal.Task
		if i < len(b.expanded) && b.expanded[i] != nil {
			goal.Task = b.expanded[i]
		}
		if goal.Task, err = d.expand(goal.Task); err != nil {
			return refusal(msgs.RefusalInvalid, i, err)
		}
		count, nodes = count+1, nodes+len(goal.Task)
		if err := d.checkRoom(count, nodes); err != nil {
			return refusal(msgs.RefusalUnavailable, i, err)
		}
		if err := d.checkNew(goal, earlier); err != nil {
			return refusal(msgs.RefusalInvalid, i, err)
		}
		earlier[goal.Name], earlier[goal.ID] = goal, goal
		if d.Team.Joined() { // the radio carries the shorter form
			goal.Task = ordered
		}
	}
	return refused
}

func (d *Desk) expand(nodes []msgs.TaskNode) (_ []msgs.TaskNode, err error) {
	if task.HasJobs(nodes) {
		nodes, _, err = task.Expand(nodes, d.Missions.Beliefs.Site)
	}
	return nodes, err
}

func (d *Desk) holds(goal msgs.MissionGoal) (bool, error) {
	if member := d.Team.Member(); member != nil {
		return member.Holds(goal, negotiation.Print(goal))
	}
	return d.Missions.Holds(goal)
}

func (d *Desk) checkRoom(count, nodes int) error {
	if member := d.Team.Member(); member != nil {
		return cmp.Or(member.CheckRoom(count), d.Missions.CheckRoom(1, 0))
	}
	return d.Missions.CheckRoom(count, nodes)
}

// checkNew checks a new goal, which may be linked to earlier goals of its request.
func (d *Desk) checkNew(goal *msgs.MissionGoal, earlier map[string]*msgs.MissionGoal) error {
	robot, checkLink := d.Missions.Robot, d.Missions.CheckLink
	if member := d.Team.Member(); member != nil {
		robot, checkLink = goal.Robot, member.CheckLink
	}
	_, err := d.Missions.Draft(*goal, robot)
	for _, mention := range slices.Concat(goal.Needs, goal.ComesAfter) {
		if other := earlier[mention]; other == nil {
			err = cmp.Or(err, checkLink(mention))
		} else if other.Repeats() {
			err = cmp.Or(err, fmt.Errorf("it cannot be linked to %s, which repeats", other.Name))
		}
	}
	return err
}

func (d *Desk) onDurable(b *batch) {
	if d.Team.Joined() {
		b.until, d.unshared = d.Missions.Beliefs.Now()+shareTimeout, append(d.unshared, b)
		d.confirmShared()
		return
	}
	for _, id := range b.ids {
		if m := d.Missions.ByID(id); m != nil {
			d.Missions.Acknowledge(m)
		}
	}
	d.confirm(b)
}

// Tick is called every cycle.
func (d *Desk) Tick() {
	d.atOnce = 0
	d.advance()
	d.confirmShared()
}

// confirmShared answers the requests whose missions a second robot has come to hold.
func (d *Desk) confirmShared() {
	d.unshared = slices.DeleteFunc(d.unshared, func(b *batch) bool {
		alone := func(id string) bool { return !d.Team.Member().Shared(id) }
		done := d.Missions.Beliefs.Now() >= b.until || !slices.ContainsFunc(b.ids, alone)
		if done {
			d.confirm(b)
		}
		return done
	})
}

// confirm answers with the missions as they are now. What has become of them since they were written may not
// be durable yet, so a mission that has already ended waits for that.
func (d *Desk) confirm(b *batch) {
	response := msgs.SubmitResponse{Created: b.created, Now: d.Missions.Beliefs.Day.Seconds()}
	progressed := false
	for i, id := range b.ids {
		record, shown := d.Source.Record(id)
		if !shown {
			b.answer(refusal(msgs.RefusalUnavailable, i, errors.New("it could not be made durable")))
		}
		progressed = progressed || record.Status != "" || record.Done+record.Rounds > 0 ||
			len(record.Receipts) > 0
		response.Missions = append(response.Missions, record)
	}
	if progressed {
		d.Ledger.After(func() { b.answer(response) })
	} else {
		b.answer(response)
	}
}
