# One node of a task tree. A tree is a list in which the root comes first, and
# each node comes after its parent. Siblings keep their order.

# Do the children, in order.
string TASK_SEQUENCE=sequence
# Do the children, in any order.
string TASK_ALL=all
# Do one of the children.
string TASK_ANY=any
# Do one or more of the children, whose qualities add up.
string TASK_SUM=sum
# Do one or more of the children, of which the best counts.
string TASK_MAX=max
# Do the children, in any order. The lowest of their qualities counts.
string TASK_MIN=min
# Go to the place.
string TASK_GOTO=goto
# Stand still for a time.
string TASK_WAIT=wait
# Call one of the user's skills.
string TASK_DO=do
# Show a prompt, and wait for someone to answer it.
string TASK_ASK=ask
# Do one of the site's jobs. The deliberator turns this into an any of the job's methods.
string TASK_JOB=job

# One of the TASK_ constants.
string kind

# The parent's index in the list; ignored for the root.
int32 parent

# Where a goto leads, and how long the robot then stays, undisturbed.
Place place
builtin_interfaces/Duration service

# A goto that the robot drives through without stopping, if another goto comes next.
bool via

# A task that its sequence or its all can do without, if it is blocked or fails.
bool optional

# How long a wait lasts.
builtin_interfaces/Duration wait

# The skill that a do calls, or the job that is to be done, and the arguments as a JSON object.
string skill
string job
string arguments

# For a child of a job: the method's name, and the condition on which it may be begun, if it has one.
string method
string when

# What an ask shows. An answer among choices completes the step, and one among declines fails it. If nobody
# answers in time, default_answer is taken. With none, the step is tried again or fails.
string prompt
string[] choices
string[] declines
string default_answer

# How long a call or an answer is expected to take, and how long it may. 0 is as the site says.
builtin_interfaces/Duration takes
builtin_interfaces/Duration timeout

# How often a call that fails or times out is made again. 0 is as the site says,
# and below 0 is never.
int32 retries

# How long after an ask that nobody answered the robot comes back to it; 0 is five minutes.
builtin_interfaces/Duration retry_after

# The window in which each step of this task starts, counted from the mission's
# release. A goto starts on arrival. A window that closes at 0 never closes.
builtin_interfaces/Duration opens
builtin_interfaces/Duration closes

# A window in times of day, as in "08:00". Either may be empty.
string opens_at
string closes_at

# The share of the mission's worth that is left if this task is used, up to 1.
# 0 means 1.
float64 quality

# The distributions of a do step's outcome. qualities takes the place of quality, and a quality of
# 0 is a failure. durations takes the place of takes, in seconds. costs is the worth that the call
# uses up.
Chance[] qualities
Chance[] durations
Chance[] costs

# The tasks that may start only once this one is done.
int32[] enables

# The other robot of the team that is to do this task; empty for the mission's own.
string robot

# A child of an any that stays open after a sibling has been begun.
bool emergency

# A child of an any that is done only once its siblings have failed. The any then fails all the same.
bool recovery

# With loads, the robot carries one more load after this step. With unloads, one less.
bool loads
bool unloads

# The room that the load takes, where 0 is 1; and the size of the load that comes off, where 0 is any.
float64 load_size
float64 unload_size

# What the load is called; and for a step that loads, how long it may stay aboard, where 0 is no limit.
string item
builtin_interfaces/Duration max_aboard

# The skills to switch off during this task: any of sonar, lidar, bumper and battery.
string[] without
