# One rule of a B-plan: in this context, use this behaviour.

string context
string behaviour
