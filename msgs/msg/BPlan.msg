# Describes the navigator's plan, or its lack of one, when that changes.

std_msgs/Header header
uint64 intention_id

# Why the navigator planned again, or has no way; empty for a first plan.
string cause

# The cause made the last plan fail.
bool failed

# The plan's rules; empty if there is no way.
Rule[] rules

# The ways to the goal, best first. The rules follow the first way.
WaySummary[] ways
