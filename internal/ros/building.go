//go:build ros2

package ros

import (
	"errors"
	"fmt"
	"strings"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg/rmfmsgs"
	"github.com/milou-robot/milou/internal/run/reload"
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
	if !n.Site.HasFacilities() {
		return errors.New("the building node has nothing to work; give parameter site a site with a lift or" +
			" an automatic door")
	}

	if !useRMF {
		config.Fleet = ""
	}
	binder := skillserver.NewBinder(n.Wall(), p.extensions.Skills, n.remoteSkill)
	configFor := func(s *site.Site) (building.Config, error) {
		if useRMF {
			if err := n.expectRMF(s); err != nil {
				return building.Config{}, err
			}
		}
		calls, err := binder.Calls(&site.Site{Skills: s.FacilitySkills()})
		return building.Config{Site: s, Call: skillserver.ByName(calls), Fleet: config.Fleet}, err
	}
	if config, err = configFor(n.Site); err != nil {
		return err
	}
	p.stops = append(p.stops, binder.Stop)

	n.WhenClocked(func() {
		running := reload.StartBuilding(n, config)
		n.examine(func() string { return strings.Join(running.Faults(), ". ") })
		n.onReload("building", func(next *Setup) (func() error, error) {
			var config building.Config
			err := n.do(func() (err error) {
				config, err = configFor(next.Site)
				return err
			})
			return func() error { return n.do(func() error { running.Take(config); return nil }) }, err
		})
	})
	return nil
}

// expectRMF checks that Open-RMF's messages are installed, if a door or a lift needs them. It has the
// diagnostics say when no lift supervisor listens.
func (n *node) expectRMF(s *site.Site) error {
	need := func(names []string, messageType string) error {
		if len(names) == 0 || ros2.Installed(messageType) {
			return nil
		}
		pkg, _, _ := strings.Cut(messageType, "/")
		return fmt.Errorf("asking Open-RMF for %s needs the package %s; install and source it, name skills in"+
			" the site, or set parameter rmf to false", names[0], pkg)
	}
	doors, lifts := building.Unskilled(s)
	n.NeedSubscriber(rmfmsgs.LiftRequestTopic.Name, "install the same rmf_lift_msgs as the supervisor has")
	return errors.Join(need(doors, rmfmsgs.DoorRequestTopic.Type), need(lifts, rmfmsgs.LiftRequestTopic.Type))
}
