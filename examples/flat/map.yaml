# A made-up flat, in the form that ROS's map_saver writes.
image: map.png
resolution: 0.05
origin: [-0.5, -0.5, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
