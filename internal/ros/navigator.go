//go:build ros2

package ros

import (
	"errors"
	"sync"
	"time"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/ros/rviz"
	"github.com/milou-robot/milou/internal/ros/statepublisher"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/internal/run/relay"
	"github.com/milou-robot/milou/internal/run/reload"
	"github.com/milou-robot/milou/internal/store/lastpose"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

func (p *process) navigator() error {
	var folder string
	n, err := p.node("navigator", stateParameter(&folder, "its last pose, and what it learns of the site"))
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
		Floor: n.Robot.Floor, Robot: n.Robot.Name,
	}
	if n.StartKnown {
		config.Start = &n.Robot.Start
	}
	publishMap := mapPublisher(n)
	config.OnFloor = publishMap
	running, err := n.openNavigator(n.stateFolder(folder), config)
	if err != nil {
		return err
	}
	publishMap(n.Site.On(n.Robot.Floor))
	drawing := relay.New(n)
	rviz.Site(drawing, n.Site)
	rviz.Behaviours(n, navigator.Behaviours(p.extensions.Behaviours))

	n.NeedSubscriber(msgs.CommandTopic.Name, "run the skills between the navigator and a base that takes Twist")
	resume(n, n.WhenClocked, func(saved *navigator.Checkpoint) func() navigator.Checkpoint {
		maps := followMaps(n, func(s *site.Site) func() {
			atlas := navigator.NewAtlas(s, model)
			return func() { running.SetAtlas(atlas) }
		})
		running.Config.Hold = maps.hold
		n.startNavigator(running, saved)

		n.onReload("navigator", func(next *Setup) (func() error, error) {
			whole, err := maps.over(next.Site)
			if err == nil {
				err = n.do(func() error { return running.CheckSite(whole) })
			}
			if err != nil {
				return nil, err
			}
			atlas := navigator.NewAtlas(whole, model)
			return func() error {
				return errors.Join(running.Take(p.offBus, whole, atlas), n.do(func() error {
					maps.rebase(next.Site, whole)
					publishMap(next.Site.On(running.Save().Floor))
					redraw(drawing, next.Site)
					return nil
				}))
			}, nil
		})
		return func() navigator.Checkpoint { return running.Save() }
	})
	return nil
}

// openNavigator reads what a navigator keeps in a state folder, if there is one.
func (n *node) openNavigator(folder string, config navigator.Config) (*reload.Navigator, error) {
	running, err := reload.OpenNavigator(folder, n.Site, config)
	if err != nil || folder == "" {
		return running, err
	}
	pose, err := lastpose.Open(folder)
	if err != nil {
		return nil, err
	}
	running.KeepPose(pose, !pose.Ended)
	return running, nil
}

// startNavigator starts a navigator from any checkpoint, with what it serves beside its own topics.
func (n *node) startNavigator(running *reload.Navigator, saved *navigator.Checkpoint) {
	if start := running.Config.Start; saved == nil && start != nil && running.Config.Last == nil {
		n.Log().Sugar().Infof("taking the robot to stand at (%g, %g), with yaw %g; if it does not,"+
			" publish initialpose before any goal", start.X, start.Y, start.Yaw)
	}

	limit := 0.0
	running.OnStart = func() { running.LimitSpeed(limit) }
	running.Start(n)
	if saved != nil {
		running.Restore(*saved)
	}
	if ros2.Installed(nav2msgs.SpeedLimitTopic.Type) {
		nav2msgs.SpeedLimitTopic.Subscribe(n, func(message nav2msgs.SpeedLimit) {
			limit = message.Of(n.Robot.Model.Speed.Linear)
			running.LimitSpeed(limit)
		})
	}

	n.process.stops = append(n.process.stops, func() { running.Stop() })
	n.atEnd("the pose, or of what was learned,", running.Close)
	n.servePlanner(running)
	n.examine(func() string { return running.Fault() })
}

// redraw has RViz show another site.
func redraw(drawing *relay.Port, s *site.Site) {
	drawing.End()
	drawing.Begin(func() { rviz.Site(drawing, s) })
}

// mapPublisher returns the function that publishes the map of a floor, if it has one.
func mapPublisher(n *node) func(*site.Site) {
	publisher := sync.OnceValue(func() func(msgs.OccupancyGrid) { return msgs.MapTopic.Publisher(n) })
	return func(floor *site.Site) {
		if floor.Map != nil && !n.Site.AwaitsMap {
			publisher()(rosmsg.MapMessage(floor.Map))
		}
	}
}
