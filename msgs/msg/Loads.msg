# The books: what is aboard the robot, and aboard the other robots of its team.

std_msgs/Header header
Load[] loads

# The latest loads that were cleared, the newest first.
Load[] cleared

# The room that this robot has in all; 0 is no limit.
float64 capacity
