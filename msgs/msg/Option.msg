# One step that could come next, with the best timetable that was found to start with it.

string mission
string step

# The first few steps, starting with this one.
string[] order

# The worth that is expected to be earned.
float64 value

# The mean seconds until the missions are done, weighted by worth and worsened by low goodness.
float64 cost
