# Says how the current intention is going. Degrees are from 0 to 1.

# The navigator has no goal.
string STATE_IDLE=idle
# The navigator has a goal, and no B-plan yet.
string STATE_PLANNING=planning
# The robot is following a B-plan.
string STATE_DRIVING=driving
# The goal is satisfied.
string STATE_ARRIVED=arrived
# Every way is shut for now; the navigator will try again.
string STATE_BLOCKED=blocked
# The goal is malformed, or the map has no way even with all doors open.
string STATE_UNREACHABLE=unreachable
# An input is stale or missing, so the robot is held still.
string STATE_HALTED=halted

# A door on the way is shut, or may be.
string CAUSE_DOOR=door
# A lift is slow, full or out of service.
string CAUSE_LIFT=lift
# Something that is on no map leaves no gap.
string CAUSE_OBSTACLE=obstacle
# The robot is stuck, or going in circles.
string CAUSE_STUCK=stuck
# People are holding the robot up.
string CAUSE_PEOPLE=people
# The robot is waiting for another robot, or making way for one.
string CAUSE_ROBOT=robot
# The robot has fallen behind its plan for another reason.
string CAUSE_LATE=late
# The robot is unsure where it is.
string CAUSE_LOST=lost
# The map has only a poor way, or none.
string CAUSE_MAP=map
# The behaviours disagree, or one of the user's own has failed.
string CAUSE_CONFLICT=conflict
# An input is stale, missing or malformed.
string CAUSE_INPUT=input

std_msgs/Header header

# The id of the intention that this status is about.
uint64 intention_id

# One of the STATE_ constants.
string state

# The truth of the fuzzy goal.
float64 satisfaction

# The least of goodness, competence and 1 - conflict.
float64 adequacy

# What the map expects of the rest of the B-plan.
float64 goodness

# How true the B-plan's preconditions are now.
float64 competence

# How far the active behaviours disagree.
float64 conflict

# What holds adequacy down: in words, and as one of the CAUSE_ constants; and what would mend it.
# All are empty when nothing does.
string reason
string cause
string remedy

# The robot of the team that this robot has stopped for, if any.
string awaits

# The other ways to the goal, best first.
Alternative[] alternatives

# The opportunities seen in the last 10 s, oldest first.
Opportunity[] opportunities

# The behaviours whose context is above 0.
Activation[] behaviours

# What is left of the way, in metres and seconds. They are 0 only on arrival, and infinite without
# a B-plan.
float64 distance_to_go
float64 time_to_go

# Where the robot believes that it is.
geometry_msgs/Pose pose

# The floor that the pose is on, in a building that has floors; and the lift that the robot is in, or has yet to
# come clear of.
string floor
string lift

# The position's standard deviation along its worst axis, in metres. It is
# infinite until the robot is told where it is, and while it is lost.
float64 uncertainty

# The heading's standard deviation, in radians. It is infinite whenever uncertainty is.
float64 yaw_uncertainty

# The doors that were shut when last seen.
string[] shut_doors
