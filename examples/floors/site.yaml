# Two floors and a lift. Each has a hall with a room at its west end, and the lift to the east.
floors:
  ground:
    walls: &shell
      - [0, 0, 10, 0]
      - [0, 0, 0, 6]
      - [0, 6, 10, 6]
      - [10, 0, 10, 2.4]
      - [10, 3.6, 10, 6]
      - [4, 0, 4, 2.4]
      - [4, 3.6, 4, 6]
      # The cabin.
      - [10, 2, 12, 2]
      - [12, 2, 12, 4]
      - [12, 4, 10, 4]
    places:
      store: {at: [1, 5]}
      dock: {at: [1, 1]}
      P1: {at: [5, 5.2]}
  upper:
    walls: *shell
    places:
      ward: {at: [1.5, 4.5]}
      desk: {at: [7, 0.8]}
      P2: {at: [5, 5.2]}
    doors:
      gate: {from: [4, 2.4], to: [4, 3.6], automatic: true}
    zones:
      beds: {polygon: [[0, 0], [4, 0], [4, 6], [0, 6]], speed: 0.25}

lifts:
  main:
    takes: 8s
    stops:
      ground: {cabin: [11, 3], door: {from: [10, 2.4], to: [10, 3.6]}}
      upper: {cabin: [11, 3], door: {from: [10, 2.4], to: [10, 3.6]}}

parking: [P1, P2]
