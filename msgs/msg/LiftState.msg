# What a lift is doing. It comes at least once a second.

string SERVICE_WORKING=working
string SERVICE_FIRE=fire
string SERVICE_OFFLINE=offline

# The lift, as the site names it.
string name

# The floor at which the cabin stands, or which it last passed.
string floor

# The door is fully open at that floor.
bool open

# The robot whose requests the lift obeys; empty for none.
string holder

# One of the SERVICE_ constants.
string service
