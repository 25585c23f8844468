cmake_minimum_required(VERSION 3.20)
project(nav2_msgs)
include(../interface.cmake)
find_package(nav_msgs REQUIRED)
rosidl_generate_interfaces(${PROJECT_NAME}
  action/NavigateToPose.action action/NavigateThroughPoses.action action/FollowWaypoints.action action/Spin.action
  action/ComputePathToPose.action action/ComputePathThroughPoses.action action/BackUp.action
  msg/MissedWaypoint.msg msg/SpeedLimit.msg msg/CostmapFilterInfo.msg srv/ClearEntireCostmap.srv
  DEPENDENCIES geometry_msgs nav_msgs std_msgs)
ament_package()
