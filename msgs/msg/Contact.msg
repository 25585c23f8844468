# The state of the bumpers and of the wheels' stall detection, when that changes.

std_msgs/Header header

# A bumper is pressed.
bool front
bool rear

# A wheel is driven, and does not turn.
bool stalled
