# Two robots have docks of different names on one spot.
site:
  bounds: [0, 0, 5, 4]
  walls:
    - [0, 0, 5, 0]
    - [5, 0, 5, 4]
    - [5, 4, 0, 4]
    - [0, 4, 0, 0]
  places: {D: {at: [0.6, 0.6]}, E: {at: [0.6, 0.6]}}
robots:
  - {name: a, model: turtlebot4, start: [2, 1, 0], dock: D}
  - {name: b, model: turtlebot4, start: [1, 3, 0], dock: E}
missions:
  - {name: late, release: 7m, task: {goto: {at: [4, 3]}}}
maintain: {battery: {reserve: 20%, driving: 5m, standing: 10m, charging: 1m, dock: D}}
world: {battery: {charge: 60%}}
limit: 8m
