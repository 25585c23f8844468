//go:build ros2

package ros

import (
	"cmp"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/store/latch"
	"github.com/milou-robot/milou/internal/store/statefolder"
)

func stateParameter(folder *string, kept string) ros2.Parameter {
	return ros2.Parameter{
		Name: "state", Value: folder,
		Description: "The folder of " + kept + `, or "none". Empty is one under ROS_HOME, or none in simulation.`,
	}
}

// stateFolder returns the folder that the state parameter asks for. It is empty if there is to be none.
func (n *node) stateFolder(asked string) string {
	if asked == statefolder.None || asked == "" && (n.Simulated() || n.process.hasWorld) {
		return ""
	}
	return resolvePath(cmp.Or(asked, statefolder.OnROS(n.common.Namespace)))
}

// openLatch opens the emergency stop's file, if the node has a state folder. It returns the function that
// latches a stop which was latched before the restart, and keeps it from then on.
func (n *node) openLatch(asked string) (func(latch.Stop, *skillsCheckpoint), error) {
	var kept *latch.Store
	var err error
	if folder := n.stateFolder(asked); folder != "" {
		kept, err = latch.Open(folder)
	}

	return func(stop latch.Stop, saved *skillsCheckpoint) {
		if saved != nil && saved.Latched {
			stop.Latch()
		}
		if kept != nil {
			kept.Follow(n.Wall(), stop)
			n.atEnd("the emergency stop", kept.Close)
		}
	}, err
}

// atEnd has a store closed as the process ends.
func (n *node) atEnd(what string, closeStore func() error) {
	n.process.stops = append(n.process.stops, func() {
		if err := closeStore(); err != nil {
			n.Log().Warn("the last of "+what+" is not kept", zap.Error(err))
		}
	})
}
