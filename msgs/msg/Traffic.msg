# Where a robot of a team is and means to go, for the others to take turns by.

# The robot will not make way: it is at work, docked or halted.
string STANCE_FIXED=fixed
# The robot stands, and will make way if it has to.
string STANCE_WAITING=waiting
# The robot is on its way to its goal.
string STANCE_GOING=going
# The robot is making way for another robot.
string STANCE_ASIDE=aside

string robot

# The team's logical clock, in control cycles. Each robot counts, and keeps up with the
# highest count that it hears. So a message's age is known without synchronised clocks.
uint64 clock

# The floor that the robot is on, in a building that has floors.
string floor

# The robot's centre in the map frame, its velocity, and the radius that holds its body.
float64 x
float64 y
float64 vx
float64 vy
float64 radius

float64 top_speed

# One of the STANCE_ constants, and the robot that this robot has stopped for, if any.
string stance
string awaits

# The way ahead, as x and y of points 0.2 m apart, and how many of the points the robot claims.
float32[] way
uint32 claimed

# The higher urgency goes first, then the lower ticket, and then the lower name.
# A ticket is the clock at which the robot began to need its turn.
uint32 urgency
uint64 ticket
