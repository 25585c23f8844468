# Jackal: a fast, oblong base with a lidar that cannot see behind.
name: jackal
body: {length: 0.508, width: 0.430}
skid: {wheelbase: 0.262, track: 0.376, radius: 0.098}
speed: {linear: 2, angular: 4}
acceleration: {linear: 3, angular: 6}
lidar:
  rays: 720
  span: 270deg
  range: [0.1, 30]
base: clearpath
