# One entry of the noticeboard that a team shares. It is not for other programs.

string key

# Of two notices with one key, the higher version holds, and then the higher robot name.
uint64 version
string robot

# The value in CBOR; empty once the notice has been taken down.
uint8[] value
