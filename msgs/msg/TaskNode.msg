# One node of a task tree. A tree is a list in which the root comes first, and
# each node comes after its parent. Siblings keep their order.

# Do the children, in order.
string TASK_SEQUENCE=sequence
# Do the children, in any order.
string TASK_ALL=all
# Do one of the children.
string TASK_ANY=any
# Go to the place.
string TASK_GOTO=goto
# Stand still for a time.
string TASK_WAIT=wait

# One of the kinds above.
string kind

# An index into the list; ignored for the root.
int32 parent

# Where a goto leads.
Place place

# How long a wait lasts.
builtin_interfaces/Duration wait

# The skills to switch off during this task: any of sonar, lidar, bumper and battery.
string[] without
