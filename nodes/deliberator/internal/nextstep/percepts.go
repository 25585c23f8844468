package nextstep

import (
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// percepts returns the beliefs that the robot's senses give an agent which has heard some facts.
func (s Rules) percepts(heard []string) apl.Set {
	b := s.Beliefs
	return b.Site.Rules.Perceive(func(a apl.Atom) bool {
		switch a.Name {
		case apl.At:
			return a.Argument == b.PlaceName()
		case apl.Shut:
			return slices.Contains(b.Status.ShutDoors, a.Argument)
		case apl.Battery:
			return b.Site.Reserve.Low(s.Battery.Level())
		default:
			return slices.Contains(heard, a.Text)
		}
	})
}

// listen has a mission's agent hear all that the other pending missions' agents have told,
// here or in the team.
func (s Rules) listen(m *missions.Mission, agents []*missions.Mission) {
	if !s.Beliefs.Site.Rules.Reads(apl.Told) {
		return
	}
	for _, teller := range agents {
		s.overhear(m, teller)
	}
	s.hear(m, s.Team.Told(m))
}

func (s Rules) overhear(listener, teller *missions.Mission) {
	if listener != teller {
		s.hear(listener, teller.Progress.Mind.Told)
	}
}

// hear adds to what a mission's agent has heard those facts that the rules use, once its round is released.
func (s Rules) hear(m *missions.Mission, facts []string) {
	mind := &m.Progress.Mind
	for _, fact := range facts {
		if !slices.Contains(mind.Heard, fact) && m.Release() <= s.Beliefs.Now() &&
			s.Beliefs.Site.Rules.Find(fact) != apl.None {
			mind.Heard = append(slices.Clip(mind.Heard), fact)
			s.Missions.Save(m)
		}
	}
}
