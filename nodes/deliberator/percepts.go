package deliberator

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// percepts returns the beliefs that the robot's senses give an agent, which has heard some facts.
func (d *Node) percepts(heard []string) apl.Set {
	return d.Site.Rules.Perceive(func(a apl.Atom) bool {
		switch a.Name {
		case apl.At:
			return a.Argument == d.location()
		case apl.Shut:
			return slices.Contains(d.status.ShutDoors, a.Argument)
		case apl.Battery:
			return d.Site.Reserve.Low(d.power.level)
		default:
			return slices.Contains(heard, a.Text)
		}
	})
}

// location names where the robot has arrived and stayed, or has stood from the start.
func (d *Node) location() string {
	if d.at != travel.Robot || d.moved {
		return d.travel.Place(d.at).Name
	}
	here, _ := d.Site.PlaceAt(geom.NewPose(d.status.Pose.Planar()).Point)
	return here.Name
}

// spread passes on what a mission's agent has told, to the others of this robot.
func (d *Node) spread(teller *mission) {
	for _, m := range d.reasoners {
		if m != teller {
			d.overhear(m, teller.Progress.Mind.Told)
		}
	}
}

// listen takes in all that has been told for the other missions that are pending, here or in the team.
func (d *Node) listen(m *mission) {
	if !d.Site.Rules.Reads(apl.Told) {
		return
	}
	for _, teller := range d.reasoners {
		if teller != m {
			d.overhear(m, teller.Progress.Mind.Told)
		}
	}
	if d.team != nil {
		d.overhear(m, d.team.Told(m.id, m.release()))
	}
}

func (d *Node) overhear(m *mission, told []string) {
	mind := &m.Progress.Mind
	for _, fact := range told {
		if !slices.Contains(mind.Heard, fact) && m.release() <= d.clock.now() &&
			d.Site.Rules.Find(fact) != apl.None {
			mind.Heard = append(slices.Clip(mind.Heard), fact)
			d.ledger.note(m)
		}
	}
}

// tellerAtWork reports whether any agent has an action in hand, and so may yet tell something.
func (d *Node) tellerAtWork() bool {
	return slices.ContainsFunc(d.reasoners, func(m *mission) bool { return !m.ended && !m.ponders() }) ||
		d.team != nil && d.team.Acting()
}
