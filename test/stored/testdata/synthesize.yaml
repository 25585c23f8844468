# The store's near door may shut, and in this run it is shut.
site: site.yaml
robots: [{model: nomad200, start: [1.5, 1.5, 0]}]
missions:
  - {name: parts, task: {sequence: [goto: Store, do: load, goto: Lab]}}
  - {name: bell, release: 5s, task: {do: ring}}
assume: {may_close: [store-door]}
world:
  events: [{at: 0s, close: store-door}]
