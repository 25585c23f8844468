# Something stands on the dock for seven minutes. Standing that long costs 17.5%,
# and driving breaks the reserve.
site:
  bounds: [0, 0, 8, 5]
  walls:
    - [0, 0, 8, 0]
    - [8, 0, 8, 5]
    - [8, 5, 0, 5]
    - [0, 5, 0, 0]
    - [4, 0, 4, 2]
    - [4, 3, 4, 5]
  places: {D: {at: [0.6, 0.6]}}
robots:
  - {model: nomad200, start: [7, 1, 0]}
missions:
  - {name: late, release: 9m, task: {goto: {at: [7, 4]}}}
maintain: {battery: {reserve: 20%, driving: 10m, standing: 40m, charging: 5m, dock: D}}
world: {battery: {charge: 50%}, obstacles: [{circle: [0.6, 0.6, 0.35], vanishes: 7m}]}
limit: 15m
