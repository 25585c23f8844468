"""Runs robot.launch.xml with its arguments, and ends once any node has, for systemd to start it again."""

from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription, RegisterEventHandler, Shutdown
from launch.event_handlers import OnProcessExit
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.substitutions import FindPackageShare


def end(event, context):
    return None if context.is_shutdown else Shutdown(reason=f"{event.process_name} has ended")


def generate_launch_description():
    robot = PathJoinSubstitution([FindPackageShare("milou"), "launch", "robot.launch.xml"])
    required = [(name, LaunchConfiguration(name)) for name in ("site", "robot")]  # the others are inherited
    watch = RegisterEventHandler(OnProcessExit(on_exit=end))
    return LaunchDescription([watch, IncludeLaunchDescription(robot, launch_arguments=required)])
