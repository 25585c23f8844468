cmake_minimum_required(VERSION 3.20)
project(milou C)

find_package(ament_cmake REQUIRED)
find_program(GO go HINTS /usr/local/go/bin)
if(NOT GO)
  message(FATAL_ERROR "Milou is written in Go. Install it from https://go.dev/dl, and build again.")
endif()

# Go knows what has changed, so it runs every time.
get_filename_component(root ${PROJECT_SOURCE_DIR} REALPATH)
get_filename_component(root ${root} DIRECTORY)
add_custom_target(program ALL COMMAND ${PROJECT_SOURCE_DIR}/build ${GO} ${PROJECT_BINARY_DIR}/milou
  WORKING_DIRECTORY ${root}
  VERBATIM)

install(PROGRAMS ${PROJECT_BINARY_DIR}/milou DESTINATION bin)
install(PROGRAMS ${PROJECT_BINARY_DIR}/milou DESTINATION lib/milou)
foreach(program deliberator navigator skills nav2 sim gazebo console building all robot)
  string(REPLACE robot "skills navigator deliberator" node ${program})
  configure_file(node.in ${program} @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/${program} DESTINATION lib/milou)
endforeach()

install(FILES sim.launch.xml gazebo.launch.xml robot.launch.xml navigator.launch.xml nav2.launch.xml
  building.launch.xml
  DESTINATION share/milou/launch)
install(FILES milou.rviz params.yaml DESTINATION share/milou/config)
install(DIRECTORY ${root}/examples DESTINATION share/milou PATTERN "*.go" EXCLUDE)

ament_package()
