# All that a team's mission has been asked to change.

# Of two amendments, the higher revision holds, and then the higher robot name in by.
uint32 revision
string by

bool cancel
bool force

bool set_importance
float64 importance

# The new deadline, counted from the mission's release; 0 is no deadline.
bool set_due
builtin_interfaces/Duration due

# The new calendar, and how long after the mission was ordered it was given; empty keeps the mission's own.
string calendar
builtin_interfaces/Duration calendar_from

bool paused

# The latest answer to one of the mission's prompts that was given at another robot.
Answer answer

# For help with another mission: cleared means that the help may start, and engaged that what it
# enables has begun.
bool cleared
bool engaged
