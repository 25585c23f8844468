# Nomad 200: a round base with a ring of sonars.
name: nomad200
body: {radius: 0.265}
speed: {linear: 0.5, angular: 0.8}
acceleration: {linear: 0.5, angular: 1}
sonar:
  ring: 16
  cone: 25deg
  range: [0.15, 6.5]
