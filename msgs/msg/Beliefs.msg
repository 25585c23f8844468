# What the deliberator takes to be true.

std_msgs/Header header

# The navigator has reported within the last second.
bool navigator_heard

geometry_msgs/Pose pose

# The named places that the robot is within.
string[] at

# The doors that were shut when last seen.
string[] shut_doors

# The goals to which every way has been found shut, for now.
string[] shut_out
