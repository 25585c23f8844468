# What the navigator has learned of its site.

DoorHabit[] doors
SlowSpot[] slow_spots
Cliff[] cliffs
