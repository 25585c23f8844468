# A second and a half with as many kinds of message as will fit.
site: site.yaml
rules: courier.rules
maintain:
  battery: {driving: 90m, charging: 2h, dock: Home}
robots:
  - {name: fred, model: robot.yaml, start: [3.5, 1.5, 0], dock: Home}
  - {name: barney, model: robot.yaml, start: [12, 1.5, 0], dock: Hall}
missions:
  - {name: bell, robot: fred, importance: 2, task: {do: ring, without: sonar}}
  - {name: parts, robot: fred, goal: served, changes: [{at: 1s, importance: 1}]}
  - {name: walk, deadline: 1m, task: {goto: Hall}}
  - {name: joint, robot: barney, task: {all: [{robot: fred, goto: Desk}, {goto: Lab}]}}
world:
  obstacles: [{circle: [6, 1, 0.2]}]
  people: [{path: [[7, 2], [9, 2]]}]
  events: [{at: 1s, close: store-door}]
limit: 1.5s
