// Package rcl binds the C library under every ROS 2 client. It uses cgo, and needs the build tag
// "ros2". Messages are plain Go values, which it converts by the names of their fields. It knows
// no message type, and nothing of actions or of serving parameters.
//
// Everything but Context.Wake and Log belongs to one goroutine at a time.
package rcl
