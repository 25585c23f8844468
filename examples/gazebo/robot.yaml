# The factory's robot, in a Gazebo that is running.
model: nomad200
driver: gazebo
