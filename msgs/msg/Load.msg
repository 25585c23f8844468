# What a robot carries for one mission. The id is empty if it carries nothing.

string id
string robot

# The mission's id and name.
string mission_id
string mission

# What the load is called, if anything, and the room that it takes.
string item
float64 size

# The places where it was taken on, and where it was to go.
string origin
string destination

# When its loading ended, or began if it is unsure, in seconds since 1970; 0 if that time was not known.
float64 since

# The loading began, and it is not known to have ended.
bool unsure

# Why its mission ended with the load aboard; empty while the mission goes on.
string stranded

# Once it has been cleared: by whom, when, and where they say that it went.
string cleared_by
float64 cleared_at
string went
