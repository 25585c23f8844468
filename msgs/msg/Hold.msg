# A robot that is paused, or a zone, a door or a lift that is closed.

string name
string by

# When the hold ends, in seconds since 1970; 0 if it lasts until it is lifted, or the time of day is not known.
float64 until
