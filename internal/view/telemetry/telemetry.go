// Package telemetry follows a run's messages, for the console and for replays. It keeps the current
// state, a time series of the degrees such as adequacy, and a log of what was decided and why. It only
// watches the bus, and knows no page and no file.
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

// Number is a float that is written to JSON with three decimal places, and as null if it is not finite.
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	rounded := math.Round(1000*float64(n)) / 1000
	if math.IsNaN(rounded) || math.IsInf(rounded, 0) {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, rounded+0, 'f', -1, 64), nil
}

// Sample is the cycle with the lowest adequacy in half a second. It holds the time in tenths of a
// second, the robot's index, and then satisfaction, adequacy, goodness, competence and conflict in per
// cent.
type Sample [7]int32

// History is the log and the time series. Items are only ever appended, so a copy never changes.
type History struct {
	Entries []Entry  `json:"entries" cbor:"entries"`
	Samples []Sample `json:"samples" cbor:"samples"`

	// FirstEntry and FirstSample count the entries and samples that have been dropped from the start.
	FirstEntry  int `json:"first_entry" cbor:"first_entry"`
	FirstSample int `json:"first_sample" cbor:"first_sample"`
}

// Since returns the history without the given numbers of entries and samples, counted from the start of
// the run.
func (h History) Since(entries, samples int) History {
	entries = min(max(entries-h.FirstEntry, 0), len(h.Entries))
	samples = min(max(samples-h.FirstSample, 0), len(h.Samples))
	return History{h.Entries[entries:], h.Samples[samples:], h.FirstEntry + entries, h.FirstSample + samples}
}

// Collector gathers the telemetry of one run.
type Collector struct {
	History
	state     State
	robotLogs []robotLog // by robot
	pending   map[missionKey]*missionLog
	ended     map[string]*missionLog // the last mission to end, for each name
	passed    map[string]*missionLog // by id, the missions that a robot has let go of, and no other has taken
	closing   bool                   // the run is over, and is cancelling its missions
}

// robotLog is what a Collector remembers of one robot, beyond its state.
type robotLog struct {
	lowest  Sample        // the sample of the current period, so far
	sampled time.Duration // the end of the current period; 0 before the first status
	setback string        // the cause that the last B-plan gave
	applied []string      // the rules that have been logged since the robot last acted

	liftTrouble string // what a lift last did wrong, since the robot was last in one
}

// New returns a collector for the named robots. Times count from origin, on the bus's clock.
func New(robots []string, origin time.Duration) *Collector {
	return &Collector{
		History: History{Entries: []Entry{}, Samples: []Sample{}},
		state:   NewState(robots, origin), robotLogs: make([]robotLog, len(robots)),
		pending: map[missionKey]*missionLog{}, ended: map[string]*missionLog{},
		passed: map[string]*missionLog{},
	}
}

// See updates the time series, the log and the state with a message.
func (c *Collector) See(m local.Message) {
	index := c.state.index(m.Space)
	if status, is := m.Body.(msgs.NavigatorStatus); is {
		c.sample(index, m.Time-c.state.origin, &status)
	}
	c.log(index, &m)
	c.state.See(m)
}

// State returns a copy of the current state.
func (c *Collector) State() State {
	state := c.state
	state.robots = slices.Clone(state.robots)
	return state
}

func (c *Collector) sample(robot int, now time.Duration, s *msgs.NavigatorStatus) {
	share := func(degree float64) int32 { return int32(math.Round(100 * degree)) }
	d := &c.robotLogs[robot]
	sample := Sample{
		int32(now / msgs.Cycle), int32(robot),
		share(s.Satisfaction), share(s.Adequacy), share(s.Goodness), share(s.Competence), share(s.Conflict),
	}

	if now >= d.sampled {
		if d.sampled > 0 {
			c.Samples = append(c.Samples, d.lowest)
		}
		d.lowest, d.sampled = sample, now.Truncate(samplePeriod)+samplePeriod
	}
	sample[2] = max(sample[2], d.lowest[2])
	if sample[3] <= d.lowest[3] {
		d.lowest = sample
	}
	d.lowest[2] = sample[2] // an arrival may last for one cycle
}

// Forget drops the oldest entries and samples, to keep at most the given numbers, and no entry of over an
// age.
func (c *Collector) Forget(entries, samples int, age time.Duration) {
	excess := max(0, len(c.Entries)-entries)
	for excess < len(c.Entries) && c.Entries[excess].Time < Number((c.state.Now-age).Seconds()) {
		excess++
	}
	c.Entries, c.FirstEntry = c.Entries[excess:], c.FirstEntry+excess
	if excess := len(c.Samples) - samples; excess > 0 {
		c.Samples, c.FirstSample = c.Samples[excess:], c.FirstSample+excess
	}
}
