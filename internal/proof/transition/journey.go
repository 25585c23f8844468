package transition

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/proof/modelcheck"
	"github.com/milou-robot/milou/msgs"
)

// class returns the fairness class of the moves of a journey.
func (s *System) class(j Journey) modelcheck.Label {
	if j.Mission == None {
		return modelcheck.Due
	}
	return s.classes[j.Mission]
}

// attempt emits the moves by which a robot starts on a step, if the robot is free.
func (s *System) attempt(robot int, j Journey) {
	r, floor, step := &s.now.Robots[robot], s.Floors[robot], s.step(s.now, j)
	move := Move{Label: s.class(j), Robot: robot, Journey: j}

	away := j.Place != None && (r.Area != floor.Area[j.Place] || s.watching && r.At != j.Place)
	switch {
	case r.Phase != Idle:
	case r.Stranded || !floor.Affords(s.stay(j), j.Place) ||
		j.Place != None && floor.Area[j.Place] == regions.Nowhere:
		s.fork()
		move.Kind = OutOfRange
		s.finish(move)
	case s.Errands[j.Mission].Overloads(&s.now.Missions[j.Mission].Work, j.Node, floor.Capacity):
		s.fork()
		move.Kind = HasNoRoom
		s.finish(move)
	case step.Kind == msgs.TaskGoto || away:
		s.setOff(robot, j)
	default:
		s.perform(move, step)
	}
}

// stay returns how long the robot is to be at the place of a step. An agent stays until the next goto
// that it expects.
func (s *System) stay(j Journey) (sum time.Duration) {
	if e := s.Errands[j.Mission]; e.Tree != nil {
		return e.Stay(j.Node)
	}
	if !s.longStays {
		return 0
	}

	agent := apl.Agent{Program: s.Rules, Mind: s.now.Missions[j.Mission].Mind}
	for i, step := range agent.Forecast(apl.Foresight) {
		if i > 0 && step.Kind == msgs.TaskGoto {
			break
		}
		skill, _ := s.Site.Skill(step.Skill)
		sum += step.Wait + skill.Takes
	}
	return sum
}

// perform emits the outcomes of a step for which the robot is in place.
func (s *System) perform(move Move, step *msgs.TaskNode) {
	skill, _ := s.Site.Skill(step.Skill)
	limited := slices.Index(s.limited, step.Skill)
	outcome := func(kind Kind, label modelcheck.Label, streak int) {
		s.fork()
		if skill.Drives {
			s.next.Robots[move.Robot].At = None
		}
		if limited != None {
			s.next.Streaks[limited] = uint8(streak)
		}
		move.Kind, move.Label = kind, label
		s.finish(move)
	}
	outcome(Succeeds, move.Label, 0)

	streak := int(step.Retries) + 1
	if limited != None {
		streak += int(s.now.Streaks[limited])
	}
	if possible, _ := s.Risk(step, 0); possible && (limited == None || streak <= s.Assume.MayFail[step.Skill]) {
		outcome(SkillFails, modelcheck.Optional, streak)
	}
	if s.MayRefuse(step, move.Place) {
		outcome(IsRefused, modelcheck.Optional, 0)
	}
}

// setOff emits a move in which a robot gets through, if it can, and a move for each area in which it
// could be cut off.
func (s *System) setOff(robot int, j Journey) {
	floor, from, shut := s.Floors[robot], s.now.Robots[robot].Area, s.now.Shut
	to := floor.Area[j.Place]
	move := Move{Kind: SetsOff, Label: s.class(j), Robot: robot, Journey: j}
	leave := func(area int, phase Phase) {
		r := &s.fork().Robots[robot]
		r.Area, r.At, r.Phase, r.Journey = area, None, phase, j
	}

	if to == regions.Nowhere {
		leave(from, Blocked)
		s.emit(move)
		return
	}
	if floor.Joins(from, to, shut) {
		leave(to, Nearing)
		if s.watching {
			s.emit(move)
		} else {
			s.arrive(robot)
		}
		move.Label = modelcheck.Optional
	}

	for _, area := range floor.Stops(from, to) {
		if !floor.Joins(area, to, shut|s.MayClose) && floor.Joins(from, area, shut) {
			leave(area, Blocked)
			s.emit(move)
		}
	}
}

// drive emits the next moves of a robot's journey, if it has a journey.
func (s *System) drive(robot int) {
	r, floor := &s.now.Robots[robot], s.Floors[robot]
	if r.Phase == Idle {
		return
	}
	s.fork()
	if r.Phase == Nearing {
		s.arrive(robot)
		return
	}

	// Whatever doors cut the robot off, one of them is on any way that it still has.
	move := Move{Kind: Shuts, Label: s.class(r.Journey), Robot: robot, Journey: r.Journey}
	if w := floor.way(r.Area, floor.Area[r.Place], s.now.Shut); w.possible {
		for door := range (w.doors & s.MayClose).All {
			s.fork().Shut |= 1 << door
			move.Detail = door
			s.emit(move)
		}
		return
	}

	next := &s.next.Robots[robot]
	next.Phase = Idle
	next.Seen = s.doorsSeenShut(robot)
	move.Kind = IsCutOff
	if r.Mission != None {
		s.finish(move)
	} else {
		next.Stranded = true
		s.emit(move)
	}
}

// doorsSeenShut returns the doors that a robot must have seen shut before it knows that it is cut off.
func (s *System) doorsSeenShut(robot int) regions.Doors {
	r, floor, shut := &s.now.Robots[robot], s.Floors[robot], s.now.Shut
	seen := r.Seen
	for s.Watched&shut&^seen != 0 {
		way := floor.Way(r.Area, floor.Area[r.Place], shut&(seen|^s.Watched))
		if way == nil {
			break
		}
		for _, area := range way[1:] {
			if found := floor.Areas[area].Doors & shut; found != 0 {
				seen |= found
				break
			}
		}
	}
	return seen
}

// arrive ends the journey that a robot has in the successor.
func (s *System) arrive(robot int) {
	r := &s.next.Robots[robot]
	r.Phase, r.At = Idle, r.Place

	move := Move{Kind: Succeeds, Label: s.class(r.Journey), Robot: robot, Journey: r.Journey}
	switch {
	case r.Mission == None:
		r.Low = false
		s.emit(move)
	case s.step(s.now, r.Journey).Kind == msgs.TaskGoto:
		s.finish(move)
	default:
		move.Kind = Returns
		s.emit(move)
	}
}

// look emits the moves in which a robot sees that a watched door has changed.
func (s *System) look(robot int) {
	r := &s.now.Robots[robot]
	for door := range s.Watched.All {
		move := Move{Label: modelcheck.Optional, Robot: robot, Journey: Journey{Mission: None}, Detail: door}
		see := func(kind Kind, shut regions.Doors) {
			next := s.fork()
			next.Shut |= shut
			next.Robots[robot].Seen = r.Seen ^ 1<<door
			move.Kind = kind
			s.emit(move)
		}

		switch shut := s.now.Shut.Has(door); {
		case r.Seen.Has(door) && !shut:
			if s.inView(r.At, door) {
				move.Label = modelcheck.Due
			}
			see(SeesOpen, 0)
		case r.Seen.Has(door):
		case shut:
			see(SeesShut, 0)
		default:
			if s.MayClose.Has(door) {
				see(SeesShut, 1<<door)
			}
			if s.Brief.Has(door) {
				see(SeesBrief, 0)
			}
		}
	}
}

// drain emits the moves in which a robot's battery runs low, and in which the robot then goes to charge.
func (s *System) drain(robot int) {
	switch r, dock := &s.now.Robots[robot], s.Floors[robot].Dock; {
	case dock == None || r.Stranded:
	case !r.Low:
		s.fork().Robots[robot].Low = true
		s.emit(Move{Kind: RunsLow, Label: modelcheck.Optional, Robot: robot, Journey: Journey{Mission: None}})
	case r.Phase == Idle && s.unbegun() == None:
		s.setOff(robot, Journey{Mission: None, Place: dock})
	}
}
