# Three floors. Lift main stops at each, and the slow lift express passes the middle one by. The ground floor
# has a one-way lane each way.
floors:
  ground:
    walls: &shell
      - [0, 0, 8, 0]
      - [0, 0, 0, 6]
      - [0, 6, 8, 6]
      - [8, 0, 8, 0.9]
      - [8, 2.1, 8, 3.9]
      - [8, 5.1, 8, 6]
      - [8, 0.5, 10, 0.5]
      - [10, 0.5, 10, 2.5]
      - [10, 2.5, 8, 2.5]
      - [8, 3.5, 10, 3.5]
      - [10, 3.5, 10, 5.5]
      - [10, 5.5, 8, 5.5]
      - [2.5, 3, 4.5, 3]
    places: {dock: {at: [1, 1]}, P1: {at: [1, 5]}}
    zones:
      south: {polygon: [[2.5, 0], [4.5, 0], [4.5, 3], [2.5, 3]], one_way: 0deg}
      north: {polygon: [[2.5, 3], [4.5, 3], [4.5, 6], [2.5, 6]], one_way: 180deg}
  middle:
    walls: *shell
    places: {lab: {at: [2, 2]}}
  top:
    walls: *shell
    places: {ward: {at: [5, 5]}}
    doors: {gate: {from: [2.5, 0], to: [2.5, 3], automatic: true}}
lifts:
  main:
    stops:
      ground: &a {cabin: [9, 1.5], door: {from: [8, 0.9], to: [8, 2.1]}}
      middle: *a
      top: *a
  express:
    takes: 20s
    stops:
      ground: &b {cabin: [9, 4.5], door: {from: [8, 3.9], to: [8, 5.1]}}
      top: *b
