//go:build ros2

package ros

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/ros/rviz"
	"github.com/milou-robot/milou/internal/ros/statepublisher"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/internal/store/lastpose"
	"github.com/milou-robot/milou/internal/store/learned"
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
	var kept *learned.Store
	var pose *lastpose.Store
	folder = n.stateFolder(folder)
	if folder != "" {
		if kept, err = learned.Open(folder, n.Site, &config); err != nil {
			return err
		}
		if pose, err = lastpose.Open(folder); err != nil {
			return err
		}
		config.Last = pose.ToCheck(n.Site, !pose.Ended)
	}
	if n.StartKnown {
		config.Start = &n.Robot.Start
	}
	config.OnFloor = mapPublisher(n)
	config.OnFloor(n.Site.On(n.Robot.Floor))
	rviz.Site(n, n.Site)
	rviz.Behaviours(n, navigator.Behaviours(p.extensions.Behaviours))

	n.NeedSubscriber(msgs.CommandTopic.Name, "run the skills between the navigator and a base that takes Twist")
	resume(n, n.WhenClocked, func(saved *navigator.Checkpoint) func() navigator.Checkpoint {
		var running *navigator.Node
		config.Hold = followMaps(n, func(s *site.Site) func() {
			atlas := navigator.NewAtlas(s, model)
			return func() { running.SetAtlas(atlas) }
		}).hold
		running = navigator.Start(n, config)
		if saved != nil {
			running.Restore(*saved)
		} else if start := config.Start; start != nil && config.Last == nil {
			n.Log().Sugar().Infof("taking the robot to stand at (%g, %g), with yaw %g; if it does not,"+
				" publish initialpose before any goal", start.X, start.Y, start.Yaw)
		}
		if ros2.Installed(nav2msgs.SpeedLimitTopic.Type) {
			nav2msgs.SpeedLimitTopic.Subscribe(n, func(limit nav2msgs.SpeedLimit) {
				running.LimitSpeed(limit.Of(model.Speed.Linear))
			})
		}

		p.stops = append(p.stops, running.Stop)
		if kept != nil {
			kept.Follow(n)
			pose.Follow(n, running.LastPose)
			n.atEnd("what was learned", func() error { return kept.Close(running) })
			n.atEnd("the pose", pose.Close)
		}
		n.servePlanner(running)
		n.examine(running.Fault)
		return running.Save
	})
	return nil
}

// mapPublisher returns the function that publishes the map of a floor, if it has one.
func mapPublisher(n *node) func(*site.Site) {
	if !slices.ContainsFunc(n.Site.EachFloor(), func(floor *site.Site) bool { return floor.Map != nil }) {
		return func(*site.Site) {}
	}
	publish := msgs.MapTopic.Publisher(n)
	return func(floor *site.Site) {
		if floor.Map != nil {
			publish(rosmsg.MapMessage(floor.Map))
		}
	}
}
