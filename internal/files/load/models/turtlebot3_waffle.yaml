# TurtleBot3 Waffle Pi: a small square base, whose wheels are near its front.
name: turtlebot3_waffle
body: {outline: [[0.077, 0.153], [-0.204, 0.153], [-0.204, -0.153], [0.077, -0.153]]}
speed: {linear: 0.26, angular: 1.8}
acceleration: {linear: 1, angular: 3.2}
lidar: {model: lds01, mount: [-0.064, 0, 0]}
base: turtlebot3
