cmake_minimum_required(VERSION 3.20)
project(irobot_create_msgs)
include(../interface.cmake)
find_package(std_msgs REQUIRED)
rosidl_generate_interfaces(${PROJECT_NAME}
  msg/DockStatus.msg msg/HazardDetection.msg msg/HazardDetectionVector.msg action/Dock.action action/Undock.action
  DEPENDENCIES std_msgs)
ament_package()
