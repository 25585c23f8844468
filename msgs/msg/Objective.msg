# One objective of the blackboard. Links hold the names of other objectives.

# As in "samples/2": the mission, and the index of a node of its task.
string name

# The kind of task, and its parameters, as in "goto Lab".
string kind
string parameters

# Why the objective cannot be achieved; empty if it may be.
string unreachable

# The parent objective, and the number of the parent's sub-plan that this objective is in.
# Sub-plans are alternatives.
string father
uint32 sub_plan

# The objectives in need must be achieved before this one. The objectives in before come after
# this one, if they are done at all.
string[] need
string[] before

# The objective is a step, or has been given its sub-plans.
bool expanded
