# Every door is open, so the order is A, B, Lab.
site: site.yaml
robots:
  - {name: milou, model: nomad200, start: [1, 4.9, 0]}
missions:
  - name: post
    task:
      sequence:
        - all: [{goto: A}, {goto: B}]
        - goto: Lab
