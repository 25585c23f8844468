# Says what the skills are doing, when that changes.

std_msgs/Header header

# The skills that are running, and those that are switched off.
string[] on
string[] off

# Why the navigator's commands are not driven; empty if they are.
string hold

# The emergency stop is latched.
bool emergency_stop

# Why the wheel guard, a collision monitor, has cut the speed within the last second, if it has.
string guard

# A fault that does not stop the robot, if there is one.
string warning

# The wheels are lent to one of the user's skills.
bool lent

# Whether the base says that it is on its dock: docked, undocked, or empty if it does not say.
string dock
