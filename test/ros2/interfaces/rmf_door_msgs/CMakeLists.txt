cmake_minimum_required(VERSION 3.20)
project(rmf_door_msgs)
include(../interface.cmake)
rosidl_generate_interfaces(${PROJECT_NAME}
  msg/DoorMode.msg
  msg/DoorRequest.msg
  msg/DoorState.msg
  msg/Session.msg
  msg/DoorSessions.msg
  msg/SupervisorHeartbeat.msg
  DEPENDENCIES builtin_interfaces)
ament_package()
