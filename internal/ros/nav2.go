//go:build ros2

package ros

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/ros/rviz"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/internal/run/relay"
	"github.com/milou-robot/milou/internal/store/experience"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/nav2"
)

// nav2 starts the node that takes the place of the navigator and the skills, on a robot that Nav2 drives.
func (p *process) nav2() error {
	var folder string
	config, simulate := nav2.Config{BaseFrame: msgs.BaseFrame}, p.hasWorld
	n, err := p.node("nav2", stateParameter(&folder, "the emergency stop, and what it learns of the site"),
		simulateParameter(&simulate),
		ros2.Parameter{Name: "base_frame", Value: &config.BaseFrame, Description: "The robot's frame on tf."})
	if err != nil {
		return err
	}
	if !ros2.Installed(nav2msgs.NavigateAction.Type + "_Goal") {
		return errors.New("the nav2 node needs the package nav2_msgs; install Nav2, or source its workspace")
	}
	if err := checkForNav2(n.Site); err != nil {
		return err
	}
	model, err := n.Model()
	if err != nil {
		return err
	}
	calls, err := n.bindSkills(simulate)
	if err != nil {
		return err
	}

	config.Atlas = nav2.NewAtlas(n.Site, model)
	config.CostmapUpdates = ros2.Installed(nav2msgs.CostmapUpdateTopic.Type)
	var kept *experience.Store
	keepStop, err := n.openLatch(folder)
	if err != nil {
		return err
	}
	folder = n.stateFolder(folder)
	if folder != "" {
		if kept, err = experience.Open(folder, n.Site); err != nil {
			return err
		}
		config.Experience = kept.Before
	}
	drawing := relay.New(n)
	rviz.Site(drawing, n.Site)

	n.key = "" // the emergency stop outlasts a restart, even with other parameters
	resume(n, n.WhenClocked, func(saved *skillsCheckpoint) func() skillsCheckpoint {
		var running *nav2.Node
		maps := followMaps(n, func(s *site.Site) func() {
			atlas := nav2.NewAtlas(s, model)
			return func() { running.SetAtlas(atlas) }
		})
		config.Hold = maps.hold
		running = n.startNav2(config)
		keepStop(running, saved)
		if kept != nil {
			kept.Follow(n)
			n.atEnd("the experience", func() error { return kept.Close(running.Experience()) })
		}

		calls.serve()
		n.onReload("nav2", func(next *Setup) (func() error, error) {
			whole, mapErr := maps.over(next.Site)
			takeCalls, err := calls.prepare(next)
			if err := cmp.Or(checkForNav2(next.Site), mapErr, err); err != nil {
				return nil, err
			}
			atlas := nav2.NewAtlas(whole, model)
			return func() error {
				return errors.Join(takeCalls(), n.do(func() error {
					running.SetSite(atlas)
					maps.rebase(next.Site, whole)
					redraw(drawing, next.Site)
					return nil
				}))
			}, nil
		})
		return func() skillsCheckpoint { return skillsCheckpoint{running.Latched()} }
	})
	return nil
}

func checkForNav2(s *site.Site) error {
	ruled := func(zone site.Zone) bool { return zone.Speed > 0 || zone.OneWay != geom.Point{} }
	if len(s.Floors) > 0 || s.HasFacilities() || slices.ContainsFunc(s.Zones, ruled) {
		return errors.New("the nav2 node cannot heed floors, automatic doors, or one-way and speed zones;" +
			" remove those, or let Milou's navigator drive")
	}
	return nil
}

// startNav2 starts the node under a watchdog, which cancels Nav2's goal if this process dies or hangs.
func (n *node) startNav2(config nav2.Config) (running *nav2.Node) {
	guard := startWatchdog(n.Node, func() (Guarded, bool) {
		return Guarded{Name: nav2msgs.NavigateAction.Name, Nav2: true}, true
	}, func() bool { return running != nil && running.Busy() })

	unserved, masks := "", config.Hold
	n.Wall().Every(time.Second/2, func() { unserved = n.whyUnserved() })
	config.Hold = func() string {
		guard.beat() // before any goal of this cycle
		if err := guard.unguarded(); unserved == "" && err != nil {
			return err.Error()
		}
		return cmp.Or(unserved, masks())
	}

	running = nav2.Start(n, config)
	n.process.stops = append(n.process.stops, running.Stop, guard.release)
	n.examine(running.Fault)
	return running
}

// whyUnserved says why navigate_to_pose does not lead to Nav2, if it does not.
func (n *node) whyUnserved() string {
	servers := n.Servers(nav2msgs.NavigateAction.Name)
	for _, server := range servers {
		if path.Base(server) == "deliberator" {
			return "the deliberator serves navigate_to_pose, and only Nav2 may; set its nav2_interfaces to false"
		}
	}
	if len(servers) == 0 {
		return "nothing serves navigate_to_pose; start Nav2 in this namespace"
	}
	return ""
}
