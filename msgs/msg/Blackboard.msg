# The events and objectives, after each deliberation and each step.

std_msgs/Header header

# The events that the deliberation dealt with, the most important first; at most 20.
string[] events

# The first 100 objectives that are not over, each after its parent.
Objective[] objectives
