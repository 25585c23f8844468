# The state of the agent that follows the rules for one mission.

# A checksum of the rules; 0 until the agent has begun.
uint64 rules

# What the agent believes, and the goals that it has yet to achieve.
string[] beliefs
string[] goals

# What the agent has told the other agents, and has heard from them, as in "told(ready)".
string[] told
string[] heard

# The next instruction of each plan, and the rules that apply, the next first.
int32[] plans
int32[] agenda

# The instruction whose action is in hand, or -1.
int32 doing

# An action has failed, with no way to recover.
bool broken

# Where the agent's last goto ended.
string place

# The agent's reasoning cycles so far, and how many of them had a choice of plans.
uint32 cycles
uint32 turn
