# Something that happens in the simulator.

std_msgs/Header header

# The robot has touched something.
bool collision

string text
