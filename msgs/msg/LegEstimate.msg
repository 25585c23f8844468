# Says what a journey would be like.

# The best way if all that was found shut has opened again.
WaySummary direct

# Why there is no way with every door open; for a leg between places, only if
# one of them is malformed, or if it starts before a lift.
string ruled_out

# What was found shut on the direct way. If it is empty, the fields below have no meaning.
string obstruction

# When the obstruction was last seen shut.
builtin_interfaces/Time seen_at

# The seconds that the obstruction is expected to stay shut, from any moment at which it is.
float64 stays_shut

# The seconds to get to the obstruction.
float64 time_to_reach

# The best way if all that was found shut is still shut.
WaySummary detour
