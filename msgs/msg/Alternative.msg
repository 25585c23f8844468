# Another way to the goal, from where the present plan was made.

WaySummary way

# What adequacy would be on this way: its goodness, or less if a door on it may be shut.
float64 adequacy
