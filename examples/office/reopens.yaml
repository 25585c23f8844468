# A's door reopens while the robot is at B, so it never enters the store.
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
  events:
    - {at: 0s, close: a-door}
    - {at: 50s, open: a-door}
