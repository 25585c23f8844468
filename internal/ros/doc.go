// Package ros runs Milou's nodes on ROS 2. It declares their parameters, and
// connects each to its files, its checkpoint and its diagnostics. It decides
// nothing for the robot. All but the reading of a setup needs the build tag "ros2".
package ros

// Names lists the nodes, in the order in which each cycle's data flows.
var Names = []string{"sim", "skills", "navigator", "deliberator"}

// Optional lists the nodes that "milou run all" leaves out.
var Optional = []string{"gazebo", "nav2", "console", "building"}

// Guarded is what a watchdog stops: a base by its topic of commands, or Nav2 by its action.
type Guarded struct {
	Name    string
	Stamped bool // the topic carries TwistStamped
	Nav2    bool
}
