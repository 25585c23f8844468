// Package transition is a scenario as a labelled transition system: its missions and rules, the site's
// connectivity, and all that the world is assumed to do. Tasks advance by package task and agents by
// package apl, as they do in the deliberator. It may not know time, geometry, or which step a scheduler
// would pick.
//
// The world's moves are made as late as they can be. A door that nobody watches shuts only to cut off a
// journey, since shutting it sooner would lead to no other outcome.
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

// Kind is the kind of a move.
type Kind uint8

// The kinds of move.
const (
	Begins      Kind = iota // a robot begins a mission
	LacksNeed               // a mission fails because a mission that it needs has failed
	TooCostly               // a mission fails because its calls would use up more than it is worth
	Repeats                 // a mission has another round
	SetsOff                 // a robot sets off, and nears its goal or gets as far as it will
	Returns                 // a robot returns to where a wait or a do must be done
	Succeeds                // a step succeeds
	IsCutOff                // a robot is cut off from its goal, and gives the step up
	SkillFails              // a skill fails in spite of all its retries
	IsRefused               // a prompt is declined, or gets no answer
	HasNoRoom               // a load does not fit aboard
	HasNoMethod             // no method of a job applies, and the robot gives one up
	OutOfRange              // a step is beyond the battery's range, or has no way on the map
	Shuts                   // a door shuts, or a lift goes out of service, for good
	SeesShut                // a robot sees a door that has shut for good
	SeesBrief               // a robot sees a door that has shut for a while
	SeesOpen                // a robot sees that a door is open again
	RunsLow                 // a robot's battery runs low
	Reasons                 // an agent runs one reasoning cycle
	Senses                  // a waiting agent takes in what the robot senses
	Hears                   // an agent receives a fact that another agent has told
	Forgets                 // an agent drops a belief, to stay within its bound
	Concludes               // an agent has no more to do
)

// Move describes a transition.
type Move struct {
	Kind
	Label modelcheck.Label
	Robot int
	Journey

	// Detail is the door, the atom or the needed mission that the move is about, or the index of an agent's
	// choice.
	Detail int
}

// System is the transition system of a scenario. It is not safe for concurrent use.
type System struct {
	*Layout
	Rules *apl.Program // nil unless a mission has goals

	bound   int                // the most beliefs of its own that an agent may hold, or None
	classes []modelcheck.Label // the fairness class of each mission
	actions []action           // one for each action of the rules
	senses  []sense

	limited   []string // the skills whose failures in a row are counted, since rules may call them again
	longStays bool     // an agent might stay somewhere for longer than the battery lasts

	watching bool // at(), shut() or battery() makes a difference, so states must record them
	talking  bool // agents hear each other
	reduced  bool // the order of steps makes no difference, so one order is enough

	// Scratch space for Moves. The state now is being expanded, and next is the successor that is being
	// built.
	now, next *State
	packed    []byte
	progress  task.Progress
	choices   []apl.Choice
	visit     func(*State, *Move)
	move      Move
	obliged   bool // the state now has a move that is not optional
}

// action is the step that an action of the rules is bound to, with its settings filled in.
type action struct {
	step  *msgs.TaskNode
	place int
	stale apl.Set // the sensed beliefs that nothing reads between the action's start and the next sensing
}

// New returns the system of a layout, with some rules and with a bound on beliefs, which may be None. An
// error says what is beyond the verifier's limits.
func New(l *Layout, rules *apl.Program, bound int) (*System, error) {
	s := &System{Layout: l, bound: bound}
	agents := 0
	for _, e := range l.Errands {
		class := modelcheck.Due
		if e.Tree == nil {
			class = modelcheck.Own(agents)
			agents++
		}
		s.classes = append(s.classes, class)
	}
	if agents > modelcheck.MaxOwn {
		return nil, fmt.Errorf("%d missions have goals, and the limit is %d", agents, modelcheck.MaxOwn)
	}
	if agents > 0 {
		s.bind(rules)
	}

	s.talking = agents > 1 && rules.Reads(apl.Told)
	s.watching = s.returnsMayFail() || slices.ContainsFunc(l.mentioned(), func(a apl.Atom) bool {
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

// returnsMayFail reports whether a robot may be cut off as it goes back to the place of a wait or a do, from
// elsewhere in the same area. It then matters whether the robot is still at that place.
func (s *System) returnsMayFail() bool {
	anchored := slices.ContainsFunc(s.Errands, func(e *Errand) bool { return e.anchored }) ||
		slices.ContainsFunc(s.actions, func(a action) bool { return a.step != nil && a.place == None })

	return anchored && slices.ContainsFunc(s.Floors, func(f *Floor) bool {
		return slices.ContainsFunc(f.Area, func(area int) bool { return len(f.Loops(area)) > 0 })
	})
}

// divided reports whether a door could come between a robot and any place that it may need.
func (s *System) divided(f *Floor) bool {
	return f.Dock != None && f.Area[f.Dock] == regions.Nowhere || slices.ContainsFunc(f.Area, f.Exposed)
}

// bind resolves the actions and the sensed atoms of the rules against the layout.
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
			s.longStays = s.longStays || !s.Floors[0].Affords(apl.Foresight*duration(bound.step), place)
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

// Initial implements modelcheck.System.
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

// Successors implements modelcheck.System.
func (s *System) Successors(bytes []byte, visit func([]byte, modelcheck.Label)) {
	s.Moves(bytes, func(next *State, move *Move) { visit(s.pack(next), move.Label) })
}

// Moves visits the successors of a state. Each successor is valid only during its visit.
func (s *System) Moves(bytes []byte, visit func(*State, *Move)) {
	s.Peek(bytes)
	s.visit = visit
	s.obliged = false

	if unbegun := s.unbegun(); unbegun != None {
		s.begin(unbegun)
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

// firstUnbegun returns a mission of goals that begins at the start and has not yet begun, or None.
func (s *System) unbegun() int {
	for i, e := range s.Errands {
		if s.now.Missions[i].Status == Waiting && e.Tree == nil && e.Release == 0 &&
			len(e.Needs)+len(e.After) == 0 {
			return i
		}
	}
	return None
}

// work emits the moves of every robot that is driving, and of every mission.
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
		case m.Status == Achieved && e.Repeats() && e.Times != 1 && !s.reduced:
			s.fork().Missions[i].Status = Waiting
			s.emit(Move{Kind: Repeats, Label: modelcheck.Optional, Journey: Journey{Mission: i}})
		}
		if s.talking {
			s.deliver(i)
		}
	}
}

// fork starts a new successor, as a copy of the state that is being expanded.
func (s *System) fork() *State {
	s.next.Shut, s.next.Streaks = s.now.Shut, s.now.Streaks
	copy(s.next.Robots, s.now.Robots)
	copy(s.next.Missions, s.now.Missions)
	return s.next
}

// emit visits the successor that fork started.
func (s *System) emit(move Move) {
	s.move = move
	s.obliged = s.obliged || move.Label&^(modelcheck.Step|modelcheck.Message) != modelcheck.Optional
	s.visit(s.next, &s.move)
}

// begin emits the start of a mission whose links allow it, once for each robot that may take the mission.
func (s *System) begin(i int) {
	e, missions := s.Errands[i], s.now.Missions
	move := Move{Label: s.classes[i], Journey: Journey{Mission: i}}
	hasFailed := func(need int) bool { return missions[need].Status == Failed }
	if at := slices.IndexFunc(e.Needs, hasFailed); at >= 0 {
		s.fork().Missions[i].Status = Failed
		move.Kind, move.Detail = LacksNeed, e.Needs[at]
		s.emit(move)
		return
	}
	pending := func(other int) bool { return !missions[other].Over() }
	if slices.ContainsFunc(e.Needs, pending) || slices.ContainsFunc(e.After, pending) {
		return
	}

	for robot := range s.Floors {
		if e.Robot != robot && (e.Robot != None || slices.Contains(e.Helper, robot) || s.tooSmall(robot, e)) {
			continue
		}
		m := &s.fork().Missions[i]
		m.Status, m.Robot = Running, robot
		move.Robot = robot
		if e.Tree != nil {
			m.Work = Work{Progress: e.Tree.Start()}
		} else {
			s.startAgent(i)
		}
		s.emit(move)
	}
}

// advance emits the moves for each step that a task allows next.
func (s *System) advance(i int) {
	e, m := s.Errands[i], &s.now.Missions[i]
	if slices.ContainsFunc(s.now.Robots, func(r Robot) bool { return r.Phase != Idle && r.Mission == i }) {
		return
	}

	if !e.Pays(&m.Work) {
		s.fork().Missions[i].Status = Failed
		s.emit(Move{Kind: TooCostly, Label: modelcheck.Due, Journey: Journey{Mission: i}})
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
		j := Journey{i, node, e.Where(&m.Work, node)}
		mayApply, mayStall := s.conditionsOn(j)
		if mayApply {
			s.attempt(robot, j)
		}
		if mayStall {
			move := Move{Kind: HasNoMethod, Label: modelcheck.Optional, Robot: robot, Journey: j}
			if !mayApply {
				move.Label = s.class(j)
			}
			s.fork()
			s.finish(move)
		}
	}
}

// step returns the step that a mission is doing in a state.
func (s *System) step(state *State, j Journey) *msgs.TaskNode {
	if e := s.Errands[j.Mission]; e.Tree != nil {
		return &e.Tree.Nodes[j.Node]
	}
	return s.actions[s.Rules.Code[state.Missions[j.Mission].Mind.Doing].Action].step
}

// finish ends a mission's step in the successor, and emits the successor.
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
	m.Status = e.Status(&m.Work)
	move.Label |= modelcheck.Step
	e.clearEnded(&m.Work, move.Node)
	s.emit(move)
}
