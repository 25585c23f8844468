# What the robot feels, when that changes.

std_msgs/Header header

# A bumper is pressed.
bool front
bool rear

# A wheel is driven, and does not turn.
bool stalled
