# One objective of the blackboard. Links hold the names of others.

# As in "samples/2": the mission, and the index of a node of its task.
string name

# The kind of task, and its parameters, as in "goto Lab".
string kind
string parameters

# Why it cannot be achieved; empty if it may be.
string unreachable

# It is in this objective's sub-plan of this number. Sub-plans are alternatives.
string father
uint32 sub_plan

# These must be achieved first, and these come later if they are done at all.
string[] need
string[] before

# It is a step, or has been given its sub-plans.
bool expanded
