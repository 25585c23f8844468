# Describes one way to a goal.

# If false, there is no such way, and the other fields have no meaning.
bool possible

# The way's length in metres, and its time in seconds.
float64 distance
float64 time

# What the map expects of the way, from 0 to 1.
float64 goodness

# The named doors, zones and lifts on the way.
string[] via
