# The schedule of all activity, after each deliberation.

std_msgs/Header header

# The activities of the first 50 visits, in order.
Activity[] activities

# By how many seconds the whole timetable could be delayed, and still be on time.
float64 slack

# The worth that is expected to be earned.
float64 value
