//go:build ros2

package ros

import (
	"cmp"
	"errors"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/ros/nav2goal"
	"github.com/milou-robot/milou/internal/run/reload"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

// servePlanner lets Nav2's clients ask a navigator for paths.
func (n *node) servePlanner(running *reload.Navigator) {
	turn := make(chan struct{}, 1) // one search runs at a time, off the nodes' goroutine
	nav2goal.StartPlanner(n, ros2.Installed, nav2goal.Navigator{
		Placed: func() bool { return running.Placed() }, Forget: func() { running.ForgetObstacles() },
		HasAMCL: func() bool {
			events, _ := n.Peers("amcl/transition_event")
			return len(events) > 0
		},
		Route: func(from geom.Point, places []msgs.Place, done func([]geom.Point, error)) {
			go func(atlas *navigator.Atlas) {
				turn <- struct{}{}
				points, err := routeThrough(atlas, from, places)
				<-turn
				n.process.bus.Post(func() { done(points, err) })
			}(running.Atlas())
		},
	})
}

func routeThrough(atlas *navigator.Atlas, from geom.Point, places []msgs.Place) (points []geom.Point,
	_ error) {
	for i := range places {
		estimates, paths := atlas.Ways(from, places[i:i+1])
		if len(paths[0]) == 0 {
			return nil, errors.New(cmp.Or(estimates[0].RuledOut, "the map has no way"))
		}
		points = append(points, paths[0]...)
		from = points[len(points)-1]
	}
	return points, nil
}
