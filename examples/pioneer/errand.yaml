# Rehearse it with "milou emulate pioneer" and "milou drive", each on this file.
site: ../office/site.yaml
robots:
  - {model: robot.yaml, start: [1, 4.9, 0]}
missions:
  - {name: post, task: {goto: B}}
