# How much one behaviour counts in a control cycle.

string behaviour

# The truth of its context, from 0 to 1.
float64 degree
