# All that is known of one mission, pending or ended. Times are in seconds since 1970, and 0 if there is none or
# it is not known. The other fields are as in the mission's goal, feedback and result.

string id
string name
string by
float64 ordered
string robot

# How the mission ended; empty while it is pending.
string status
string reason

# What was ordered. A mission that has ended may lack these.
float64 importance
string job
string arguments
string written
string[] places
builtin_interfaces/Duration every
string calendar
uint32 times

# The ids of the missions that must be achieved first.
string[] needs

float64 released
float64 due
float64 expected
float64 ended

string misfit
bool rough
string step
string trouble
bool paused

# The mission is to end as soon as it can.
bool cancelling

# How many steps of this round are done.
uint32 done
uint32 rounds
uint32 missed
string last_miss

Prompt prompt
Receipt[] receipts

float64 quality
string aboard
string left_out
string duplicate
