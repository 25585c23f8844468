# A door is shut and then reopens, and a trolley stands in the corridor.
site: site.yaml
robots: [{model: nomad200, start: [1.5, 1.5, 0]}]
missions:
  - {name: parts, task: {goto: Store}}
world:
  obstacles: [{circle: [4.5, 1.8, 0.5]}]
  events:
    - {at: 0s, close: store-door}
    - {at: 0s, close: side-door}
    - {at: 100s, open: store-door}
