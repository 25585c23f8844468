# A hobby robot with the ROSArduinoBridge firmware. For a real one, change the
# port to /dev/ttyUSB0 or the like.
name: hobby
body: {radius: 0.12}
speed: {linear: 0.3, angular: 1.5}
acceleration: {linear: 0.6, angular: 3}
sonar:
  cone: 30deg
  range: [0.03, 3]
  mounts:
    - [0, 0.11, 90deg]
    - [0.09, 0.06, 30deg]
    - [0.11, 0, 0]
    - [0.09, -0.06, -30deg]
    - [0, -0.11, -90deg]
driver:
  name: arduino
  port: /tmp/milou-arduino
  wheel_radius: 0.033
  wheel_separation: 0.2
  ticks_per_turn: 1320
  sonar_pins: [4, 7, 8, 11, 14]
