# The limit cuts this run short while fred leads one mission and helps with another.
site: site.yaml
robots:
  - {name: fred, model: nomad200, start: [1.5, 1.5, 0]}
  - {name: barney, model: nomad200, start: [12, 1.5, 0]}
missions:
  - {name: over, robot: fred, task: {do: ring, quality: 0.5}}
  - name: parts
    robot: fred
    task: {sequence: [{do: load, loads: true}, goto: Store, {do: unload, unloads: true}]}
    changes: [{at: 3s, importance: 2, deadline: 5m}]
  - {name: joint, robot: barney, task: {all: [{robot: fred, goto: Post}, {goto: Lab}]}}
  - {name: auctioned, needs: parts, task: {goto: Hall}}
limit: 8s
