package transition

import (
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/proof/floorplan"
	"github.com/milou-robot/milou/internal/proof/modelcheck"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// Event is a move, with the states on either side.
type Event struct {
	Move
	Before, After *State
}

// Events returns the events along some hops in the system's graph.
func (s *System) Events(g *modelcheck.Graph, hops []modelcheck.Hop) (events []Event) {
	for _, hop := range hops {
		e := Event{Before: s.Unpack(g.State(hop.From))}
		successor := 0
		s.Moves(g.State(hop.From), func(next *State, move *Move) {
			if successor == hop.Successor {
				e.Move, e.After = *move, s.Unpack(s.pack(next))
			}
			successor++
		})
		events = append(events, e)
	}
	return events
}

// Step returns the step that an event is about.
func (s *System) Step(e *Event) *msgs.TaskNode { return s.step(e.Before, e.Journey) }

// Tell puts an event into words. It returns "" for an event that is not worth telling.
func (s *System) Tell(e *Event) string {
	text := s.sentence(e)
	if e.Mission == None {
		return text
	}

	before, after := &e.Before.Missions[e.Mission], &e.After.Missions[e.Mission]
	if s.Errands[e.Mission].Tree == nil && before.Status == Running && after.Status == Running {
		text += s.describeBeliefChanges(&before.Mind, &after.Mind)
	}
	switch name := s.Errands[e.Mission].Name; {
	case before.Over() || !after.Over():
		return text
	case after.Status == Achieved:
		return join(text, "Mission "+name+" is achieved.")
	case e.Kind == Succeeds:
		return join(text, "Mission "+name+" fails, since its load is still aboard.")
	default:
		return join(text, "Mission "+name+" fails.")
	}
}

func join(first, second string) string {
	if first == "" {
		return second
	}
	return first + " " + second
}

func (s *System) who(robot int) string {
	if len(s.Floors) == 1 {
		return "The robot"
	}
	return "Robot " + s.Names()[robot]
}

func (s *System) sentence(e *Event) string {
	who := s.who(e.Robot)
	switch e.Kind {
	case Shuts:
		if s.Door(e.Detail).IsLift {
			return "Lift " + s.Door(e.Detail).Name + " goes out of service for good."
		}
		return "Door " + s.Door(e.Detail).Name + " shuts for good."
	case SeesShut:
		return who + " sees that door " + s.Door(e.Detail).Name + " is shut, which is for good."
	case SeesBrief:
		return who + " sees that door " + s.Door(e.Detail).Name + " is shut, which is for a while."
	case SeesOpen:
		return who + " sees that door " + s.Door(e.Detail).Name + " is open again."
	case RunsLow:
		return who + " runs low on charge."
	case SetsOff, Returns, Succeeds, IsCutOff, SkillFails, IsRefused, HasNoRoom, HasNoMethod, OutOfRange:
		return who + " " + s.describeRobotMove(e) + "."
	default:
		return s.describeMissionMove(e)
	}
}

func (s *System) describeRobotMove(e *Event) string {
	place, purpose := "", "to charge"
	if e.Place != None {
		place = s.Places[e.Place].String()
	}
	if e.Mission != None {
		purpose = "for " + s.Errands[e.Mission].Name
	}

	switch r := &e.After.Robots[e.Robot]; {
	case e.Kind == SetsOff && r.Phase == Blocked && r.Area != e.Before.Robots[e.Robot].Area:
		area := s.describeArea(e.Robot, r.Area)
		return fmt.Sprintf("sets off for %s %s, and gets as far as %s", place, purpose, area)
	case e.Kind == SetsOff:
		return "sets off for " + place + " " + purpose
	case e.Kind == Returns:
		return "goes back to " + place + " " + purpose
	case e.Kind == IsCutOff && e.Mission == None:
		return "is stranded: " + s.describeCutOff(e) + ", its dock, and the battery falls below its reserve"
	case e.Kind == IsCutOff:
		return "gives up: " + s.describeCutOff(e)
	case e.Mission == None:
		return "charges at " + place
	default:
		return s.describeOutcome(e, place, purpose)
	}
}

func (s *System) describeOutcome(e *Event, place, purpose string) string {
	step := s.Step(e)
	action := map[string]string{
		msgs.TaskGoto: "go to " + place, msgs.TaskDo: "do " + step.Skill, msgs.TaskWait: "wait",
		msgs.TaskAsk: "ask at " + place,
	}[step.Kind]

	switch {
	case e.Kind == SkillFails && step.Retries > 0:
		return fmt.Sprintf("calls skill %s %s, which fails all %d tries", step.Skill, purpose, step.Retries+1)
	case e.Kind == SkillFails:
		return fmt.Sprintf("calls skill %s %s, which fails", step.Skill, purpose)
	case e.Kind == IsRefused:
		return fmt.Sprintf("asks %q %s, which is declined or gets no answer", step.Prompt, purpose)
	case e.Kind == HasNoRoom:
		return fmt.Sprintf("has no room for the load %s, with a capacity of %g", purpose,
			s.Floors[e.Robot].Capacity)
	case e.Kind == HasNoMethod:
		tree := s.Errands[e.Mission].Tree
		method, _ := tree.MethodOf(e.Node)
		return fmt.Sprintf("gives up the method %q %s, as no method of its job applies",
			tree.Nodes[method].Method, purpose)
	case e.Kind == OutOfRange && e.Before.Robots[e.Robot].Stranded:
		return "has no charge left " + purpose
	case e.Kind == OutOfRange && e.Place != None && s.Floors[e.Robot].Area[e.Place] == regions.Nowhere:
		return "has no way to " + place + " on the map, even with every door open"
	case e.Kind == OutOfRange:
		return "cannot " + action + ", with all that it does there, and get back to its dock on one charge"
	case step.Kind == msgs.TaskGoto:
		return "arrives at " + place + " " + purpose
	case step.Kind == msgs.TaskDo:
		return fmt.Sprintf("calls skill %s %s, which succeeds", step.Skill, purpose)
	case step.Kind == msgs.TaskAsk:
		return fmt.Sprintf("asks %q %s, which is answered", step.Prompt, purpose)
	case step.Kind == msgs.TaskWait:
		return "waits " + purpose
	default:
		return "ends a " + step.Kind + " " + purpose
	}
}

// describeCutOff says which doors and lifts keep a robot from its goal.
func (s *System) describeCutOff(e *Event) string {
	floor, from := s.Floors[e.Robot], e.Before.Robots[e.Robot].Area
	place, to := s.Places[e.Place].String(), floor.Area[e.Place]
	if to == regions.Nowhere {
		return "the map has no way to " + place
	}

	shut := e.Before.Shut
	var barriers []floorplan.Barrier
	for door := range e.Before.Shut.All {
		shut &^= 1 << door
		if floor.Joins(from, to, shut) {
			shut |= 1 << door
			barriers = append(barriers, s.Door(door))
		}
	}
	if len(barriers) == 1 {
		return barriers[0].String() + " leaves no way to " + place
	}
	return floorplan.List(barriers) + " leave no way to " + place
}

// describeArea names an area by a place in it, or else by its doors or its floor.
func (s *System) describeArea(robot, area int) string {
	floor := s.Floors[robot]
	if place := slices.Index(floor.Area, area); place >= 0 {
		return "the area round " + s.Places[place].String()
	}

	var doors regions.Doors
	for _, next := range floor.Areas[area].Next {
		doors |= floor.Areas[next].Doors
	}
	var names []string
	onlyLifts := true
	for door := range doors.All {
		names, onlyLifts = append(names, s.Door(door).Name), onlyLifts && s.Door(door).IsLift
	}
	if onlyLifts {
		return "floor " + floor.FloorOf(area)
	}
	if len(names) == 1 {
		return "the area behind " + names[0]
	}
	return "the area between " + text.List(names, "and")
}

func (s *System) describeMissionMove(e *Event) string {
	p, errand, mind := s.Rules, s.Errands[e.Mission], &e.Before.Missions[e.Mission].Mind
	agent := "The agent of " + errand.Name

	switch {
	case e.Kind == Begins && errand.Robot == None:
		return "Mission " + errand.Name + " falls to " + s.Names()[e.Robot] + "."
	case e.Kind == Begins && errand.Tree == nil:
		return "Mission " + errand.Name + " begins, to achieve " + text.List(p.GoalNames(errand.Goals), "and") +
			"."
	case e.Kind == LacksNeed:
		return "Mission " + s.Errands[e.Detail].Name + " was needed."
	case e.Kind == TooCostly:
		return "The calls that are left would use up more worth than they earn."
	case e.Kind == Repeats:
		return "Mission " + errand.Name + " has another round."
	case e.Kind == Reasons:
		return agent + " " + p.Describe(mind, p.Choices(nil, mind)[e.Detail]) + "."
	case e.Kind == Senses:
		return agent + " takes in the news."
	case e.Kind == Hears:
		return agent + " hears " + p.Atoms[e.Detail].Argument + "."
	case e.Kind == Concludes && mind.Goals != 0 && mind.Broken:
		return agent + " has no way to recover from that, and drops " +
			text.List(p.GoalNames(mind.Goals), "and") + "."
	case e.Kind == Concludes && mind.Goals != 0:
		return agent + " is stuck: " + p.WhyStuck(mind) + "."
	default:
		return ""
	}
}

// describeBeliefChanges says how the beliefs that an agent does not sense have changed.
func (s *System) describeBeliefChanges(before, after *apl.Mind) string {
	p := s.Rules
	literals := p.Names(after.Beliefs.Without(before.Beliefs).Without(p.Sensed))
	for _, name := range p.Names(before.Beliefs.Without(after.Beliefs).Without(p.Sensed)) {
		literals = append(literals, "not "+name)
	}
	if len(literals) == 0 {
		return ""
	}
	return " It now believes " + text.List(literals, "and") + "."
}
