# Something that happens in the simulator.

std_msgs/Header header

# The robot has touched something.
bool collision

# A maintenance goal has been broken.
bool breach

string text
