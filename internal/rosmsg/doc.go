// Package rosmsg converts between Milou's own types and standard ROS 2 messages. It
// turns what devices read into Odometry, Range and LaserScan, for the skills and the
// simulated base. It turns maps into OccupancyGrid and back. It knows no particular
// device, and no bus.
package rosmsg
