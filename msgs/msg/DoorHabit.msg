# The statistics of one door: how long it stays shut.

string name

# The seconds for which the door has been known shut, and how often it has opened again. Old
# sightings count for less.
float64 shut_for
float64 reopenings

# The seconds that the door is therefore expected to stay shut.
float64 stays_shut
