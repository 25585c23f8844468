# A pending mission.

string name
float64 importance

# The seconds to its deadline; infinite if it has none.
float64 time_left

# The first few of the steps that may come next.
string[] next
