# Three robots that cannot hear each other share a dock at the end of a narrow way.
site:
  bounds: [0, 0, 10, 6]
  walls: [[0,0,6,0], [0,6,6,6], [0,0,0,6], [6,0,6,2.5], [6,3.5,6,6],
    [6,2.5,10,2.5], [6,3.5,10,3.5], [10,2.5,10,3.5]]
  places: {D: {at: [9.3, 3]}}
maintain:
  battery: {driving: 20m, standing: 60m, charging: 6m, dock: D}
robots:
  - {name: r1, model: turtlebot4, start: [1, 3, 0]}
  - {name: r2, model: turtlebot4, start: [4, 3, 0]}
  - {name: r3, model: turtlebot4, start: [4, 5, 0]}
missions: [{name: late, release: 11m, task: {wait: 1s}}]
limit: 12m
world:
  battery: {charge: 45%}
  radio: {loss: 100%}
