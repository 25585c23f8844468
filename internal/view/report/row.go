package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/msgs"
)

// The statuses of a row, besides those of a mission that has ended.
const (
	Open   = "open"   // it had not ended at the end of the period
	Missed = "missed" // a round was not achieved
)

// What a Handover can be.
const (
	Loaded   = "loaded"
	Unloaded = "unloaded"
	Stranded = "stranded"
	Cleared  = "cleared"
	Answered = "answered" // an answer to a prompt that moved no load
)

const (
	deliverJob = "deliver"

	// maxCustody limits the hand-overs of one row, which a mission that never ends could add to for ever.
	maxCustody = 200

	// sameHandover is how far apart an answer and the move of a load at its place may be, to count as one.
	sameHandover = time.Minute
)

// Row is a mission, or one round of a mission that repeats. A time is zero if it is not known.
type Row struct {
	ID, Name, Job  string
	Round          uint32 // 0 unless the mission repeats
	Item, From, To string
	Importance     float64
	OrderedBy      string

	Ordered, Released, Due, Started, Ended time.Time

	Status, Reason, Robot string
	Aboard                string // the robot that had its load when it ended
	Custody               []Handover

	missed    uint32    // how many earlier rounds were missed
	firstSeen time.Time // the time of the event that opened the first row of its mission
}

// Handover is a step in the custody of a load.
type Handover struct {
	At                 time.Time
	What               string
	Robot, Place, Item string
	By                 string
	Text               string // the answer; why the load was stranded; or where it went when it was cleared

	inferred bool // it is from the books, and no event has told of it
}

// String describes the hand-over without its time, as in "loaded on porter at store, by ann".
func (h Handover) String() string {
	part := func(before, value string) string {
		if value == "" {
			return ""
		}
		return before + value
	}
	switch h.What {
	case Answered:
		return fmt.Sprintf(`answered "%s"`, h.Text) + part(" at ", h.Place) + part(", by ", h.By)
	case Loaded:
		return h.What + part(" on ", h.Robot) + part(" at ", h.Place) + part(", by ", h.By)
	case Unloaded:
		return h.What + part(" from ", h.Robot) + part(" at ", h.Place) + part(", by ", h.By)
	case Stranded:
		return h.What + part(" on ", h.Robot)
	default:
		return h.What + part(" from ", h.Robot) + part(", by ", h.By) + part(": ", h.Text)
	}
}

// Delivery reports whether the row is about a load.
func (r *Row) Delivery() bool {
	return r.Job == deliverJob || r.Aboard != "" ||
		slices.ContainsFunc(r.Custody, func(h Handover) bool { return h.What != Answered })
}

// Kind returns delivery, round or other. A round of deliveries is a delivery.
func (r *Row) Kind() string {
	switch {
	case r.Delivery():
		return "delivery"
	case r.Round > 0:
		return "round"
	default:
		return "other"
	}
}

// Achieved reports whether the row was achieved, which a robot says only of what it did on time.
func (r *Row) Achieved() bool { return r.Status == msgs.MissionAchieved }

// Counts reports whether the row has a result by which the service can be judged.
func (r *Row) Counts() bool { return r.Status != Open && r.Status != msgs.MissionCancelled }

// Took returns the time from the release to the end, if both are known.
func (r *Row) Took() (_ time.Duration, known bool) {
	from := cmp.Or(r.Released, r.Ordered)
	return r.Ended.Sub(from), !from.IsZero() && !r.Ended.Before(from)
}

func (r *Row) reopen() { r.Status, r.Reason, r.Ended = Open, "", time.Time{} }

// describe takes in what is the same in all rounds of a mission.
func (r *Row) describe(m *v1.Mission) {
	with := func(name string) string {
		value, _ := m.With[name].(string)
		return value
	}
	r.ID, r.Name, r.Job, r.Importance = m.ID, cmp.Or(m.Name, r.Name), cmp.Or(m.Job, r.Job), m.Importance
	r.Item, r.From, r.To = cmp.Or(r.Item, with("item")), cmp.Or(r.From, with("from")), cmp.Or(r.To, with("to"))
	r.OrderedBy, r.Ordered = cmp.Or(m.OrderedBy, r.OrderedBy), cmp.Or(m.OrderedAt, r.Ordered)
}

// update takes in a mission as it is during the row's round.
func (r *Row) update(m *v1.Mission) {
	r.describe(m)
	r.Robot = cmp.Or(m.Robot, r.Robot)
	r.Released, r.Started = cmp.Or(m.ReleasedAt, r.Released), cmp.Or(r.Started, m.StartedAt)
	if !m.Ended() || !m.DueAt.IsZero() { // a change may have taken the deadline away
		r.Due = m.DueAt
	}
	if m.Load != nil {
		r.carry(m.Load)
	}
}

// carry takes in a load that is or was aboard. If the event of its loading is missing, the books stand in.
func (r *Row) carry(load *v1.Load) {
	r.Item, r.From, r.To = cmp.Or(r.Item, load.Item), cmp.Or(r.From, load.From), cmp.Or(r.To, load.To)
	if r.first(Loaded) == nil && !load.Since.IsZero() && !load.Unsure {
		r.hand(Handover{
			At: load.Since, What: Loaded, Robot: load.Robot, Place: load.From, Item: load.Item, inferred: true,
		})
	}
}

// hand adds a step to the custody. An answer and the move of a load that goes with it become one step.
func (r *Row) hand(h Handover) {
	moves := func(h *Handover) bool { return h.What == Loaded || h.What == Unloaded }
	for i := range slices.Backward(r.Custody) {
		other := &r.Custody[i]
		if other.Place != h.Place || other.At.Sub(h.At).Abs() > sameHandover {
			continue
		}
		switch {
		case other.What == h.What && h.What != Answered && other.Robot == h.Robot && other.Item == h.Item:
			return // the books have already told of it
		case other.What == Answered && moves(&h):
			h.By, h.Text = other.By, other.Text
			*other = h
			return
		case h.What == Answered && moves(other) && other.Text == "":
			other.By, other.Text = h.By, h.Text
			return
		}
	}
	if len(r.Custody) < maxCustody {
		r.Custody = append(r.Custody, h)
		slices.SortStableFunc(r.Custody, func(a, b Handover) int { return a.At.Compare(b.At) })
	}
}

// recall adds the answers that a result lists, if their events are missing.
func (r *Row) recall(answers []v1.Answer) {
	for _, a := range answers {
		known := slices.ContainsFunc(r.Custody, func(h Handover) bool {
			return h.Place == a.Place && h.Text == a.Choice && h.At.Sub(a.At).Abs() <= sameHandover
		})
		if !known && !a.At.IsZero() {
			r.hand(Handover{At: a.At, What: Answered, Place: a.Place, By: a.By, Text: a.Choice})
		}
	}
}

// first returns the first step of a kind in the custody, or nil.
func (r *Row) first(what string) *Handover {
	if i := slices.IndexFunc(r.Custody, func(h Handover) bool { return h.What == what }); i >= 0 {
		return &r.Custody[i]
	}
	return nil
}

// last returns the last step of a kind in the custody, or nil.
func (r *Row) last(what string) *Handover {
	for i := range slices.Backward(r.Custody) {
		if r.Custody[i].What == what {
			return &r.Custody[i]
		}
	}
	return nil
}
