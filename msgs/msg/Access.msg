# Asks for an automatic door or a lift. A robot repeats this every second while it needs one. A request that
# has not been repeated for 30 s has lapsed.

# The door or the lift, as the site names it, and who asks.
string name
string robot

# Where a lift is to stand with its door open. It is empty for a door.
string floor

# The robot needs the door or the lift no more.
bool release
