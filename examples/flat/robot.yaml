# A home-made robot with a lidar at the front and two sonars behind.
name: butler
body: {length: 0.40, width: 0.34}
speed: {linear: 0.6, angular: 1.5}
acceleration: {linear: 0.8, angular: 2.5}
lidar:
  mount: [0.1, 0, 0]
  rays: 240
  span: 240deg
  range: [0.05, 8]
sonar:
  cone: 30deg
  range: [0.03, 4]
  mounts:
    - [-0.2, 0.08, 170deg]
    - [-0.2, -0.08, -170deg]
