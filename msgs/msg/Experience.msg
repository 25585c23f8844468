# What the navigator has learned of its site.

# The floor that all this is about, in a building that has floors.
string floor

# For each lift: the seconds that the robot has waited for it here, and how often it has come.
DoorHabit[] lifts

DoorHabit[] doors
SlowSpot[] slow_spots
Cliff[] cliffs
