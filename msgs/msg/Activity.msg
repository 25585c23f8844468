# One entry of the timetable.

# The robot drives to a place.
string ACTIVITY_DRIVE=drive
# The robot stays for a goto's service, or for a wait.
string ACTIVITY_STAY=stay
# The robot calls a skill.
string ACTIVITY_CALL=call
# The robot waits for the answer to a prompt.
string ACTIVITY_ASK=ask
# The robot stands until a window opens.
string ACTIVITY_IDLE=idle
# The robot is at its dock.
string ACTIVITY_CHARGE=charge
# The deliberator reviews the timetable.
string ACTIVITY_CONTROL=control
# The deliberator expands an objective into steps.
string ACTIVITY_PLAN=plan
# The robot achieves an objective that is yet to be expanded; step is the objective's first.
string ACTIVITY_OUTLINE=outline

# One of the ACTIVITY_ constants.
string kind

string mission
string step

# When the activity starts and ends, in seconds from the timetable's stamp.
float64 start
float64 end
