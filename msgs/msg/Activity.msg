# One entry of the timetable.

# The robot drives to a place.
string ACTIVITY_DRIVE=drive
# It stays for a goto's service, or for a wait.
string ACTIVITY_STAY=stay
# It calls a skill.
string ACTIVITY_CALL=call
# It stands until a window opens.
string ACTIVITY_IDLE=idle
# It is at its dock.
string ACTIVITY_CHARGE=charge
# It reviews the timetable.
string ACTIVITY_CONTROL=control
# It expands an objective, which is so far known only in outline, and achieves it.
string ACTIVITY_PLAN=plan

# One of the kinds above.
string kind

string mission
string step

# In seconds from the timetable's stamp.
float64 start
float64 end
