# A pending mission.

string id
string name

# If the mission is this robot's part in another robot's mission, the name of that robot.
string lead

float64 importance

# The seconds to the mission's deadline; infinite if it has none.
float64 time_left

# The seconds until the mission is expected to finish, or else why it is not in the timetable.
float64 expected_finish
string misfit

# The first few of the steps that may come next.
string[] next

# The mission is paused.
bool paused
