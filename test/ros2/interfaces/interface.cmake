# Each package here declares what the tests need, for a ROS 2 that lacks the real package.
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
