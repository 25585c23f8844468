package transition

import (
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/proof/modelcheck"
	"github.com/milou-robot/milou/msgs"
)

// sense is an atom of the rules, and how a robot knows it. That is nil for what is told.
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

// awaken starts an agent in the successor. It is told all that the agents which are at work have told.
func (s *System) awaken(i int) {
	m := &s.next.Missions[i]
	for other := range s.next.Missions {
		if teller := &s.next.Missions[other]; s.talking && other != i && teller.Status == Running {
			s.post(m, teller.Mind.Told)
		}
	}
	m.Mind, m.Place = s.Rules.Start(s.Errands[i].Goals, s.percepts(s.next, i)), None
}

// post sends facts to an agent. Within one robot they come at once.
func (s *System) post(to *Mission, facts apl.Set) {
	if len(s.Floors) == 1 {
		to.Heard = to.Heard.With(facts)
	} else {
		to.Owed = to.Owed.With(facts.Without(to.Heard))
	}
}

func (s *System) deliver(i int) {
	for atom := range s.now.Missions[i].Owed.All {
		m := &s.fork().Missions[i]
		m.Owed.Put(atom, false)
		m.Heard.Put(atom, true)
		s.emit(Move{Kind: Hears, Label: modelcheck.Due, Journey: Journey{Mission: i}, Detail: atom})
	}
}

// reason makes each move that is open to an agent.
func (s *System) reason(i int) {
	p, m := s.Rules, &s.now.Missions[i]
	move := Move{Kind: Reasons, Label: s.classes[i], Robot: m.Robot, Journey: Journey{Mission: i}}
	s.choices = p.Choices(s.choices[:0], &m.Mind)

	switch {
	case s.bound != None && m.Mind.Beliefs.Without(p.Sensed).Count() > s.bound:
		s.forget(move)
	case m.Mind.Doing != apl.None:
		if move.Place = s.actions[p.Code[m.Mind.Doing].Action].place; move.Place == None {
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
		s.fork().Missions[i].Mind, move.Kind = p.Sense(m.Mind, s.percepts(s.now, i)), Senses
		s.emit(move)
	case s.outwaited(i):
		s.conclude(i)
	}
}

// outwaited reports whether an agent's patience may end before another, which could tell it, is released.
func (s *System) outwaited(i int) bool {
	for other, e := range s.Errands {
		if s.talking && e.Tree == nil && s.now.Missions[other].Status == Waiting &&
			e.Release >= s.Errands[i].Release+s.GiveUpAfter {
			return true
		}
	}
	return false
}

func (s *System) cycle(move Move, choice apl.Choice) {
	mind, next := &s.now.Missions[move.Mission].Mind, s.fork()
	after := s.Rules.Step(*mind, choice)
	if after.Doing != apl.None {
		after.Beliefs = after.Beliefs.Without(s.actions[s.Rules.Code[after.Doing].Action].stale)
	}
	next.Missions[move.Mission].Mind, move.Label = after, move.Label|modelcheck.Step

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

// forget drops each belief in turn, but for one whose loss would pass for a goal.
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

// report tells an agent of the successor how its action has gone.
func (s *System) report(move Move) {
	m, succeeded := &s.next.Missions[move.Mission], move.Kind == Succeeds
	if s.step(s.now, move.Journey).Kind == msgs.TaskGoto {
		if m.Place = None; succeeded {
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
