# A mission event: one change in the state of a mission. "milou verify --run" checks these events
# against the architecture.

# The deliberator has taken on a mission, or begun a round of it.
string MOVE_TAKE=take
# A step is done.
string MOVE_DONE=done
# A step is given up.
string MOVE_FAILED=failed
# The mission's agent has taken in what the robot senses.
string MOVE_SENSE=sense
# The mission's agent has made a reasoning cycle.
string MOVE_CYCLE=cycle
# The mission has ended, or a round of it.
string MOVE_END=end

std_msgs/Header header

# One of the MOVE_ constants.
string kind

# The mission's id and name.
string id
string mission

# If the mission is this robot's part in another robot's mission, the name of that robot.
string lead

# The event in words. For MOVE_END, the mission's status.
string text

# For MOVE_END: why the mission was not achieved, and the number of the round, or 0 for the whole
# mission.
string reason
uint32 round

# For MOVE_TAKE: the mission's task, or its goals. For a step that is done or given up: that step alone.
TaskNode[] task
string[] goals

# For a step: its index in the task. For MOVE_CYCLE: the plan that took a step, or -1 for a rule.
int32 index

# The mission's progress after the event.
Progress progress
