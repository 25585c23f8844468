# Pioneer 3-DX, with both sonar arrays. The outline is the box around it.
name: p3dx
body:
  outline: [[0.210, 0.2125], [-0.301, 0.2125], [-0.301, -0.2125], [0.210, -0.2125]]
speed: {linear: 0.7, angular: 1.7}
acceleration: {linear: 0.5, angular: 1.7}
sonar:
  cone: 30deg
  range: [0.1, 5]
  mounts:
    - [0.069, 0.136, 90deg]
    - [0.114, 0.119, 50deg]
    - [0.148, 0.078, 30deg]
    - [0.166, 0.027, 10deg]
    - [0.166, -0.027, -10deg]
    - [0.148, -0.078, -30deg]
    - [0.114, -0.119, -50deg]
    - [0.069, -0.136, -90deg]
    - [-0.157, -0.136, -90deg]
    - [-0.203, -0.119, -130deg]
    - [-0.237, -0.078, -150deg]
    - [-0.255, -0.027, -170deg]
    - [-0.255, 0.027, 170deg]
    - [-0.237, 0.078, 150deg]
    - [-0.203, 0.119, 130deg]
    - [-0.157, 0.136, 90deg]
