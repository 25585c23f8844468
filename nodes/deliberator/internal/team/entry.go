package team

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/msgs"
)

// Order is a mission as it is given to a robot.
type Order struct {
	Goal msgs.MissionGoal `cbor:"Goal"`
	Help *Help            `cbor:"Help"` // nil unless the order is help with another robot's mission

	// Barred names the robots that have a part in the mission, and so cannot lead it.
	Barred []string `cbor:"Barred"`
}

// Help makes an order an offer, which its robot commits to or refuses.
type Help struct {
	Lead    string `cbor:"Lead"`
	Mission string `cbor:"Mission"` // the id of the lead's mission

	Insists bool `cbor:"Insists"` // the help may take the place of work of less worth
	Gated   bool `cbor:"Gated"`   // the help may not start until the lead clears it

	// Holds is set if the task ends with a wait, for which the helper stays where it is.
	Holds bool `cbor:"Holds"`
}

// Result is how a mission ended.
type Result struct {
	msgs.MissionResult

	// Counter is how long after its release refused help could be done, or 0.
	Counter time.Duration
}

// entry is a mission in the table. It is a state-based CRDT: two copies are joined field by field, in such a
// way that the order of the messages does not matter.
type entry struct {
	msgs.TeamMission
	order             Order
	dueRound          uint32        // the round whose deadline the amendment has set
	released, endedAt time.Duration // on the host's clock

	sum        uint32 // the checksum that the digest has for the entry
	bucket     int    // the entry's bucket in the digest, or -1 once it is no longer compared
	queued     bool   // the entry is in the outbox
	replicated bool   // another robot is known to hold the entry
	duplicated bool   // work on the mission is known to have been done twice

	stuck    bool // no robot could work on the mission, when that was last looked at
	outdated bool // the entry is from the journal, and no other robot has sent it since

	followers []*follower

	running *execution    // nil unless the host is at work on the mission
	offerAt time.Duration // the soonest that the mission is put up for auction again
	offers  int           // how often this robot has offered to pass the mission on
}

var decoder, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode()

func (e *entry) over() bool { return e.Result.Status != "" }

// checksum covers all that two robots must agree on.
func (e *entry) checksum() uint32 {
	text := append(make([]byte, 0, 256), e.ID...)
	add := func(word string, number uint64) {
		text = binary.AppendUvarint(append(append(text, '\n'), word...), number)
	}
	for _, w := range e.Work {
		add(w.Robot, uint64(w.Round)<<32|uint64(w.Steps))
	}

	if e.over() {
		add(e.Result.Status+"\n"+e.Result.Robot, 0)
		return checksum(text)
	}
	add(e.Owner, uint64(e.Epoch)<<32^e.Report.Number)
	if e.Amendment != (msgs.TeamAmendment{}) {
		text = fmt.Append(text, e.Amendment)
	}
	return checksum(text)
}

// join takes in another robot's copy, and reports whether that copy lacks anything.
func (e *entry) join(other *msgs.TeamMission) (lacking bool) {
	for _, w := range other.Work {
		e.recordWork(w)
	}
	if other.Result.Status != "" && (!e.over() || outranks(other.Result, e.Result)) {
		e.Result = other.Result
	}
	e.Amendment = joinAmendments(e.Amendment, other.Amendment)

	switch claim := cmp.Or(cmp.Compare(other.Epoch, e.Epoch), strings.Compare(other.Owner, e.Owner)); {
	case claim > 0:
		e.Epoch, e.Owner, e.Report = other.Epoch, other.Owner, other.Report
	case claim == 0 && other.Report.Number > e.Report.Number:
		e.Report = other.Report
	}
	return e.checksum() != (&entry{TeamMission: *other}).checksum()
}

// outranks reports whether one result of a mission overrules another. An achieved result overrules any other.
func outranks(a, b msgs.TeamResult) bool {
	achieved := a.Status == msgs.MissionAchieved
	if achieved != (b.Status == msgs.MissionAchieved) {
		return achieved
	}
	return cmp.Or(strings.Compare(a.Robot, b.Robot), strings.Compare(a.Status, b.Status)) < 0
}

func joinAmendments(a, b msgs.TeamAmendment) msgs.TeamAmendment {
	joined := a
	if cmp.Or(cmp.Compare(b.Revision, a.Revision), strings.Compare(b.By, a.By)) > 0 {
		joined = b
	}
	joined.Cancel, joined.Force = a.Cancel || b.Cancel, a.Force || b.Force
	joined.Cleared, joined.Engaged = a.Cleared || b.Cleared, a.Engaged || b.Engaged
	return joined
}

// recordWork notes a robot's work. The list is never changed in place, since messages hold it.
func (e *entry) recordWork(w msgs.TeamWork) {
	i, listed := slices.BinarySearchFunc(e.Work, w.Robot, func(w msgs.TeamWork, robot string) int {
		return strings.Compare(w.Robot, robot)
	})
	switch {
	case w.Steps == 0 || len(e.Work) >= msgs.MaxRobots:
	case !listed:
		e.Work = slices.Insert(slices.Clone(e.Work), i, w)
	case cmp.Or(cmp.Compare(w.Round, e.Work[i].Round), cmp.Compare(w.Steps, e.Work[i].Steps)) > 0:
		e.Work = slices.Clone(e.Work)
		e.Work[i] = w
	}
}

// compareProgress orders two robots' reports by how far each has come.
func compareProgress(a, b msgs.TeamReport) int {
	return cmp.Or(cmp.Compare(a.Progress.Rounds, b.Progress.Rounds),
		cmp.Compare(len(a.Progress.Done)+len(a.Progress.Begun), len(b.Progress.Done)+len(b.Progress.Begun)),
		cmp.Compare(min(len(a.Step), 1), min(len(b.Step), 1)))
}

// assign gives the mission to a robot, which starts the round afresh.
func (e *entry) assign(robot string) {
	p := e.Report.Progress
	e.Epoch, e.Owner = e.Epoch+1, robot
	e.Report = msgs.TeamReport{
		Progress: msgs.Progress{Rounds: p.Rounds, Missed: p.Missed, LastMiss: p.LastMiss, Released: p.Released},
		Finish:   math.Inf(1), Rough: true,
	}
	if e.Epoch == 1 {
		e.Report.Progress = e.order.Goal.Progress
	}
}

// laden reports whether the mission's robot has, or may have, its load aboard.
func (e *entry) laden() bool { return e.Report.Load.ID != "" }
