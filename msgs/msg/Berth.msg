# What a robot tells its team of the docks, parking places and refuges. It is not for other programs.

# Where the robot is, and the radius that holds its body.
string floor
float64 x
float64 y
float64 reach

# The robot will not move for another: it is at work or halted.
bool fixed

# The robot that this robot has stopped for, if any.
string awaits

# The place that the robot has taken, if claims is set, and whether it has got there. Of two robots that
# are on their way to one place, the lower rank keeps it, and then the lower name.
bool claims
Place place
bool there
float64 rank

# The docks that the robot may use, and those that it is waiting for.
Place[] docks
Place[] wanted

# How badly the robot needs a dock; higher is worse. And the seconds for which it has waited.
uint32 need
float64 waited

# Shares of a full charge: the battery's level, what would be left above the reserve at the nearest dock,
# and how much of that the robot keeps for waiting its turn.
float64 level
float64 slack
float64 margin

Booking[] bookings
