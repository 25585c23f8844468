cmake_minimum_required(VERSION 3.20)
project(rmf_lift_msgs)
include(../interface.cmake)
rosidl_generate_interfaces(${PROJECT_NAME}
  msg/LiftRequest.msg
  msg/LiftState.msg
  DEPENDENCIES builtin_interfaces)
ament_package()
