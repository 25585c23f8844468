# Both of A's doors stay shut, so the mission fails, and says why.
site: site.yaml
robots:
  - {name: milou, model: nomad200, start: [1, 4.9, 0]}
missions:
  - name: post
    task:
      sequence:
        - all: [{goto: A}, {goto: B}]
        - goto: Lab
world:
  obstacles:
    - polygon: [[9, 6], [9.9, 6], [9.9, 7.2], [9, 7.2]]
    - circle: [11.5, 8, 0.35]
  events:
    - {at: 0s, close: a-door}
    - {at: 0s, close: a-store}
