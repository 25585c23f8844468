# Something that the navigator has seen, which may make a better way to some place.

builtin_interfaces/Time seen_at

# What was seen, as in "door a-main", in the way that LegEstimate names an obstruction.
string what

# The opportunity in words, as in "door a-main is open again".
string text
