# One mission, as every robot of a team holds it. Its times count from the release.

string id
string name

# The mission is one robot's part in another mission.
bool help

# The goal in CBOR, until the mission has ended; and checksums of its steps, and of all that it asks. The
# second is 0 in a journal of format 1.
uint8[] order
uint64 print
uint64 whole_print

# How long ago the mission was released, and how long ago it ended.
builtin_interfaces/Duration age
builtin_interfaces/Duration ended

# The robot that has the mission, if any. A higher epoch overrides a lower.
string owner
uint32 epoch

TeamAmendment amendment
TeamReport report
TeamResult result

# Each robot that has done any of the mission.
TeamWork[] work
