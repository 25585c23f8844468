# The limit cuts this run short while most of its missions are part-way through.
site: site.yaml
rules: courier.rules
robots: [{model: nomad200, start: [1.5, 1.5, 0]}]
missions:
  - {name: over, id: over-1, importance: 4, task: {do: ring, quality: 0.5, cost: 0.25}}
  - {name: dropped, task: {goto: Lab}, changes: [{at: 1s, cancel: true}]}
  - {name: rounds, importance: 1, every: 3m, times: 2, task: {do: ring}}
  - name: withdrawn
    importance: 3
    task:
      sequence:
        - {do: load, loads: true, window: {closes: 15s}}
        - {goto: Hall, window: {opens: 4m}}
        - {do: unload, unloads: true}
        - goto: Lab
    changes: [{at: 30s, cancel: true}]
  - {name: parts, goal: served}
  - name: laden
    release: 7s
    importance: 2
    deadline: 110s
    needs: over
    task:
      sequence:
        - {do: load, with: {force: 5}, loads: true}
        - goto: Desk
        - wait: 90s
        - {do: unload, unloads: true}
    changes: [{at: 40s, importance: 6, deadline: 5m}]
  - {name: linked, release: 15s, needs: laden, after: withdrawn, task: {goto: Home}}
limit: 75s
