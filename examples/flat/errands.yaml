# Errands on a ROS map, with a robot of one's own. An urgent mission arrives
# half way through a round, and the round goes on afterwards where it left off.
site:
  map: map.yaml
  places:
    kitchen: {at: [8.5, 6]}
    study: {at: [2, 2]}
    bedroom: {at: [3, 6.5]}
    sofa: {at: [8.8, 1.8], radius: 0.5}

robots:
  - {name: butler, model: robot.yaml, start: [5.3, 3.5, 0]}

missions:
  - name: round
    task:
      all:
        - sequence: [{goto: study}, {wait: 3s}]
        - sequence: [{goto: bedroom}, {wait: 3s}]
  - name: tea
    importance: 5
    release: 16s
    deadline: 55s
    task:
      sequence:
        - goto: kitchen
        - wait: 5s
        - goto: sofa

world:
  obstacles:
    - {circle: [5.6, 5, 0.15], appears: 10s}
