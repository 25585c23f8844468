// Package ros2 is the bus on ROS 2. It needs the build tag "ros2", and cgo set up by the script
// with-rcl in this folder.
//
// Each of its nodes is a bus.Port, and also has what ROS 2 expects of a node: parameters,
// simulated time, /rosout and /diagnostics. All nodes of a process share the goroutine that calls
// Spin. The package knows none of Milou's messages and nodes.
package ros2
