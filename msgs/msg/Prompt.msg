# A question that a robot stands and waits to have answered. The id is empty while there is none.

string id

# The mission's id and name, the robot that asks, and the place where it stands.
string mission_id
string mission
string robot
string place

string text

# The possible answers. The first is the one that is expected.
string[] choices

# The seconds that an answer is expected to take, and the seconds that were left for it when this was sent.
float64 takes
float64 time_left
