//go:build ros2

package ros

import (
	"errors"
	"fmt"
	"strings"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg/rmfmsgs"
	"github.com/milou-robot/milou/internal/run/skillserver"
	"github.com/milou-robot/milou/nodes/building"
)

// building starts the node that works the doors and lifts for all the robots of a building.
func (p *process) building() error {
	if p.hasWorld {
		return errors.New("the simulator works its own doors and lifts; run the building node without it")
	}
	config, useRMF := building.Config{Fleet: building.DefaultFleet}, true
	n, err := p.node("building", ros2.Parameter{
		Name: "rmf", Value: &useRMF,
		Description: "Ask Open-RMF for doors and lifts that have no skills. False leaves them to another node.",
	}, ros2.Parameter{
		Name: "fleet", Value: &config.Fleet,
		Description: "What the robots are called together in Open-RMF. No other fleet there may have this name.",
		Check: func() error {
			if config.Fleet == "" || strings.Contains(config.Fleet, "/") {
				return errors.New("it must be a name with no / in it")
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	if config.Site = n.Site; !n.Site.HasFacilities() {
		return errors.New("the building node has nothing to work; give parameter site a site with a lift or" +
			" an automatic door")
	}

	if !useRMF {
		config.Fleet = ""
	} else if err := n.expectRMF(); err != nil {
		return err
	}
	own := &site.Site{Skills: n.Site.FacilitySkills()}
	calls, stop, err := skillserver.Bind(n.Wall(), own, p.extensions.Skills, n.remoteSkill)
	if err != nil {
		return err
	}
	config.Call, p.stops = skillserver.ByName(calls), append(p.stops, stop)

	n.WhenClocked(func() {
		running := building.Start(n, config)
		n.examine(func() string { return strings.Join(running.Faults(), ". ") })
	})
	return nil
}

// expectRMF checks that Open-RMF's messages are installed, if a door or a lift needs them. It has the
// diagnostics say when no lift supervisor listens.
func (n *node) expectRMF() error {
	need := func(names []string, messageType string) error {
		if len(names) == 0 || ros2.Installed(messageType) {
			return nil
		}
		pkg, _, _ := strings.Cut(messageType, "/")
		return fmt.Errorf("asking Open-RMF for %s needs the package %s; install and source it, name skills in"+
			" the site, or set parameter rmf to false", names[0], pkg)
	}
	doors, lifts := building.Unskilled(n.Site)
	n.NeedSubscriber(rmfmsgs.LiftRequestTopic.Name, "install the same rmf_lift_msgs as the supervisor has")
	return errors.Join(need(doors, rmfmsgs.DoorRequestTopic.Type), need(lifts, rmfmsgs.LiftRequestTopic.Type))
}
