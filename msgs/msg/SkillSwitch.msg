# Switches skills off, and all others on.

# Any of sonar, lidar, bumper and battery.
string[] off

# How long that holds without renewal; 0 is for ever.
builtin_interfaces/Duration lease
