# The launch files read this unless params_file names another. Milou needs no
# tuning, so it sets nothing of note. A file of your own looks the same.
/**:
  ros__parameters:
    recall_time: 2.0

# /**/deliberator:
#   ros__parameters:
#     give_up_after: 10m
#
# /**/skills:
#   ros__parameters:
#     sonar_topics: [range/left, range/front, range/right]
