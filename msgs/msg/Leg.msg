# A journey to estimate.

# Start where the robot is, and ignore start.
bool from_robot

Place start
Place end
