# Answers a prompt. An empty message gives the expected answer to the prompt that the robot shows.

# The prompt's id, or the id or name of its mission.
string prompt

# One of the prompt's choices, in upper or lower case; empty for the first.
string choice

# Who answers, for the record.
string by
