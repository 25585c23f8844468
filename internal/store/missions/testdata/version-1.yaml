# version-1.db.gz is the journal that this left at its limit.
site: {bounds: [0, 0, 9, 3], places: {A: {at: [3, 1]}, B: {at: [7, 1]}}}
robots: [{model: nomad200, start: [1, 1, 0]}]
skills: {grip: {takes: 2s}}
missions:
  - {name: over, task: {goto: A}}
  - name: laden
    importance: 2
    deadline: 10m
    needs: over
    task:
      sequence: [{do: grip, with: {force: 5}, loads: true}, {goto: B}, {wait: 60s}, {do: grip, unloads: true}]
  - {name: rounds, every: 3m, times: 2, task: {goto: A, service: 1s}}
limit: 60s
