# A corridor with three rooms. The store has a door at each end.
bounds: [0, 0, 16, 8]
walls:
  - [0, 0, 16, 0]
  - [16, 0, 16, 8]
  - [16, 8, 0, 8]
  - [0, 8, 0, 0]
  - [0, 3, 1.8, 3]
  - [3, 3, 7.4, 3]
  - [8.6, 3, 12.8, 3]
  - [14, 3, 16, 3]
  - [5, 3, 5, 8]
  - [11, 3, 11, 5.4]
  - [11, 6.6, 11, 8]
places:
  Home: {at: [1.5, 1.5]}
  Desk: {at: [4, 1.5], yaw: 90deg}
  Hall: {at: [14, 1.5]}
  Post: {at: [2.4, 6]}
  Store: {at: [7, 6]}
  Lab: {at: [14, 5.5]}
doors:
  store-door: {from: [7.4, 3], to: [8.6, 3]}
  side-door: {from: [11, 5.4], to: [11, 6.6]}
skills:
  load: {takes: 2s}
  unload: {takes: 2s}
  ring: {takes: 1s}
