# How much one behaviour counts in a control cycle.

string behaviour

# The truth of the behaviour's context, from 0 to 1.
float64 degree
