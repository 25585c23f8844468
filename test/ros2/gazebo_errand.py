"""An errand in Gazebo through the ROS 2 nodes. "make test-gazebo" runs it."""

from geometry_msgs.msg import PoseStamped
from milou_msgs.msg import WorldEvent

from harness import distance, errand, until


def test_an_errand_in_gazebo_outlasts_the_skills(graph):
    robot = graph.folder / "robot.yaml"
    robot.write_text("{model: nomad200, driver: gazebo}")
    truth, events = graph.watch(PoseStamped, "sim/pose"), graph.watch(WorldEvent, "sim/event")
    gazebo = graph.run("gazebo", robot=robot, missions=False, speedup=2, use_sim_time=True)
    nodes = graph.start(["skills", "navigator", "deliberator"], robot=robot)
    mission = graph.send(errand("B"))

    until(lambda: truth and distance(truth[-1].pose, 4, 1) > 2, "the robot to get going")
    nodes["skills"].kill()
    until(lambda: distance(truth[-5].pose, truth[-1].pose.position.x, truth[-1].pose.position.y) < 1e-4)
    graph.start(["skills"], robot=robot)

    assert mission.result()[1].status == "achieved"
    assert distance(truth[-1].pose, 10, 11) <= 0.3
    assert not any(event.collision for event in events)
    assert graph.interrupt(gazebo) == 0
