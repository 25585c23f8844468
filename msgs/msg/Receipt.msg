# The record of an answer to a prompt.

string prompt
string place
string choice

# Who answered. It is "the default" if nobody did in time.
string by

# When, in seconds since 1970; 0 if the time of day was not known.
float64 at
