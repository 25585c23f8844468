# An office wing: rooms off one corridor. Room A has a second way in, through a
# storeroom that is known to be full. The scenarios beside this file share it.
#
#    10 +----+-----------+-----+-----------+
#       |    |         a-store |           |
#       |    |  A        |store|    Lab    |
#   5.8 +----+-a-door----+--  -+------  ---+
#       | start          corridor          |
#     4 +----------------------+-  --------+
#       |                      |       B   |
#     0 +----------------------+-----------+
#       0    3           9     12          18
bounds: [0, 0, 18, 10]
walls:
  # The outside.
  - [0, 0, 18, 0]
  - [18, 0, 18, 10]
  - [18, 10, 0, 10]
  - [0, 10, 0, 0]
  # The corridor's north side, and the rooms beyond it.
  - [0, 5.8, 4.6, 5.8]
  - [5.5, 5.8, 10.5, 5.8]
  - [11.4, 5.8, 16, 5.8]
  - [16.9, 5.8, 18, 5.8]
  - [3, 5.8, 3, 10]
  - [9, 5.8, 9, 8.6]
  - [9, 9.5, 9, 10]
  - [12, 5.8, 12, 10]
  # Its south side, and room B.
  - [0, 4, 12.6, 4]
  - [13.5, 4, 18, 4]
  - [12, 0, 12, 4]
places:
  A: {at: [4.5, 8.5]}
  B: {at: [16.5, 1.2]}
  Lab: {at: [14, 8.5]}
doors:
  a-door: {from: [4.6, 5.8], to: [5.5, 5.8]}
  a-store: {from: [9, 8.6], to: [9, 9.5]}
zones:
  store:
    polygon: [[9, 5.8], [12, 5.8], [12, 10], [9, 10]]
    traversability: 0.2
