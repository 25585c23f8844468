# TurtleBot3 Burger: a very small base, whose wheels are near its front.
name: turtlebot3_burger
body: {outline: [[0.04, 0.089], [-0.102, 0.089], [-0.102, -0.089], [0.04, -0.089]]}
speed: {linear: 0.22, angular: 2.8}
acceleration: {linear: 1, angular: 3.2}
lidar: {model: lds01, mount: [-0.032, 0, 0]}
base: turtlebot3
