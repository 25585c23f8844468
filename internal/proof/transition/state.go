package transition

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/model/task"
)

// State is a state of the transition system.
type State struct {
	Shut     regions.Doors     // the doors that are shut for good
	Streaks  [maxLimited]uint8 // for each limited skill, how many calls have just failed in a row
	Robots   []Robot
	Missions []Mission
}

// maxLimited is how many skills have their failures counted. Any further skill may fail as often as a
// step can try.
const maxLimited = 8

// Robot is the state of a robot: where it is, and what it knows.
type Robot struct {
	Area int
	At   int           // the place that the robot is at, or None
	Seen regions.Doors // the watched doors that were shut when last seen

	Low      bool // the battery is low
	Stranded bool // the robot needs its dock, and is cut off from it

	Phase Phase
	Journey
}

// Phase is how far a journey has come.
type Phase uint8

// The phases.
const (
	Idle    Phase = iota
	Nearing       // the robot is in the area of its goal
	Blocked       // the robot has got as far as it will, and is to be cut off
)

// Journey is what a robot drives for.
type Journey struct {
	Mission int // None for a journey to the dock
	Node    int // the step, in a mission with a task
	Place   int // the goal
}

// Status is the stage that a mission is in.
type Status uint8

// The statuses.
const (
	Waiting Status = iota
	Running
	Achieved
	Failed
)

// Mission is the state of a mission: how far it has come with its task, or with its goals.
type Mission struct {
	Status Status
	Robot  int

	Work

	Mind             apl.Mind
	Place            int     // where the agent's last goto ended, or None
	Heard, InTransit apl.Set // the facts from other agents that have arrived, and that are on their way
}

// Over reports whether the mission has ended.
func (m *Mission) Over() bool { return m.Status >= Achieved }

// coder packs a state into as few bits as its parts need, or unpacks it. One description of the state
// serves both directions: each method writes its argument, or reads a value, and returns the result.
type coder struct {
	reading bool
	bytes   []byte
	buffer  uint64
	held    int // the number of bits in buffer
}

// word codes up to 32 bits.
func (c *coder) word(value uint64, width int) uint64 {
	if c.reading {
		return c.read(width)
	}
	c.buffer |= value << (c.held & 63)
	c.held += width
	if c.held >= 32 {
		c.spill()
	}
	return value
}

func (c *coder) spill() {
	c.bytes = binary.LittleEndian.AppendUint32(c.bytes, uint32(c.buffer))
	c.buffer >>= 32
	c.held -= 32
}

func (c *coder) read(width int) uint64 {
	for ; c.held < width; c.held += 8 {
		c.buffer |= uint64(c.bytes[0]) << c.held
		c.bytes = c.bytes[1:]
	}
	value := c.buffer & (1<<width - 1)
	c.buffer >>= width
	c.held -= width
	return value
}

// number codes a value that is at least None and less than bound.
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
		item = int32(c.number(int(item), bound))
		if c.reading {
			items[i] = item
		}
	}
	return items
}

func (s *System) codeState(c *coder, state *State) {
	state.Shut = regions.Doors(c.mask(uint64(state.Shut), s.Dividing))
	for i := range s.limited {
		state.Streaks[i] = uint8(c.word(uint64(state.Streaks[i]), 8))
	}
	for i := range state.Robots {
		s.codeRobot(c, &state.Robots[i], s.Floors[i])
	}

	for i, e := range s.Errands {
		m := &state.Missions[i]
		m.Status = Status(c.word(uint64(m.Status), 2))
		if m.Status == Running && len(s.Floors) > 1 {
			m.Robot = c.number(m.Robot, len(s.Floors))
		}
		if e.Tree == nil {
			s.codeAgent(c, m)
		} else if m.Status == Running {
			s.codeWork(c, &m.Work, e)
		}
	}
}

func (s *System) codeRobot(c *coder, r *Robot, floor *Floor) {
	r.Area = c.number(r.Area, len(floor.Areas))
	if s.watching {
		r.At = c.number(r.At, len(s.Places))
	}
	if s.Watched != 0 {
		r.Seen = regions.Doors(c.mask(uint64(r.Seen), len(s.Doors)))
	}
	if floor.Dock != None {
		r.Low, r.Stranded = c.flag(r.Low), c.flag(r.Stranded)
	}

	r.Phase = Phase(c.word(uint64(r.Phase), 2))
	if r.Phase != Idle {
		r.Journey = Journey{
			c.number(r.Mission, len(s.Errands)), c.number(r.Node, task.MaxNodes), c.number(r.Place, len(s.Places)),
		}
	}
}

func (s *System) codeWork(c *coder, w *Work, e *Errand) {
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
		word = c.word(word, 2*len(part))
		if c.reading {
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

func (s *System) codeAgent(c *coder, m *Mission) {
	p, mind := s.Rules, &m.Mind
	c.set(&mind.Beliefs, len(p.Atoms))
	if s.talking {
		c.set(&mind.Told, len(p.Atoms))
		c.set(&m.Heard, len(p.Atoms))
		c.set(&m.InTransit, len(p.Atoms))
	}
	if m.Status != Running {
		return
	}

	mind.Goals = c.mask(mind.Goals, len(p.Goals))
	mind.Broken = c.flag(mind.Broken)
	mind.Plans = c.list(mind.Plans, len(p.Rules), len(p.Code))
	mind.Agenda = c.list(mind.Agenda, len(p.Rules), len(p.Rules))
	mind.Doing = int32(c.number(int(mind.Doing), len(p.Code)))
	m.Place = c.number(m.Place, len(s.Places))
}

// pack returns the bytes of a state. They are valid until the next call.
func (s *System) pack(state *State) []byte {
	c := coder{bytes: s.packed[:0]}
	s.codeState(&c, state)
	s.packed = binary.LittleEndian.AppendUint32(c.bytes, uint32(c.buffer))[:len(c.bytes)+(c.held+7)/8]
	return s.packed
}

// Unpack returns a state from its bytes.
func (s *System) Unpack(bytes []byte) *State {
	state := s.blank()
	s.codeState(&coder{reading: true, bytes: bytes}, state)
	return state
}

// Peek is like Unpack, but allocates nothing. Its result is valid only until the next call.
func (s *System) Peek(bytes []byte) *State {
	s.codeState(&coder{reading: true, bytes: bytes}, s.now)
	return s.now
}

func (s *System) blank() *State {
	state := &State{Robots: make([]Robot, len(s.Floors)), Missions: make([]Mission, len(s.Errands))}
	for i := range state.Robots {
		state.Robots[i].At = None
	}
	return state
}
