# It has both kinds of sensor, with few readings, which keeps the recording small.
model: nomad200
sonar: {cone: 25deg, range: [0.15, 6.5], mounts: [[0.25, 0, 0]]}
lidar: {rays: 16, span: 360deg, range: [0.15, 12]}
