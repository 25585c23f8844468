# A fuzzy location in the map frame: a named place of the site, or a position.

# With a name, x and y are looked up in the site.
string name

# The floor of a position, in a building that has floors. Empty is the first floor in a mission, and the
# robot's own in an intention.
string floor

# The position, in metres.
float64 x
float64 y

# Within this many metres the robot is there. 0 means the named place's own
# radius, or else 0.3.
float64 radius

# The robot is to end facing yaw, to within yaw_tolerance, in radians. With a
# tolerance of 0 it is the named place's own heading, or else any.
float64 yaw
float64 yaw_tolerance
