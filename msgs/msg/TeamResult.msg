# How a team's mission ended. The status is empty until then.

string status
string reason
string left_out
string aboard
Receipt[] receipts
string robot
float64 quality
float64 cost

# For help that was refused: when it could be done instead, or 0.
builtin_interfaces/Duration counter
