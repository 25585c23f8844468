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
# It expands an objective into steps.
string ACTIVITY_PLAN=plan
# It achieves an objective that is yet to be expanded; the step is the first of it.
string ACTIVITY_OUTLINE=outline

# One of the kinds above.
string kind

string mission
string step

# In seconds from the timetable's stamp.
float64 start
float64 end
