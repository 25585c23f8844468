// Package transition is a scenario as a transition system: its missions and rules, the site's connectivity,
// and all that the world is assumed to do. Tasks advance by package task and agents by package apl, as
// they do in the deliberator. It may not know time, geometry, or which step a scheduler would pick.
//
// The world's moves are made as late as they can be. A door that nobody watches shuts only to cut off
// a journey, since shutting it sooner would lead to nothing else.
package transition

import (
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/proof/modelcheck"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// Kind is that of a move.
type Kind uint8

// The kinds of move.
const (
	Begins     Kind = iota // a mission, by a robot
	LacksNeed              // a mission fails with one that it needs
	Unpaid                 // its calls would use up more than it is worth
	Repeats                // a mission has another round
	SetsOff                // and nears its place, or gets as far as it will
	Returns                // to where a wait or a do belongs
	Succeeds               // with a step
	IsCutOff               // and gives the step up
	SkillFails             // for all its retries
	IsBeyond               // the battery's range, or the map's
	Shuts                  // a door, for good
	SeesShut               // a door that has shut for good
	SeesBrief              // one that has shut for a while
	SeesOpen
	RunsLow
	Reasons
	Senses
	Hears
	Forgets
	Concludes // an agent has no more to do
)

// Move describes a transition.
type Move struct {
	Kind
	Label modelcheck.Label
	Robot int
	Journey

	// Detail is the door, the atom, or which of an agent's choices it is.
	Detail int
}

// System is the transition system of a scenario. It is for one goroutine.
type System struct {
	*Layout
	Rules *apl.Program // nil unless a mission has goals

	bound   int                // on an agent's own beliefs, or None
	classes []modelcheck.Label // by mission
	actions []action           // by those of the rules
	senses  []sense

	limited []string // the skills whose failures in a row are counted, since rules may call them again
	lingers bool     // an agent might stay somewhere for longer than the battery lasts

	watching bool // it matters at which place a robot is, and what it has seen
	talking  bool // agents hear each other
	reduced  bool // no order of steps differs from another, so one is enough

	now, next *State
	packed    []byte
	progress  task.Progress
	choices   []apl.Choice
	visit     func(*State, *Move)
	move      Move
	obliged   bool // the state in hand has a move that is not optional
}

// action is the step that an action of the rules is bound to, with its settings filled in.
type action struct {
	step  *msgs.TaskNode
	place int
	stale apl.Set // the sensed beliefs that nothing reads from its start until they are sensed again
}

// New returns a layout's system, with its rules run in some way and with a bound on beliefs, or None.
// An error says what is beyond the verifier's limits.
func New(l *Layout, rules *apl.Program, bound int) (*System, error) {
	s := &System{Layout: l, bound: bound}
	agents := 0
	for _, e := range l.Errands {
		if s.classes = append(s.classes, modelcheck.Due); e.Tree == nil {
			s.classes[len(s.classes)-1], agents = modelcheck.Own(agents), agents+1
		}
	}
	if agents > modelcheck.MaxOwn {
		return nil, fmt.Errorf("%d missions have goals, and the limit is %d", agents, modelcheck.MaxOwn)
	}
	if agents > 0 {
		s.bind(rules)
	}

	s.talking = agents > 1 && rules.Reads(apl.Told)
	s.watching = slices.ContainsFunc(l.mentioned(), func(a apl.Atom) bool {
		return a.Name == apl.At || a.Name == apl.Shut || a.Name == apl.Battery
	})
	s.reduced = !s.watching && agents < 2 && (s.limited == nil || len(l.Errands) == 1) &&
		!slices.ContainsFunc(l.Floors, s.divided) &&
		!slices.ContainsFunc(l.Properties, func(p scenario.Property) bool {
			return p.Kind == scenario.Always || p.Kind == scenario.Eventually
		})
	s.now, s.next = s.blank(), s.blank()
	return s, nil
}

// divided reports whether a door could come between a robot and any place that it may need.
func (s *System) divided(f *Floor) bool {
	return f.Dock != None && f.Area[f.Dock] == regions.Nowhere ||
		slices.ContainsFunc(f.Area, func(area int) bool { return area != 0 && area != regions.Nowhere })
}

func (s *System) bind(rules *apl.Program) {
	s.Rules = rules
	for _, a := range rules.Actions {
		bound := action{place: None}
		if a.Step.Kind != "" {
			tree, _ := task.New([]msgs.TaskNode{a.Step}, s.Site) // the rules have been checked
			bound.step = &tree.Nodes[0]
		}
		if a.Step.Kind == msgs.TaskGoto {
			bound.place = s.Named(a.Step.Place.Name)
		}
		if count := s.Assume.MayFail[a.Step.Skill]; count > 0 && count != scenario.AnyNumber &&
			!slices.Contains(s.limited, a.Step.Skill) && len(s.limited) < maxLimited {
			s.limited = append(s.limited, a.Step.Skill)
		}
		for place := None; bound.step != nil && place < len(s.Places); place++ {
			s.lingers = s.lingers || !s.Floors[0].Affords(apl.Foresight*duration(bound.step), place)
		}
		bound.stale = rules.Perceive(func(sensed apl.Atom) bool {
			return sensed.Name != apl.Told && !slices.ContainsFunc(a.Cases, func(c apl.Case) bool {
				return c.Pre.Mentions(rules.Find(sensed.Text))
			})
		})
		s.actions = append(s.actions, bound)
	}
	for atom := range rules.Sensed.All {
		s.senses = append(s.senses, sense{atom, s.sensor(rules.Atoms[atom])})
	}
}

// Initial is that of an explore.System.
func (s *System) Initial() []byte {
	state := s.blank()
	state.Shut = s.Closed
	for i := range state.Robots {
		state.Robots[i].At = s.Start(i)
	}
	for i, e := range s.Errands {
		if e.Tree != nil && e.Robot != None && len(e.Needs)+len(e.After) == 0 {
			state.Missions[i] = Mission{Status: Running, Robot: e.Robot, Work: Work{Progress: e.Tree.Start()}}
		} else if e.Tree == nil {
			state.Missions[i].Mind.Beliefs = s.Rules.Beliefs
		}
	}
	return s.pack(state)
}

// Successors is that of an explore.System.
func (s *System) Successors(bytes []byte, visit func([]byte, modelcheck.Label)) {
	s.Moves(bytes, func(next *State, move *Move) { visit(s.pack(next), move.Label) })
}

// Moves visits a state's successors, each of which holds only during its visit.
func (s *System) Moves(bytes []byte, visit func(*State, *Move)) {
	s.Peek(bytes)
	s.visit, s.obliged = visit, false

	if eager := s.eager(); eager != None {
		s.begin(eager)
	} else {
		s.work()
	}
	for i := 0; i < len(s.Floors) && !s.reduced; i++ {
		s.look(i)
		s.drain(i)
	}

	// An agent that waits for news gives up only when none is to come.
	for i, obliged := 0, s.obliged; i < len(s.Errands) && !obliged; i++ {
		if s.Errands[i].Tree == nil && s.now.Missions[i].Status == Running {
			s.conclude(i)
		}
	}
}

// eager returns a mission of goals that begins at the start, and has yet to.
func (s *System) eager() int {
	for i, e := range s.Errands {
		if s.now.Missions[i].Status == Waiting && e.Tree == nil && e.Release == 0 &&
			len(e.Needs)+len(e.After) == 0 {
			return i
		}
	}
	return None
}

func (s *System) work() {
	for i := range s.now.Robots {
		s.drive(i)
	}
	for i, e := range s.Errands {
		switch m := &s.now.Missions[i]; {
		case s.reduced && s.obliged:
			return
		case m.Status == Waiting:
			s.begin(i)
		case m.Status == Running && e.Tree != nil:
			s.advance(i)
		case m.Status == Running:
			s.reason(i)
		case m.Status == Achieved && e.Every > 0 && e.Times != 1 && !s.reduced:
			s.fork().Missions[i].Status = Waiting
			s.emit(Move{Kind: Repeats, Label: modelcheck.Optional, Journey: Journey{Mission: i}})
		}
		if s.talking {
			s.deliver(i)
		}
	}
}

// fork starts on a successor, as a copy of the state in hand.
func (s *System) fork() *State {
	s.next.Shut, s.next.Streaks = s.now.Shut, s.now.Streaks
	copy(s.next.Robots, s.now.Robots)
	copy(s.next.Missions, s.now.Missions)
	return s.next
}

// emit visits that successor.
func (s *System) emit(move Move) {
	s.move, s.obliged = move, s.obliged || move.Label&^(modelcheck.Step|modelcheck.Message) != modelcheck.Optional
	s.visit(s.next, &s.move)
}

// begin starts a mission whose links allow it, with each robot that it may fall to.
func (s *System) begin(i int) {
	e, missions := s.Errands[i], s.now.Missions
	move := Move{Label: s.classes[i], Journey: Journey{Mission: i}}
	if at := slices.IndexFunc(e.Needs,
		func(need int) bool { return missions[need].Status == Failed }); at >= 0 {
		s.fork().Missions[i].Status, move.Kind, move.Detail = Failed, LacksNeed, e.Needs[at]
		s.emit(move)
		return
	}
	pending := func(other int) bool { return !missions[other].Over() }
	if slices.ContainsFunc(e.Needs, pending) || slices.ContainsFunc(e.After, pending) {
		return
	}

	for robot := range s.Floors {
		if e.Robot != robot && (e.Robot != None || slices.Contains(e.Helper, robot)) {
			continue
		}
		m := &s.fork().Missions[i]
		if m.Status, m.Robot, move.Robot = Running, robot, robot; e.Tree != nil {
			m.Work = Work{Progress: e.Tree.Start()}
		} else {
			s.awaken(i)
		}
		s.emit(move)
	}
}

// advance takes each step that a task allows.
func (s *System) advance(i int) {
	e, m := s.Errands[i], &s.now.Missions[i]
	if slices.ContainsFunc(s.now.Robots, func(r Robot) bool { return r.Phase != Idle && r.Mission == i }) {
		return
	}

	if !e.Pays(&m.Work) {
		s.fork().Missions[i].Status = Failed
		s.emit(Move{Kind: Unpaid, Label: modelcheck.Due, Journey: Journey{Mission: i}})
		return
	}

	next := e.Tree.NextWith(m.Progress, m.Cargo)
	if s.reduced {
		next = e.OneOrder(next)
	}
	for _, node := range next {
		robot := e.Helper[node]
		if robot == None {
			robot = m.Robot
		}
		s.attempt(robot, Journey{i, node, e.Where(&m.Work, node)})
	}
}

// step returns what a mission is doing, in a state.
func (s *System) step(state *State, j Journey) *msgs.TaskNode {
	if e := s.Errands[j.Mission]; e.Tree != nil {
		return &e.Tree.Nodes[j.Node]
	}
	return s.actions[s.Rules.Code[state.Missions[j.Mission].Mind.Doing].Action].step
}

// finish ends a mission's step in the successor, and visits that.
func (s *System) finish(move Move) {
	e, m := s.Errands[move.Mission], &s.next.Missions[move.Mission]
	if e.Tree == nil {
		s.report(move)
		s.emit(move)
		return
	}

	s.progress = append(s.progress[:0], m.Progress...)
	m.Progress = s.progress
	e.Finish(&m.Work, move.Node, move.Kind == Succeeds)
	m.Status, move.Label = e.Status(&m.Work), move.Label|modelcheck.Step
	e.forget(&m.Work, move.Node)
	s.emit(move)
}
