# An edge of the floor that a cliff sensor has found, in the map frame.

float64 x
float64 y

# The direction in which the floor ends.
float64 yaw
