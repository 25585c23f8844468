//go:build ros2

package rosnodes

import (
	"errors"
	"slices"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/perform"
	"github.com/milou-robot/milou/internal/site"
	"github.com/milou-robot/milou/nodes/skills"
)

// bindSkills returns a call for each skill of the site, and the function that cancels those in hand.
func (n *node) bindSkills(simulate bool) (calls map[string]perform.Call, stop func(), err error) {
	if simulate {
		return simulatedSkills(n, n.Site), func() {}, nil
	}
	return perform.Bind(n.Wall(), n.Site, n.process.own, n.remoteSkill)
}

func (n *node) remoteSkill(listed site.Skill) (perform.Call, error) {
	connect, name := n.RemoteAction, listed.Action
	if name == "" {
		connect, name = n.RemoteService, listed.Service
	}

	remote, err := connect(name, listed.Type)
	if err != nil {
		return nil, err
	}
	return remote.Call, remote.Check(listed.Arguments)
}

// simulatedSkills has each skill succeed after the time that it is expected to take.
func simulatedSkills(port bus.Port, s *site.Site) map[string]perform.Call {
	var pending []func() (over bool)
	port.Every(skills.Period, func() {
		pending = slices.DeleteFunc(pending, func(check func() bool) bool { return check() })
	})

	calls := map[string]perform.Call{}
	for _, listed := range s.Skills {
		calls[listed.Name] = func(_ string, done func(error)) func() {
			var err error
			began, takes := port.Now(), listed.Takes
			pending = append(pending, func() (over bool) {
				if over = (port.Now() - began).Abs() >= takes; over {
					done(err)
				}
				return over
			})
			return func() { takes, err = 0, errors.New("it was cancelled") }
		}
	}
	return calls
}
