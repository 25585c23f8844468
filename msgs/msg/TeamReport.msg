# The latest report from the robot that has a team's mission. The fields are as in the feedback of
# a mission, except that finish counts from the release.

uint64 number

Progress progress
float64 finish
string misfit
bool rough
string step
string reason
string trouble
Prompt prompt
Load load
