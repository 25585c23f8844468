# How far a mission has come. Steps are indices into its task.

# The steps of this round that are done, in order, and those that were given up.
int32[] done
int32[] failed

# The quality that each step in done came to, where 0 or no entry means as expected; and the worth
# that all calls have used up.
float64[] qualities
float64 cost

# Any do step whose skill has been called, or ask whose prompt is shown, and that has had no answer.
int32[] begun

# The rounds that are over, how many of them were missed, and why the last was.
uint32 rounds
uint32 missed
string last_miss

# For a mission that goes by the time of day: its release, in seconds since 1970. With a calendar, that is
# the release of the present round.
float64 released

# Why the last step that was given up was so, leaving aside the steps of a recovery.
string setback

# The latest answers to the mission's prompts, oldest first.
Receipt[] receipts

# For a mission of goals, the state of its agent. The steps above then belong to the action in hand.
Mind mind
