//go:build ros2

package ros

import (
	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run/skillserver"
	"github.com/milou-robot/milou/sim"
)

func simulateParameter(value *bool) ros2.Parameter {
	return ros2.Parameter{
		Name: "simulate_skills", Value: value,
		Description: "Only pretend to call the site's skills. The default is true in a process with a simulator.",
	}
}

// userSkills serves the site's skills.
type userSkills struct {
	n       *node
	binder  *skillserver.Binder // nil if the skills are simulated
	calls   map[string]skillserver.Call
	replace func(map[string]skillserver.Call)
}

// bindSkills connects the site's skills to their implementations.
func (n *node) bindSkills(simulate bool) (s *userSkills, err error) {
	s = &userSkills{n: n}
	if !simulate {
		s.binder = skillserver.NewBinder(n.Wall(), n.process.extensions.Skills, n.remoteSkill)
		s.calls, err = s.binder.Calls(n.Site)
	}
	return s, err
}

// serve starts to serve the skills. Any calls are cancelled at the end, after the stops so far, since that
// may block.
func (s *userSkills) serve() {
	if s.binder == nil {
		sim.Skills(s.n, s.n.World, 1, nil)
		return
	}
	s.replace = skillserver.Serve(s.n, s.calls)
	s.n.process.stops = append(s.n.process.stops, s.binder.Stop)
}

// prepare is a preparer.
func (s *userSkills) prepare(next *Setup) (take func() error, err error) {
	if s.binder == nil {
		return func() error { return nil }, nil
	}
	var calls map[string]skillserver.Call
	err = s.n.do(func() (err error) {
		calls, err = s.binder.Calls(next.Site)
		return err
	})
	return func() error { return s.n.do(func() error { s.replace(calls); return nil }) }, err
}

// remoteSkill returns the call of a skill that is an action or a service. Each has one client, however often
// the site is reloaded.
func (n *node) remoteSkill(listed site.Skill) (skillserver.Call, error) {
	connect, name := n.RemoteAction, listed.Action
	if name == "" {
		connect, name = n.RemoteService, listed.Service
	}

	key := [3]string{listed.Action, listed.Service, listed.Type}
	remote := n.remotes[key]
	if remote == nil {
		var err error
		if remote, err = connect(name, listed.Type); err != nil {
			return nil, err
		}
		n.remotes[key] = remote
	}
	return remote.Call, remote.Check(listed.Arguments)
}
