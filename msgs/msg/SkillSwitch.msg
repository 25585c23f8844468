# Switches skills off, and all others on.

# The skills to switch off: any of sonar, lidar, bumper and battery.
string[] off

# Leave the wheels to one of the user's skills, such as the robot's own docking.
# It needs a lease.
bool lend_wheels

# How long the switch holds without renewal; 0 is for ever.
builtin_interfaces/Duration lease
