package transition

import (
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/proof/modelcheck"
	"github.com/milou-robot/milou/msgs"
)

// sense is a sensed atom of the rules, with the test by which a robot knows it. The test is nil for a
// fact that is told.
type sense struct {
	atom  int
	holds func(*Robot) bool
}

func (s *System) sensor(a apl.Atom) func(*Robot) bool {
	switch a.Name {
	case apl.At:
		return func(r *Robot) bool { return r.At != None && s.Places[r.At].Name == a.Argument }
	case apl.Shut:
		door := slices.Index(s.Doors, slices.IndexFunc(s.Site.Doors, func(d site.Door) bool {
			return d.Name == a.Argument
		}))
		return func(r *Robot) bool { return door != None && r.Seen.Has(door) }
	case apl.Battery:
		return func(r *Robot) bool { return r.Low }
	default:
		return nil
	}
}

func (s *System) percepts(state *State, mission int) apl.Set {
	m := &state.Missions[mission]
	sensed := m.Heard
	for _, sense := range s.senses {
		if sense.holds != nil && sense.holds(&state.Robots[m.Robot]) {
			sensed.Put(sense.atom, true)
		}
	}
	return sensed
}

// startAgent starts a mission's agent in the successor. It is told everything that the running agents
// have told.
func (s *System) startAgent(i int) {
	m := &s.next.Missions[i]
	for other := range s.next.Missions {
		if teller := &s.next.Missions[other]; s.talking && other != i && teller.Status == Running {
			s.post(m, teller.Mind.Told)
		}
	}
	m.Mind = s.Rules.Start(s.Errands[i].Goals, s.percepts(s.next, i))
	m.Place = None
}

// post sends facts to an agent. With one robot they arrive at once.
func (s *System) post(to *Mission, facts apl.Set) {
	if len(s.Floors) == 1 {
		to.Heard = to.Heard.With(facts)
	} else {
		to.InTransit = to.InTransit.With(facts.Without(to.Heard))
	}
}

// deliver emits a move for each fact that is on its way to a mission's agent.
func (s *System) deliver(i int) {
	for atom := range s.now.Missions[i].InTransit.All {
		m := &s.fork().Missions[i]
		m.InTransit.Put(atom, false)
		m.Heard.Put(atom, true)
		s.emit(Move{Kind: Hears, Label: modelcheck.Due, Journey: Journey{Mission: i}, Detail: atom})
	}
}

// reason emits each move that is open to an agent.
func (s *System) reason(i int) {
	p, m := s.Rules, &s.now.Missions[i]
	move := Move{Kind: Reasons, Label: s.classes[i], Robot: m.Robot, Journey: Journey{Mission: i}}
	s.choices = p.Choices(s.choices[:0], &m.Mind)

	switch {
	case s.bound != None && m.Mind.Beliefs.Without(p.Sensed).Count() > s.bound:
		s.forget(move)
	case m.Mind.Doing != apl.None:
		move.Place = s.actions[p.Code[m.Mind.Doing].Action].place
		if move.Place == None {
			move.Place = m.Place
		}
		s.attempt(m.Robot, move.Journey)
	case len(s.choices) > 0:
		for move.Detail = range s.choices {
			s.cycle(move, s.choices[move.Detail])
		}
	case !p.Waits(&m.Mind):
		s.conclude(i)
	case s.percepts(s.now, i) != m.Mind.Beliefs.Among(p.Sensed):
		s.fork().Missions[i].Mind = p.Sense(m.Mind, s.percepts(s.now, i))
		move.Kind = Senses
		s.emit(move)
	case s.mayTimeOut(i):
		s.conclude(i)
	}
}

// mayTimeOut reports whether a waiting agent may give up before another agent, which could tell it
// something, is released.
func (s *System) mayTimeOut(i int) bool {
	for other, e := range s.Errands {
		if s.talking && e.Tree == nil && s.now.Missions[other].Status == Waiting &&
			e.Release >= s.Errands[i].Release+s.GiveUpAfter {
			return true
		}
	}
	return false
}

// cycle emits one reasoning cycle of an agent.
func (s *System) cycle(move Move, choice apl.Choice) {
	mind, next := &s.now.Missions[move.Mission].Mind, s.fork()
	after := s.Rules.Step(*mind, choice)
	if after.Doing != apl.None {
		after.Beliefs = after.Beliefs.Without(s.actions[s.Rules.Code[after.Doing].Action].stale)
	}
	next.Missions[move.Mission].Mind = after
	move.Label |= modelcheck.Step

	if atom := s.Rules.Tells(mind, choice); atom != apl.None {
		var fact apl.Set
		fact.Put(atom, true)
		move.Label |= modelcheck.Message

		for i, e := range s.Errands {
			m := &next.Missions[i]
			listens := m.Status == Running || m.Status == Waiting && e.Release == 0
			if s.talking && listens && e.Tree == nil && i != move.Mission {
				s.post(m, fact)
			}
		}
	}
	s.emit(move)
}

// forget emits a move that drops each belief in turn, except a belief whose loss would achieve a goal.
func (s *System) forget(move Move) {
	p, mind := s.Rules, &s.now.Missions[move.Mission].Mind
	move.Kind = Forgets
	for move.Detail = range mind.Beliefs.Without(p.Sensed).All {
		if next := p.Forget(*mind, move.Detail); next.Goals == mind.Goals {
			s.fork().Missions[move.Mission].Mind = next
			s.emit(move)
		}
	}
}

// report tells an agent, in the successor, how its action has gone.
func (s *System) report(move Move) {
	m := &s.next.Missions[move.Mission]
	succeeded := move.Kind == Succeeds
	if s.step(s.now, move.Journey).Kind == msgs.TaskGoto {
		m.Place = None
		if succeeded {
			m.Place = move.Place
		}
	}
	m.Mind = s.Rules.Finish(m.Mind, succeeded, s.percepts(s.next, move.Mission))
}

// conclude ends the mission of an agent. Its own beliefs remain, for the properties.
func (s *System) conclude(i int) {
	m := &s.fork().Missions[i]
	ended := Mission{Status: Achieved, Mind: apl.Mind{Beliefs: m.Mind.Beliefs.Without(s.Rules.Sensed)}}
	if m.Mind.Goals != 0 {
		ended.Status = Failed
	}

	move := Move{Kind: Concludes, Label: s.classes[i], Robot: m.Robot, Journey: Journey{Mission: i}}
	*m = ended
	s.emit(move)
}
