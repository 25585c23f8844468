# Records one choice of the meta-level controller.

std_msgs/Header header

# What was asked, and of which mission if any.
string question
string mission

# The features that the controller went by, as in "fit high, load low".
string state

# What was chosen, and by which strategy.
string action
string strategy
