# Something solid in the simulator that is on no map.

# The x and y of each corner in turn, in metres. With no corners, the obstacle is the disc at x, y.
float64[] outline
float64 x
float64 y
float64 radius

bool person

# The floor that it is on, in a building that has floors.
string floor
