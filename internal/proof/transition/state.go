package transition

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/model/task"
)

// State is one of the system's.
type State struct {
	Shut     regions.Doors     // for good
	Streaks  [maxLimited]uint8 // the calls of each limited skill that have just failed in a row
	Robots   []Robot
	Missions []Mission
}

// maxLimited skills have their failures counted. Any more may fail as often as a step can try.
const maxLimited = 8

// Robot is where one is, and what it knows.
type Robot struct {
	Area int
	At   int           // a place, or None
	Seen regions.Doors // shut when last seen; only those that are watched

	Low, Stranded bool

	Phase Phase
	Journey
}

// Phase is how far a journey has come.
type Phase uint8

// The phases.
const (
	Idle    Phase = iota
	Nearing       // it is in the area of its place
	Doomed        // it has got as far as it will
)

// Journey is what a robot drives for.
type Journey struct {
	Mission int // None for the dock
	Node    int // of a task
	Place   int
}

// Status is how a mission stands.
type Status uint8

// The statuses.
const (
	Waiting Status = iota
	Running
	Achieved
	Failed
)

// Mission is how far one has come: with its task, or with its goals.
type Mission struct {
	Status Status
	Robot  int

	Work

	Mind        apl.Mind
	Place       int     // where the agent's last goto ended, or None
	Heard, Owed apl.Set // of what other agents have told; the second is on its way
}

// Over reports whether the mission has ended.
func (m *Mission) Over() bool { return m.Status >= Achieved }

// coder packs a state into as few bits as its parts need, or unpacks it. One description serves both.
type coder struct {
	reading bool
	bytes   []byte
	buffer  uint64
	held    int // bits in that
}

// word passes up to 32 bits.
func (c *coder) word(value uint64, width int) uint64 {
	if c.reading {
		return c.read(width)
	}
	if c.buffer, c.held = c.buffer|value<<(c.held&63), c.held+width; c.held >= 32 {
		c.spill()
	}
	return value
}

func (c *coder) spill() {
	c.bytes, c.buffer, c.held = binary.LittleEndian.AppendUint32(c.bytes, uint32(c.buffer)), c.buffer>>32,
		c.held-32
}

func (c *coder) read(width int) uint64 {
	for ; c.held < width; c.held += 8 {
		c.buffer, c.bytes = c.buffer|uint64(c.bytes[0])<<c.held, c.bytes[1:]
	}
	value := c.buffer & (1<<width - 1)
	c.buffer, c.held = c.buffer>>width, c.held-width
	return value
}

// number passes one from None to below a bound.
func (c *coder) number(value, bound int) int {
	return int(c.word(uint64(value+1), bits.Len(uint(bound)))) - 1
}

func (c *coder) flag(value bool) bool {
	if value {
		return c.word(1, 1) == 1
	}
	return c.word(0, 1) == 1
}

func (c *coder) mask(value uint64, width int) uint64 {
	if width <= 32 {
		return c.word(value, width)
	}
	return c.word(value&(1<<32-1), 32) | c.word(value>>32, width-32)<<32
}

func (c *coder) set(s *apl.Set, atoms int) {
	for i := 0; 64*i < atoms; i++ {
		s[i] = c.mask(s[i], min(64, atoms-64*i))
	}
}

func (c *coder) list(items []int32, longest, bound int) []int32 {
	length := c.number(len(items)-1, longest) + 1
	if c.reading {
		items = append(items[:0], make([]int32, length)...)
	}
	for i, item := range items {
		if item = int32(c.number(int(item), bound)); c.reading {
			items[i] = item
		}
	}
	return items
}

func (s *System) pass(c *coder, state *State) {
	state.Shut = regions.Doors(c.mask(uint64(state.Shut), s.Dividing))
	for i := range s.limited {
		state.Streaks[i] = uint8(c.word(uint64(state.Streaks[i]), 8))
	}
	for i := range state.Robots {
		s.passRobot(c, &state.Robots[i], s.Floors[i])
	}

	for i, e := range s.Errands {
		m := &state.Missions[i]
		if m.Status = Status(c.word(uint64(m.Status), 2)); m.Status == Running && len(s.Floors) > 1 {
			m.Robot = c.number(m.Robot, len(s.Floors))
		}
		if e.Tree == nil {
			s.passAgent(c, m)
		} else if m.Status == Running {
			s.passWork(c, &m.Work, e)
		}
	}
}

func (s *System) passRobot(c *coder, r *Robot, floor *Floor) {
	if r.Area = c.number(r.Area, len(floor.Areas)); s.watching {
		r.At = c.number(r.At, len(s.Places))
	}
	if s.Watched != 0 {
		r.Seen = regions.Doors(c.mask(uint64(r.Seen), len(s.Doors)))
	}
	if floor.Dock != None {
		r.Low, r.Stranded = c.flag(r.Low), c.flag(r.Stranded)
	}

	if r.Phase = Phase(c.word(uint64(r.Phase), 2)); r.Phase != Idle {
		r.Journey = Journey{
			c.number(r.Mission, len(s.Errands)), c.number(r.Node, task.MaxNodes), c.number(r.Place, len(s.Places)),
		}
	}
}

func (s *System) passWork(c *coder, w *Work, e *Errand) {
	const perWord = 16

	nodes := len(e.Place)
	if c.reading && len(w.Progress) != nodes {
		w.Progress = e.Tree.Start()
	}
	for first := 0; first < nodes; first += perWord {
		part, word := w.Progress[first:min(first+perWord, nodes)], uint64(0)
		for _, state := range slices.Backward(part) {
			word = word<<2 | uint64(state)
		}
		if word = c.word(word, 2*len(part)); c.reading {
			for i := range part {
				part[i] = task.State(word >> (2 * i) & 3)
			}
		}
	}

	if e.laden {
		w.Cargo = task.Cargo{Loads: c.number(w.Cargo.Loads, nodes+1), Last: c.number(w.Cargo.Last, nodes)}
	}
	if !s.reduced && e.anchored {
		w.Anchor = c.number(w.Anchor, nodes)
	}
}

func (s *System) passAgent(c *coder, m *Mission) {
	p, mind := s.Rules, &m.Mind
	if c.set(&mind.Beliefs, len(p.Atoms)); s.talking {
		c.set(&mind.Told, len(p.Atoms))
		c.set(&m.Heard, len(p.Atoms))
		c.set(&m.Owed, len(p.Atoms))
	}
	if m.Status != Running {
		return
	}

	mind.Goals, mind.Broken = c.mask(mind.Goals, len(p.Goals)), c.flag(mind.Broken)
	mind.Plans = c.list(mind.Plans, len(p.Rules), len(p.Code))
	mind.Agenda = c.list(mind.Agenda, len(p.Rules), len(p.Rules))
	mind.Doing, m.Place = int32(c.number(int(mind.Doing), len(p.Code))), c.number(m.Place, len(s.Places))
}

// pack returns the bytes of a state, which hold until the next call.
func (s *System) pack(state *State) []byte {
	c := coder{bytes: s.packed[:0]}
	s.pass(&c, state)
	s.packed = binary.LittleEndian.AppendUint32(c.bytes, uint32(c.buffer))[:len(c.bytes)+(c.held+7)/8]
	return s.packed
}

// Unpack returns a state from its bytes.
func (s *System) Unpack(bytes []byte) *State {
	state := s.blank()
	s.pass(&coder{reading: true, bytes: bytes}, state)
	return state
}

// Peek is Unpack into a state that holds only until the next call.
func (s *System) Peek(bytes []byte) *State {
	s.pass(&coder{reading: true, bytes: bytes}, s.now)
	return s.now
}

func (s *System) blank() *State {
	state := &State{Robots: make([]Robot, len(s.Floors)), Missions: make([]Mission, len(s.Errands))}
	for i := range state.Robots {
		state.Robots[i].At = None
	}
	return state
}
