// Package ros2 is the bus on ROS 2. It needs the build tag "ros2", and cgo set
// up by the script with-rcl in this folder.
//
// Its nodes are ports of package bus, and besides have what ROS 2 expects of a
// node: parameters, simulated time, /rosout and /diagnostics. All nodes of a
// process share the goroutine that calls Spin. The package knows none of Milou's
// messages and nodes.
package ros2
