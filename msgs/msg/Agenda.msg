# What the deliberator intends, and what else it desires.

std_msgs/Header header

# The intention, and why it was chosen; empty between steps.
string mission
string step
string reason

# What the robot is doing: a kind of Activity.
string activity

# The steps that are expected to follow the intention.
string[] then

# How many missions are pending, and the first 100 to arrive.
uint32 pending
Desire[] desires

# Who has paused the robot; empty if it is not paused.
string paused_by

# The team's mode, as in the Mode service, and who has set it.
string mode
string mode_by

# In an evacuation, the refuge that the robot has reached. It is also set if the robot stands beside that
# refuge, because it is taken or blocked. It is empty while the robot is on its way, or has none.
string refuge

# The zones, doors and lifts that an operator has closed.
string[] closed
