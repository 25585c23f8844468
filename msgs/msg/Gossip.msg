# What one deliberator of a team tells the others. It may be lost, late or repeated.
# It is not for other programs.

string robot

# life differs with each start of the robot, and number rises with each message.
uint64 life
uint64 number

# The seconds of work in the robot's timetable.
float64 load

# The robot stands at a step that has an end, so it is worth waiting for.
bool working

# The robot is halted, as by a stop or a pause.
bool halted

# A checksum of each part of the robot's table of missions, and which of the parts this message
# holds in full.
uint32[] digest
uint32[] whole

TeamMission[] missions

# The robot's call for bids, if it has one open: the ids of the missions on offer, and the robots
# that have yet to answer.
uint64 auction
string[] lots
string[] awaited

Bid[] bids

# A checksum of the robot's noticeboard, and some of its notices.
uint32 notice_sum
Notice[] notices

Berth berth
