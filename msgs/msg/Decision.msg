# Records one point of deliberation.

# The deliberator took up a step.
string DECISION_ADOPT=adopt
# The deliberator left an unfinished step for another.
string DECISION_SWITCH=switch
# The deliberator thought again, and changed nothing.
string DECISION_KEEP=keep
# The deliberator dropped a step that cannot be done.
string DECISION_GIVE_UP="give up"
# The deliberator called a skill again, or is to come back to a prompt.
string DECISION_RETRY=retry
# The deliberator left an unfinished step, and has no other to take up now.
string DECISION_PUT_OFF="put off"
# Another robot has committed to its part.
string DECISION_AGREE=agree
# The deliberator has left its policy, and deliberates as usual.
string DECISION_HAND_BACK="hand back"

std_msgs/Header header

# One of the DECISION_ constants.
string outcome

string mission

# The step, as in "goto Lab" or "wait 5s".
string step

# What made the deliberator think.
string trigger

# Why the decision came out as it did.
string reason

# What was compared, best first.
Option[] options
