package missions

import (
	"math"
	"slices"
	"time"
)

// lastBooked returns the last stand-in of a mission, or else the mission.
func (m *Mission) lastBooked() *Mission {
	if n := len(m.StandIns); n > 0 {
		return m.StandIns[n-1]
	}
	return m
}

// NextComing returns the release of the first coming round that has no stand-in, if there is to be such a
// round.
func (m *Mission) NextComing() (release time.Duration, some bool) {
	last, t := m.lastBooked(), &m.timing
	if t.ByCalendar() {
		release = t.day.At(t.Next(t.day.Parse(last.Progress.Released)))
	} else {
		release = last.Release() + m.Goal.Every
	}
	return release, !m.ended && (m.Goal.Times == 0 || last.Progress.Rounds+1 < m.Goal.Times)
}

// AddStandIn gives that round a stand-in, by which the timetable keeps room for it.
func (m *Mission) AddStandIn() *Mission {
	last, c := m.lastBooked(), New(m.Goal, m.Tree, newState(m.Importance))
	c.timing, c.Released, c.StandsFor, c.Job.Provisional = m.timing, last.Released, m, true
	c.Progress.Rounds, c.Progress.Released = last.Progress.Rounds, last.Progress.Released
	c.advance()
	m.StandIns = append(m.StandIns, c)
	return c
}

// VoidStandIns ends all the mission's stand-ins.
func (m *Mission) VoidStandIns() { m.endStandIns(math.MaxUint32) }

// endStandIns ends the stand-ins up to that of a round, which is counted from 0.
func (m *Mission) endStandIns(round uint32) {
	m.StandIns = slices.DeleteFunc(m.StandIns, func(c *Mission) bool {
		c.ended = c.Progress.Rounds <= round
		return c.ended
	})
}
