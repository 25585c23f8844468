# The job has no method here, so only the program beside this file can plan it.
site: ../office/site.yaml
jobs:
  inspect:
    parameters: {rooms: text}
robots:
  - {model: nomad200, start: [1, 4.9, 0]}
missions:
  - {name: morning, job: inspect, with: {rooms: A B}}
  - {name: in a hurry, job: inspect, with: {rooms: A Lab}, release: 10m, deadline: 2m}
