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

// bindSkills connects the site's skills to their implementations. It returns a function that
// starts to serve them, and a function that cancels the calls in progress.
func (n *node) bindSkills(simulate bool) (serve, stop func(), err error) {
	if simulate {
		return func() { sim.Skills(n, n.World, 1, nil) }, func() {}, nil
	}
	calls, stop, err := skillserver.Bind(n.Wall(), n.Site, n.process.extensions.Skills, n.remoteSkill)
	return func() { skillserver.Serve(n, calls) }, stop, err
}

func (n *node) remoteSkill(listed site.Skill) (skillserver.Call, error) {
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
