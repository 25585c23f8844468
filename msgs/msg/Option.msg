# One step that could come next, with the best future found after it.

string mission
string step

# The steps, starting with this one.
string[] order

# The worth of the missions that would be on time.
float64 value

# The mean seconds to finish, worsened by low goodness.
float64 cost
