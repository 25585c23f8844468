//go:build ros2

package ros

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/milou-robot/milou/bus/ros2"
)

func stateParameter(folder *string, kept string) ros2.Parameter {
	return ros2.Parameter{
		Name: "state", Value: folder,
		Description: "The folder of " + kept + `, or "none". Empty is one under ROS_HOME, or none in simulation.`,
	}
}

// stateFolder returns the folder that the state parameter asks for. It is empty if there is to be none.
func (n *node) stateFolder(asked string) string {
	if asked == "none" || asked == "" && (n.Simulated() || n.process.hasWorld) {
		return ""
	}
	return resolvePath(cmp.Or(asked, filepath.Join(cmp.Or(os.Getenv("ROS_HOME"), "~/.ros"), "milou",
		"domain-"+cmp.Or(os.Getenv("ROS_DOMAIN_ID"), "0"), n.common.Namespace)))
}
