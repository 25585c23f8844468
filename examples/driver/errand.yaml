site:
  bounds: [-2, -3, 3, 3]
  walls: [[3, -3, 3, 3]]
robots:
  - {model: robot.yaml, start: [0, 0, 0]}
missions:
  - {name: roll, task: {goto: {at: [1, 0.3]}}}
