# TurtleBot 4: a small round base with a lidar that sees all round.
name: turtlebot4
body: {radius: 0.17}
speed: {linear: 0.3, angular: 1.9}
acceleration: {linear: 0.9, angular: 3}
lidar:
  rays: 360
  span: 360deg
  range: [0.15, 12]
base: create3
