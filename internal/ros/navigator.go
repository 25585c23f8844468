//go:build ros2

package ros

import (
	"reflect"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/ros/rviz"
	"github.com/milou-robot/milou/internal/ros/statepublisher"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/store/experience"
	"github.com/milou-robot/milou/internal/store/mapchanges"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

func (p *process) navigator() error {
	var folder string
	n, err := p.node("navigator", stateParameter(&folder, "what it learns of the site"))
	if err != nil {
		return err
	}
	model, err := n.Model()
	if err != nil {
		return err
	}

	config := navigator.Config{
		Atlas: navigator.NewAtlas(n.Site, model), AwaitFrames: statepublisher.Patience + time.Second,
		Behaviours: p.extensions.Behaviours, Name: n.Member, Watched: true,
	}
	var kept *experience.Store
	var changes *mapchanges.Store
	if folder = n.stateFolder(folder); folder != "" {
		if kept, err = experience.Open(folder, n.Site); err != nil {
			return err
		}
		if changes, err = mapchanges.Open(folder, n.Site); err != nil {
			return err
		}
		config.Experience, config.MapChanges = kept.Before, changes.Before
	}
	if n.StartKnown {
		config.Start = &n.Robot.Start
	}
	if n.Site.Map != nil {
		msgs.MapTopic.Publisher(n)(rosmsg.MapMessage(n.Site.Map))
	}
	rviz.Site(n, n.Site)
	rviz.Behaviours(n, navigator.Behaviours(p.extensions.Behaviours))

	n.NeedSubscriber(msgs.CommandTopic.Name, "run the skills between the navigator and a base that takes Twist")
	resume(n, n.WhenClocked, func(saved *navigator.Checkpoint) func() navigator.Checkpoint {
		running := navigator.Start(n, config)
		if saved != nil {
			running.Restore(*saved)
		} else if start := config.Start; start != nil {
			n.Log().Sugar().Infof("taking the robot to stand at (%g, %g), with yaw %g; if it does not,"+
				" publish initialpose before any goal", start.X, start.Y, start.Yaw)
		}
		if n.Site.AwaitsMap {
			followMap(n, running)
		}

		p.stops = append(p.stops, running.Stop)
		if kept != nil {
			kept.Follow(n)
			changes.Follow(n)
			p.stops = append(p.stops, func() {
				if err := kept.Close(running.Experience()); err != nil {
					n.Log().Warn("the last of the experience is not kept", zap.Error(err))
				}
				if err := changes.Close(running.MapChanges()); err != nil {
					n.Log().Warn("the last of the map's changes are not kept", zap.Error(err))
				}
			})
		}
		n.servePlanner(running)
		n.examine(running.Fault)
		return running.Save
	})
	return nil
}

// mapFollower hands the navigator each new map on the topic. It prepares them off the nodes'
// goroutine, one at a time, and of the maps that come meanwhile it keeps only the last.
type mapFollower struct {
	*node
	navigator *navigator.Node

	next    *msgs.OccupancyGrid // the map that waits to be prepared
	busy    bool                // a map is being prepared
	current *grid.Occupancy     // the map that the navigator has
	fault   string              // why the latest map is not used
}

func followMap(n *node, running *navigator.Node) {
	f := &mapFollower{node: n, navigator: running}
	n.examine(func() string { return f.fault })
	msgs.MapTopic.Subscribe(n, func(message msgs.OccupancyGrid) {
		f.next = &message
		f.prepare()
	})
}

func (f *mapFollower) prepare() {
	if f.busy || f.next == nil {
		return
	}
	message, current := *f.next, f.current
	f.next, f.busy = nil, true

	go func() {
		var atlas *navigator.Atlas
		m, err := rosmsg.Grid(message)
		if err == nil && !reflect.DeepEqual(m, current) {
			atlas = navigator.NewAtlas(f.Site.WithMap(m), f.Robot.Model)
		}

		f.process.bus.Post(func() {
			f.busy, f.fault = false, ""
			if err != nil {
				f.fault = "the latest map is not used, because " + err.Error()
				f.Log().Warn(f.fault)
			} else if atlas != nil {
				f.current = m
				f.navigator.SetAtlas(atlas)
			}
			f.prepare()
		})
	}()
}
