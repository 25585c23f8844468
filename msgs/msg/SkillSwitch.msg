# Switches skills off, and all others on.

# Any of sonar, lidar, bumper and battery.
string[] off

# Leave the wheels to one of the user's skills, such as the robot's own docking.
# It needs a lease.
bool lend_wheels

# How long that holds without renewal; 0 is for ever.
builtin_interfaces/Duration lease
