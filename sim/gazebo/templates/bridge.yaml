# For ros_gz_bridge:
#   ros2 run ros_gz_bridge parameter_bridge --ros-args -p config_file:=bridge.yaml
# Run "milou gazebo watchdog" beside it, since Gazebo's drive never times out.
- ros_topic_name: /clock
  gz_topic_name: /clock
  ros_type_name: rosgraph_msgs/msg/Clock
  gz_type_name: gz.msgs.Clock
  direction: GZ_TO_ROS
- ros_topic_name: cmd_vel
  gz_topic_name: {{topic "cmd_vel"}}
  ros_type_name: geometry_msgs/msg/Twist
  gz_type_name: gz.msgs.Twist
  direction: ROS_TO_GZ
- ros_topic_name: odom
  gz_topic_name: {{topic "odometry"}}
  ros_type_name: nav_msgs/msg/Odometry
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS
{{- range .Robot.Sensors}}{{if .ROSTopic}}
- ros_topic_name: {{.ROSTopic}}
  gz_topic_name: {{topic .Name}}
  ros_type_name: {{.ROSType}}
  gz_type_name: gz.msgs.LaserScan
  direction: GZ_TO_ROS
{{- end}}{{end}}
