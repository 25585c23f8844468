# What a node needs to carry on after a restart. The other nodes hold on to it,
# so it lasts as long as any of them runs. It is not for other programs.

# The node that the checkpoint belongs to.
string node

# The node has just started, and asks for its last checkpoint.
bool wanted

# The checkpoint comes from another node that held it, in answer to wanted.
bool returned

# The node's settings. A node with other settings starts afresh.
string key

uint8[] state
