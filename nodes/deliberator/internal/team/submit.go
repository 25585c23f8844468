package team

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

// maxFollowers is how many goals may follow one mission at one robot.
const maxFollowers = 100

// follower is a sender of a mission, at this robot.
type follower struct {
	report func(msgs.MissionFeedback)
	finish func(Result)

	told  bool   // the follower has had some feedback
	sum   uint32 // the entry's checksum at the last feedback
	stuck bool   // at the last feedback, no robot could work on the mission
}

// Print holds the checksums of a goal's steps, and of all that it asks.
type Print struct{ Steps, Whole uint64 }

// NewID returns an id that no other mission of the team has.
func (t *Member) NewID() string {
	t.idCount++
	return fmt.Sprintf("%s#%x.%d", t.Name, t.Life, t.idCount)
}

// Submit gives the team a mission, or follows the mission that has the same id. The print tells one
// goal from another. The first report comes once two robots hold the mission, unless it is for this robot.
func (t *Member) Submit(
	order Order, fingerprint Print, report func(msgs.MissionFeedback), finish func(Result),
) (err error) {
	if _, err := t.Holds(order.Goal, fingerprint); err != nil {
		return err
	}
	e := t.byID[order.Goal.ID]
	switch {
	case e == nil:
		if e, err = t.create(order, fingerprint); err != nil {
			return err
		}
	case e.over():
		result := e.outcome()
		result.Earlier = true
		finish(result)
		return nil
	case len(e.followers) >= maxFollowers:
		return fmt.Errorf("%d goals follow this mission, which is the limit", maxFollowers)
	}

	e.followers = append(e.followers, &follower{report: report, finish: finish})
	t.dirty = append(t.dirty, e)
	return nil
}

// Holds reports whether a goal's mission is in the table. It is an error if another has its id.
func (t *Member) Holds(goal msgs.MissionGoal, fingerprint Print) (bool, error) {
	e := t.byID[goal.ID]
	if e != nil && (e.Print != fingerprint.Steps || e.WholePrint != 0 && e.WholePrint != fingerprint.Whole ||
		!e.over() && e.order.Goal.Robot != goal.Robot) {
		return false, fmt.Errorf("the id %q %s of the team; give this one its own", e.ID, msgs.Conflict)
	}
	return e != nil, nil
}

// CheckRoom returns why some more missions cannot be taken on now, if they cannot.
func (t *Member) CheckRoom(missions int) error {
	if len(t.pending)+missions > MaxPending {
		return fmt.Errorf("the team has %d missions pending, and the limit is %d; send it again when some"+
			" have ended", len(t.pending), MaxPending)
	}
	return nil
}

// CheckLink returns why a new mission could not be linked to an id or a name, if it could not.
func (t *Member) CheckLink(mention string) error {
	_, err := t.identify([]string{mention})
	return err
}

// Shared reports whether a mission needs no more copies: another robot holds it, or none is there to.
func (t *Member) Shared(id string) bool {
	e := t.byID[id]
	return e == nil || e.replicated || len(t.present()) == 0
}

func (t *Member) create(order Order, fingerprint Print) (_ *entry, err error) {
	g := &order.Goal
	if err := t.CheckRoom(1); err != nil {
		return nil, err
	}
	if g.Needs, err = t.identify(g.Needs); err != nil {
		return nil, err
	}
	if g.ComesAfter, err = t.identify(g.ComesAfter); err != nil {
		return nil, err
	}
	if g.Replace {
		for _, older := range t.mentioned(g.Name) {
			t.update(older, func() { older.Amendment.Cancel = true })
		}
	}

	encoded, _ := cbor.Marshal(order) // it fails only for types that are not among ours
	e := t.insert(&msgs.TeamMission{
		ID: g.ID, Name: g.Name, Order: encoded, Print: fingerprint.Steps, WholePrint: fingerprint.Whole,
		Age: g.Age, Help: order.Help != nil,
		Report: msgs.TeamReport{Progress: g.Progress, Finish: math.Inf(1), Rough: true},
	})
	e.replicated = g.Robot == t.Name
	t.update(e, func() {
		if g.Robot != "" {
			e.assign(g.Robot)
		}
	})
	return e, nil
}

// identify turns ids or names into the ids of missions, pending or past. A name means the last to have it.
func (t *Member) identify(mentions []string) (ids []string, _ error) {
	for _, mention := range mentions {
		e := t.byID[mention]
		if e == nil {
			e = t.named[mention]
		}
		switch {
		case e == nil:
			return nil, fmt.Errorf("it is linked to %q, which is no mission's id or name; send that one first",
				mention)
		case e.order.Goal.Repeats():
			return nil, fmt.Errorf("it cannot be linked to %s, which repeats", e.Name)
		}
		ids = append(ids, e.ID)
	}
	return ids, nil
}

// mentioned returns the pending mission of an id, or else the pending missions of a name.
func (t *Member) mentioned(mention string) []*entry {
	if e := t.byID[mention]; e != nil && !e.over() {
		return []*entry{e}
	}
	return slices.DeleteFunc(slices.Clone(t.pending), func(e *entry) bool {
		return e.Name != mention || e.over() || e.order.Help != nil
	})
}

// ErrUnknown is the error for an amendment of a mission that is not pending in the team.
var ErrUnknown = errors.New("no such mission is pending")

// Amend changes the missions that a request mentions, and returns their names.
func (t *Member) Amend(request msgs.AmendRequest) (names []string, _ error) {
	mentioned := t.mentioned(request.Mission)
	for _, e := range mentioned {
		if err := request.CheckFor(&e.order.Goal); err != nil {
			return nil, err
		}
	}
	for _, e := range mentioned {
		names = append(names, e.Name)
		t.update(e, func() {
			a := &e.Amendment
			a.Revision, a.By = a.Revision+1, t.Name
			a.Cancel, a.Force = a.Cancel || request.Cancel, a.Force || request.Cancel && request.Force
			if request.SetImportance {
				a.SetImportance, a.Importance = true, request.Importance
			}
			if request.SetDeadline {
				a.SetDue, a.Due = true, request.Deadline
				if a.Due > 0 {
					a.Due += max(t.host.Now(), t.roundRelease(e)) - e.released
				}
			}
			if request.Calendar != "" {
				a.Calendar, a.CalendarFrom = request.Calendar, t.host.Now()-e.released
			}
			if request.SetPaused {
				a.Paused = request.Paused
			}
		})
	}
	if names == nil {
		return nil, ErrUnknown
	}
	return names, nil
}

// Signal tells a helper that it may start (cleared), or that the step which it enables has begun (engaged).
func (t *Member) Signal(id string, cleared, engaged bool) {
	if e := t.byID[id]; e != nil && !e.over() {
		signal := msgs.TeamAmendment{Cleared: cleared, Engaged: engaged}
		if joined := joinAmendments(e.Amendment, signal); joined != e.Amendment {
			t.update(e, func() { e.Amendment = joined })
		}
	}
}

func (e *entry) outcome() Result {
	r := e.Result
	return Result{msgs.MissionResult{
		Status: r.Status, Reason: r.Reason, Quality: r.Quality, Cost: r.Cost, Robot: r.Robot, LeftOut: r.LeftOut,
		Duplicate: task.Duplicate(e.Work), Aboard: r.Aboard, Receipts: r.Receipts,
	}, r.Counter}
}

// stuck reports whether no robot can work on a mission for now.
func (t *Member) stuck(e *entry) bool { return t.orphaned(e) && e.Owner != "" || t.awaits(e) != nil }

// feedback says how a mission is going, as far as the table has it.
func (t *Member) feedback(e *entry) msgs.MissionFeedback {
	r := e.Report
	feedback := msgs.MissionFeedback{
		ID: e.ID, Robot: e.Owner, Progress: r.Progress, Misfit: r.Misfit, Rough: r.Rough,
		ExpectedFinish: max(0, r.Finish-(t.host.Now()-e.released).Seconds()),
		Step:           r.Step, Reason: r.Reason, Trouble: r.Trouble, Prompt: r.Prompt, Load: r.Load,
		Paused:       e.Amendment.Paused,
		DistanceToGo: math.Inf(1), TimeToGo: math.Inf(1), Adequacy: 1,
	}
	if t.stuck(e) && !e.over() {
		feedback.Misfit, feedback.ExpectedFinish = t.delayReason(e), math.Inf(1)
		feedback.Rough, feedback.Step, feedback.Prompt = false, "", msgs.Prompt{}
	}
	return feedback
}

// notifyFollowers gives a mission's senders its result, or any feedback that is new to them.
func (t *Member) notifyFollowers(e *entry) {
	stuck := t.stuck(e)
	if stuck != e.stuck {
		e.stuck = stuck
		t.host.Changed(e.ID)
	}
	if len(e.followers) == 0 || !e.replicated && !e.over() {
		return
	}

	feedback := t.feedback(e)
	followers := e.followers
	if e.over() {
		e.followers = nil
	}
	for _, f := range followers {
		if e.over() {
			f.finish(e.outcome())
		} else if !f.told || stuck != f.stuck || f.sum != e.sum && e.running == nil {
			f.told, f.sum, f.stuck = true, e.sum, stuck
			f.report(feedback)
		}
	}
}

// forwardFeedback gives a mission's senders the host's own feedback.
func (t *Member) forwardFeedback(e *entry, feedback msgs.MissionFeedback) {
	feedback.Robot = t.Name
	for _, f := range e.followers {
		f.told, f.sum = true, e.sum
		f.report(feedback)
	}
}
