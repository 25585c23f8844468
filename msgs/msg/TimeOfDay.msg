# Tells the deliberator the date and time, about once a second.

# The seconds since 1970.
float64 seconds

# The clock is known to be right, as when a time server has set it.
bool synchronised
