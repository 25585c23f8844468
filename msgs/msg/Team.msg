# The team, as one of its robots knows it.

std_msgs/Header header

# The robots that this robot hears, itself included, and the robots that have fallen silent.
string[] robots
string[] silent

# How many missions are pending, and how many of them no robot has yet.
uint32 pending
uint32 unassigned

# The latest cases of work that was done twice, in words.
string[] duplicates
