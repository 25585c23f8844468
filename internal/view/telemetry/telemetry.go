// Package telemetry follows a run's messages for people who watch it or look back on it. It keeps
// what is so now, the degrees over time, and a log of what was decided and why. It only watches,
// and knows no page and no file.
package telemetry

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/msgs"
)

// samplePeriod is the time that one sample stands for.
const samplePeriod = 500 * time.Millisecond

// Number is written to JSON to three places, and as null if it is not finite.
type Number float64

// MarshalJSON does so.
func (n Number) MarshalJSON() ([]byte, error) {
	rounded := math.Round(1000*float64(n)) / 1000
	if math.IsNaN(rounded) || math.IsInf(rounded, 0) {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, rounded+0, 'f', -1, 64), nil
}

// Sample is the cycle of the lowest adequacy in half a second: its time in tenths of a second, the
// robot's index, and satisfaction, adequacy, goodness, competence and conflict in per cent.
type Sample [7]int32

// History only grows at its end, so a copy of it never changes.
type History struct {
	Entries []Entry  `json:"entries" cbor:"entries"`
	Samples []Sample `json:"samples" cbor:"samples"`

	// So many of each have been forgotten from the start.
	FirstEntry  int `json:"first_entry" cbor:"first_entry"`
	FirstSample int `json:"first_sample" cbor:"first_sample"`
}

// Since returns the part that comes after so many entries and samples.
func (h History) Since(entries, samples int) History {
	entries = min(max(entries-h.FirstEntry, 0), len(h.Entries))
	samples = min(max(samples-h.FirstSample, 0), len(h.Samples))
	return History{h.Entries[entries:], h.Samples[samples:], h.FirstEntry + entries, h.FirstSample + samples}
}

// Chronicle follows one run.
type Chronicle struct {
	History
	state   State
	diaries []diary // by robot
	pending map[key]*story
	ended   map[string]*story // the last of each name
	closing bool              // the run is over, and withdraws its missions
}

// diary is what has been noted of one robot.
type diary struct {
	lowest  Sample
	sampled time.Duration // the end of that sample's period, or 0
	setback string
	applied []string // the rules, since the robot last acted
}

// New returns the chronicle of some robots. Times count from the origin, on the bus's clock.
func New(robots []string, origin time.Duration) *Chronicle {
	return &Chronicle{
		History: History{Entries: []Entry{}, Samples: []Sample{}},
		state:   NewState(robots, origin), diaries: make([]diary, len(robots)),
		pending: map[key]*story{}, ended: map[string]*story{},
	}
}

// See takes in a message.
func (c *Chronicle) See(m local.Message) {
	index := c.state.index(m.Space)
	if status, is := m.Body.(msgs.NavigatorStatus); is {
		c.sample(index, m.Time-c.state.origin, &status)
	}
	c.log(index, &m)
	c.state.See(m)
}

// State returns a copy of what is so now.
func (c *Chronicle) State() State {
	state := c.state
	state.robots = slices.Clone(state.robots)
	return state
}

// Stopped reports whether the emergency stop is latched on each robot, but for any of a team that have died.
func (c *Chronicle) Stopped() bool {
	robots := c.state.robots
	return slices.ContainsFunc(robots, func(r latest) bool { return r.skills.EmergencyStop }) &&
		!slices.ContainsFunc(robots, func(r latest) bool {
			return !r.skills.EmergencyStop && c.state.Now-r.heard < time.Second
		})
}

func (c *Chronicle) sample(robot int, now time.Duration, s *msgs.NavigatorStatus) {
	share := func(degree float64) int32 { return int32(math.Round(100 * degree)) }
	d, sample := &c.diaries[robot], Sample{
		int32(now / msgs.Cycle), int32(robot),
		share(s.Satisfaction), share(s.Adequacy), share(s.Goodness), share(s.Competence), share(s.Conflict),
	}

	if now >= d.sampled {
		if d.sampled > 0 {
			c.Samples = append(c.Samples, d.lowest)
		}
		d.lowest, d.sampled = sample, now.Truncate(samplePeriod)+samplePeriod
	}
	if sample[2] = max(sample[2], d.lowest[2]); sample[3] <= d.lowest[3] {
		d.lowest = sample
	}
	d.lowest[2] = sample[2] // an arrival may last for one cycle
}

// Forget keeps the history from growing past so many entries and samples.
func (c *Chronicle) Forget(entries, samples int) {
	if excess := len(c.Entries) - entries; excess > 0 {
		c.Entries, c.FirstEntry = c.Entries[excess:], c.FirstEntry+excess
	}
	if excess := len(c.Samples) - samples; excess > 0 {
		c.Samples, c.FirstSample = c.Samples[excess:], c.FirstSample+excess
	}
}
