# A docked robot shuts another in.
site:
  bounds: [0, 0, 7, 4]
  walls:
    - [0, 0, 4, 0]
    - [0, 0, 0, 4]
    - [0, 4, 4, 4]
    - [4, 0, 4, 1.5]
    - [4, 2.5, 4, 4]
    - [4, 1.5, 7, 1.5]
    - [4, 2.5, 7, 2.5]
    - [7, 1.5, 7, 2.5]
  places: {D: {at: [6.4, 2]}, E: {at: [5.2, 2]}}
robots:
  - {name: a, model: turtlebot4, start: [6.4, 2, 3.14], dock: D}
  - {name: b, model: turtlebot4, start: [5.2, 2, 3.14], dock: E}
missions:
  - {name: errand, robot: a, task: {goto: {at: [1, 1]}}}
maintain: {battery: {reserve: 20%, driving: 10m, standing: 40m, charging: 5m, dock: D}}
world: {battery: {charge: 80%}}
give_up_after: 30s
limit: 5m
