# Describes one way to a goal.

# If false, there is no such way, and the rest has no meaning.
bool possible

# In metres and seconds.
float64 distance
float64 time

# What the map expects of it, from 0 to 1.
float64 goodness

# The named doors and poor zones on the way.
string[] via
