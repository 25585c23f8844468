# The state of the bumpers, the cliff sensors and the wheels' stall detection, when that changes.

std_msgs/Header header

# A bumper is pressed.
bool front
bool rear

# A wheel is driven, and does not turn.
bool stalled

# A cliff sensor finds no floor.
bool cliff

# Where a front bump or a cliff is, in radians from straight ahead.
float64 bearing
