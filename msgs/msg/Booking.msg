# A stay at a dock in a robot's timetable. It is not for other programs.

Place dock

# The seconds from now at which the robot asks for the dock. They are negative if it has asked already.
float64 asked

# The seconds for which the robot then holds the dock, with its drive there.
float64 takes
