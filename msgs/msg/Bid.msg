# A robot's answer to a call for bids, in an auction of the contract net kind.

string auctioneer
uint64 auction

# What each mission on offer would add to the robot's timetable; minus infinity if the robot
# cannot do it.
float64[] scores
