package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/msgs"
)

// maxUnseen limits the rounds that are filled in for one gap in the history.
const maxUnseen = 10_000

// ledger makes rows of the events of missions. A row belongs to the period in which it ends, so that periods
// add up.
type ledger struct {
	period Period
	now    time.Time       // the time of the latest event before the period's end
	open   map[string]*Row // by the mission's id
	ended  map[string]*Row // the last row of each mission, if it is in the period or may yet be corrected
	closed []*Row          // those that have ended in the period
}

func newLedger(p Period) *ledger {
	return &ledger{period: p, open: map[string]*Row{}, ended: map[string]*Row{}}
}

func repeats(m *v1.Mission) bool { return m.Every > 0 || m.Calendar != "" }

func (l *ledger) see(e *v1.Event) {
	m := e.Mission
	switch {
	case e.Load != nil && (e.Type == v1.LoadStranded || e.Type == v1.LoadCleared):
		l.seeBooks(e)
		return
	case m == nil:
		return
	case l.period.endsBy(e.At):
		l.seeLater(e)
		return
	case e.Type == v1.MissionOrdered: // an id may be used again once its mission is forgotten
		delete(l.open, m.ID)
		delete(l.ended, m.ID)
	}

	l.now = e.At
	row := l.rowOf(e)
	switch {
	case row == nil || row.Achieved() && e.Type == v1.MissionEnded:
	case e.Type == v1.MissionRound:
		l.endRound(row, e)
	case e.Type == v1.MissionEnded && row.Round > 0:
		l.endRounds(row, e)
	case e.Type == v1.MissionEnded:
		row.update(m)
		row.recall(m.Answers)
		l.end(row, e, m.Status, m.Reason)
	case e.Type == v1.MissionStarted && row.Round > 0:
		row = l.fillRounds(row, e, m.Rounds+1, m.Missed)
		l.open[m.ID] = row
		seeWork(row, e)
	default:
		seeWork(row, e)
	}
}

// rowOf returns the row that a mission's event belongs to, if any. After a failure, a team may yet achieve
// it.
func (l *ledger) rowOf(e *v1.Event) *Row {
	m := e.Mission
	if row := l.open[m.ID]; row != nil {
		return row
	}
	if row := l.ended[m.ID]; row != nil && !repeats(m) &&
		(m.OrderedAt.IsZero() || row.Ordered.IsZero() || m.OrderedAt.Equal(row.Ordered)) {
		if !m.Ended() && e.Type == v1.MissionChanged { // it was given up for lost, and is pending again
			l.closed = slices.DeleteFunc(l.closed, func(closed *Row) bool { return closed == row })
			row.reopen()
			l.open[m.ID] = row
		}
		return row
	}
	if m.Ended() && e.Type != v1.MissionEnded && e.Type != v1.MissionRound {
		return nil
	}

	row := &Row{Status: Open, missed: m.Missed, firstSeen: e.At}
	if repeats(m) {
		row.Round = m.Rounds + 1
	}
	l.open[m.ID] = row
	return row
}

func seeWork(row *Row, e *v1.Event) {
	h := Handover{At: e.At, Robot: e.Robot, Place: e.Place}
	if e.Load != nil {
		h.Item = e.Load.Item
	}
	switch e.Type {
	case v1.MissionStarted:
		row.Started = cmp.Or(row.Started, e.Mission.StartedAt, e.At)
	case v1.PromptAnswered:
		h.What, h.By, h.Text = Answered, e.By, e.Text
	case v1.LoadOn:
		h.What = Loaded
		row.Custody = slices.DeleteFunc(row.Custody, func(h Handover) bool { return h.inferred && h.Text == "" })
	case v1.LoadOff:
		h.What = Unloaded
	}
	if h.What != "" {
		row.hand(h)
	}
	if e.Load != nil {
		row.carry(e.Load)
	}
	if row.Round == 0 || row.Round > e.Mission.Rounds { // a round's last events have the times of the next
		row.update(e.Mission)
	}
}

// seeBooks takes in what became of a load after its mission, even if that was after the period.
func (l *ledger) seeBooks(e *v1.Event) {
	id := e.Load.MissionID
	row := cmp.Or(l.open[id], l.ended[id])
	if row == nil {
		return
	}
	if last := l.ended[id]; last != nil && row.first(Loaded) == nil { // the next round has begun
		row = last
	}
	what := map[string]string{v1.LoadStranded: Stranded, v1.LoadCleared: Cleared}[e.Type]
	row.carry(e.Load)
	row.hand(Handover{At: e.At, What: what, Robot: e.Robot, Item: e.Load.Item, By: e.By, Text: e.Text})
}

// seeLater takes in an event after the period. A mission that ends again belongs to the later period.
func (l *ledger) seeLater(e *v1.Event) {
	switch row := l.ended[e.Mission.ID]; {
	case e.Type == v1.MissionOrdered:
		delete(l.ended, e.Mission.ID)
	case e.Type == v1.MissionEnded && row != nil && row.Round == 0 && !row.Achieved():
		row.reopen()
	}
}

func (l *ledger) end(row *Row, e *v1.Event, status, reason string) {
	listed := !row.Ended.IsZero() && l.period.has(row.Ended)
	row.Ended, row.Status, row.Reason = e.At, status, reason
	row.Robot = cmp.Or(e.Robot, row.Robot)
	if e.Type == v1.MissionEnded {
		row.Aboard = e.Mission.Aboard
	}
	if row.Achieved() {
		row.Reason = e.Mission.LeftOut
	}

	delete(l.open, row.ID)
	delete(l.ended, row.ID)
	if l.period.has(e.At) && !listed {
		l.closed = append(l.closed, row)
	}
	if l.period.has(e.At) || !row.Achieved() {
		l.ended[row.ID] = row
	}
}

// endRound ends a round, and opens the next. The event's mission has the times of the next, if there is one.
func (l *ledger) endRound(row *Row, e *v1.Event) {
	m := e.Mission
	next := &Row{Status: Open, Round: m.Rounds + 1, missed: m.Missed}
	next.describe(m)
	if !m.Ended() {
		next.Released, next.Due = m.ReleasedAt, m.DueAt
	}

	switch {
	case row.Round == 1 && m.Rounds > 1 && row.firstSeen.Equal(e.At): // those rounds are older than the history
	case e.Text != "" || m.Missed > row.missed:
		l.end(l.fillRounds(row, e, m.Rounds, max(m.Missed, 1)-1), e, Missed, e.Text)
	default:
		l.end(l.fillRounds(row, e, m.Rounds, m.Missed), e, msgs.MissionAchieved, "")
	}
	l.open[m.ID] = next
}

// fillRounds ends the rounds before one, if they have no events, as after a restart. Of all rounds before
// that one, a given number were missed. It returns the row of that round.
func (l *ledger) fillRounds(row *Row, e *v1.Event, round, missed uint32) *Row {
	for n := 0; row.Round < round && n < maxUnseen; n++ {
		next := &Row{Status: Open, Round: row.Round + 1, missed: row.missed}
		row.describe(e.Mission)
		if row.missed < missed {
			next.missed++
			l.end(row, e, Missed, "the history does not say when or why")
		} else {
			l.end(row, e, msgs.MissionAchieved, "")
		}
		row = next
	}
	if row.Round > round { // no event of that round was seen while it lasted
		row.Round, row.Released, row.Due, row.Started = round, time.Time{}, time.Time{}, time.Time{}
	}
	row.describe(e.Mission)
	return row
}

// endRounds ends a mission that repeats. Its result is no row, but a round that it cuts short is.
func (l *ledger) endRounds(row *Row, e *v1.Event) {
	m := e.Mission
	row = l.fillRounds(row, e, m.Rounds+1, m.Missed)
	if !row.Started.IsZero() || m.Rounds == 0 {
		l.end(row, e, m.Status, m.Reason)
	}
	delete(l.open, m.ID)
}

func (l *ledger) rows() []*Row {
	open := slices.DeleteFunc(slices.Collect(maps.Values(l.open)), func(r *Row) bool {
		return r.Round > 0 && r.Started.IsZero() && (r.Released.IsZero() || r.Released.After(l.now))
	})
	slices.SortFunc(open, func(a, b *Row) int {
		return cmp.Or(a.Ordered.Compare(b.Ordered), cmp.Compare(a.ID, b.ID))
	})

	rows := slices.Concat(l.closed, open)
	slices.SortStableFunc(rows, func(a, b *Row) int {
		if a.Ended.IsZero() || b.Ended.IsZero() {
			return b.Ended.Compare(a.Ended) // an open row comes last
		}
		return a.Ended.Compare(b.Ended)
	})
	return rows
}
