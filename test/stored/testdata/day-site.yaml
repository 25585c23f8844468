# A store, a workshop and a lab along one corridor. Each door lets one robot through.
bounds: [0, 0, 18, 9]
walls:
  - [0, 0, 18, 0]
  - [18, 0, 18, 9]
  - [18, 9, 0, 9]
  - [0, 9, 0, 0]
  - [0, 3, 2.5, 3]
  - [3.5, 3, 8.5, 3]
  - [9.5, 3, 14.5, 3]
  - [15.5, 3, 18, 3]
  - [6, 3, 6, 9]
  - [12, 3, 12, 9]
doors:
  store: {from: [2.5, 3], to: [3.5, 3]}
  workshop: {from: [8.5, 3], to: [9.5, 3]}
  lab: {from: [14.5, 3], to: [15.5, 3]}
places:
  Shelf: {at: [2, 7]}
  Bay: {at: [3.4, 7]} # beside the shelf
  Bench: {at: [9, 7]}
  Lab: {at: [15, 7]}
  Fridge: {at: [13.5, 5]}
  Post: {at: [17, 1]}
skills:
  load: {takes: 8s}
  inspect: {takes: 10s}
