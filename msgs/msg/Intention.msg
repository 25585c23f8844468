# Tells the navigator what to achieve. By hand, "{goal: {name: Lab}}" is enough.

# Tells intentions apart. Sending the same intention again renews it.
uint64 id

# Asks the robot to stand still. The goal is then ignored.
bool stay

# With stay, lets the robot step aside for another robot, for as long as the lease holds.
bool make_way

Place goal

# With via, the robot drives through the goal towards onward, and reports its arrival as it passes. It stops
# unless an intention for onward follows within half a second.
bool via
Place onward

# Doors, zones and lifts that the robot is not to use, even if they are open.
string[] avoid

# How long the intention holds without renewal; 0 is for ever.
builtin_interfaces/Duration lease

# Why the intention was chosen, for people to read.
string reason
