package ledger

import (
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
)

// The keys of the journal's entries, in format version 2. All but the head's go on with an id. Format 1 has
// no notices, and lacks some fields, which read as zero. Values are CBOR. Keys and cbor tags never change,
// since every release must read them.
const (
	headKey   = "head"
	goalKey   = "goal/"
	stateKey  = "standing/"
	pastKey   = "past/"
	teamKey   = "team/"
	noticeKey = "notice/"
)

// Head is the entry about the deliberator as a whole.
type Head struct {
	Site   string        `cbor:"Site"`
	Clock  time.Duration `cbor:"Clock"` // the source of the deliberator's clock
	Ahead  time.Duration `cbor:"Gain"`  // how far the deliberator's clock is ahead of its source
	Docked bool          `cbor:"Docked"`

	Day clock.Stamp `cbor:"Day"`
}

// earliestSystemTime is in 2020. A clock that reads more counts from 1970, and not from the start of a run.
const earliestSystemTime = 50 * 366 * 24 * time.Hour

// TimeOfDay returns when the head was written. In format 1, only the clock of a robot on ROS 2 tells that.
func (h Head) TimeOfDay() clock.Stamp {
	if h.Day.Seconds == 0 && h.Clock > earliestSystemTime {
		return clock.Stamp{Seconds: h.Clock.Seconds()}
	}
	return h.Day
}

// MissionState is all of a pending mission that changes, and must outlast a restart. Its times are on the
// deliberator's clock.
type MissionState struct {
	Order      uint64        `cbor:"Order"`    // rises with each mission that arrives
	Released   time.Duration `cbor:"Released"` // the release of the first round, or with a calendar of this one
	Due        time.Duration `cbor:"Due"`      // the deadline of the present round
	Importance float64       `cbor:"Importance"`

	Progress msgs.Progress `cbor:"Progress"`

	// Served holds, by node, the time spent on each wait or service that has begun and is not over.
	Served map[int]time.Duration `cbor:"Served"`

	// Quality is the lowest quality of any step so far.
	Quality float64 `cbor:"Quality"`

	// Needs and ComesAfter hold the ids of missions.
	Needs      []string `cbor:"Needs"`
	ComesAfter []string `cbor:"ComesAfter"`

	// Withdrawn is set if the mission is to end as soon as it has delivered its load.
	Withdrawn bool `cbor:"Withdrawn"`

	// Tardy is set if a step of this round was begun after its window closed.
	Tardy bool `cbor:"Tardy"`

	Paused bool `cbor:"Paused"`

	// Unplaced is set while the mission's times of day cannot be worked out, for want of a clock.
	Unplaced bool `cbor:"Unplaced"`

	// Calendar takes the place of the goal's, unless it is empty.
	Calendar string `cbor:"Calendar,omitempty"`

	// LastServed is the release of the last round of a calendar that was begun, in seconds since 1970.
	LastServed float64 `cbor:"LastServed"`

	// PutOff holds, by node, the prompts that nobody has answered and that are to be asked again.
	PutOff map[int]PutOff `cbor:"PutOff"`

	// Load is what the robot carries for the mission. UnloadBy says by when, for each step whose
	// load has a limit.
	Load     msgs.Load             `cbor:"Load"`
	UnloadBy map[int]time.Duration `cbor:"UnloadBy"`

	// Overstay is how much longer than it may a load of this round has been aboard.
	Overstay time.Duration `cbor:"Overstay"`
}

// PutOff is a prompt that is to be asked again.
type PutOff struct {
	Tries int           `cbor:"Tries"` // how often it has been asked
	Until time.Duration `cbor:"Until"`
}

// Past is a mission that has ended.
type Past struct {
	Print

	Order  uint64             `cbor:"Order"` // rises with each mission that ends
	Name   string             `cbor:"Name"`
	Result msgs.MissionResult `cbor:"Result"`

	// By ordered the mission. The times are in seconds since 1970, and 0 if they are not known.
	By      string  `cbor:"By"`
	Ordered float64 `cbor:"Ordered"`
	Ended   float64 `cbor:"Ended"`

	// Rounds is how many rounds were over, of which Missed were missed. LastMiss says why the last was.
	Rounds   uint32 `cbor:"Rounds"`
	Missed   uint32 `cbor:"Missed"`
	LastMiss string `cbor:"LastMiss"`
}

func encode(value any) []byte {
	if value == nil {
		return nil
	}
	encoded, _ := cbor.Marshal(value) // it fails only for types that are not among ours
	return encoded
}
