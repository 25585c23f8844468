# One robot's dock lies on the only way to the other's.
site:
  bounds: [0, 0, 10, 6]
  walls: [[0,0,6,0], [0,6,6,6], [0,0,0,6], [6,0,6,2.5], [6,3.5,6,6],
    [6,2.5,10,2.5], [6,3.5,10,3.5], [10,2.5,10,3.5]]
  places: {D: {at: [9.3, 3]}, D2: {at: [7.5, 3]}, G: {at: [1, 1]}}
maintain:
  battery: {reserve: 20%, driving: 20m, standing: 60m, charging: 10m, dock: D}
robots:
  - {name: r1, model: nomad200, start: [1, 3, 0]}
  - {name: r2, model: nomad200, start: [4, 3, 0], dock: D2}
missions: [{name: late, release: 4m, task: {wait: 1s}}]
world: {battery: {charge: 50%}}
limit: 5m
