"""Milou on a base that it knows only through topics, and the faults of such a base."""

import math
import time
from xml.etree import ElementTree

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Twist
from milou_msgs.msg import NavigatorStatus
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from base import SITE, START, Base, room_map, transform
from harness import LATCHED, distance, errand, until

ERROR = 2
GOAL = (2.5, 2.0)


def start(graph, stamped=False, **parameters):
    """Start the three nodes, and return the navigator's statuses."""
    site = graph.folder / "site.yaml"
    site.write_text(SITE)
    parameters = {"site": site, "robot": "turtlebot4", "start": list(START), "recall_time": 0, **parameters}

    graph.run("skills", cmd_vel_stamped=stamped, **parameters)
    graph.run("navigator", **parameters)
    graph.run("deliberator", **parameters)
    return graph.watch(NavigatorStatus, "navigator/status")


def arrives(mission, base):
    return mission.result()[1].status == "achieved" and base.away(*GOAL) <= 0.3


def links(messages):
    return {(t.header.frame_id, t.child_frame_id) for message in messages for t in message.transforms}


def test_a_robot_that_describes_itself_is_believed(graph):
    base = Base(graph, stamped=True, mounted=True)
    static, urdf = (
        graph.watch(TFMessage, "tf_static", LATCHED),
        graph.watch(String, "robot_description", LATCHED),
    )
    statuses = start(graph)

    assert arrives(graph.send(errand(GOAL)), base)
    assert distance(statuses[-1].pose, base.x, base.y) < 0.15
    assert len(static) == 1 and not urdf
    assert graph.node.count_publishers("odom") == graph.node.count_publishers("scan") == 1

    base.frame = "lidar_link"
    assert graph.diagnosis("/navigator", 'frame "lidar_link"', "base_footprint") == ERROR


def test_any_other_robot_is_described(graph):
    Base(graph)
    static, moving = graph.watch(TFMessage, "tf_static", LATCHED), graph.watch(TFMessage, "tf")
    start(graph)

    urdf = ElementTree.fromstring(graph.latest(String, "robot_description").data)
    assert [link.get("name") for link in urdf.iter("link")] == ["base_footprint", "laser"]
    assert urdf.find(".//cylinder").get("radius") == "0.17"
    until(lambda: links(static) == {("base_footprint", "laser")})
    until(lambda: links(moving) == {("map", "odom"), ("odom", "base_footprint")})

    origin = [t for m in moving for t in m.transforms if t.child_frame_id == "odom"][-1].transform.translation
    assert math.hypot(origin.x - START[0], origin.y - START[1]) < 0.05


def test_the_map_and_the_pose_can_come_from_rviz_and_a_map_server(graph):
    base = Base(graph)
    start(graph, site="topic", start="''")
    mission = graph.send(errand(GOAL))
    assert graph.diagnosis("/navigator", "no map has come") == ERROR

    publisher = graph.publish("map", OccupancyGrid(), LATCHED)
    assert graph.diagnosis("/navigator", "the latest map is not used", "resolution") == ERROR
    publisher.publish(room_map())
    assert graph.diagnosis("/navigator", "does not know where it is", "initialpose") == ERROR
    assert base.away(*START[:2]) == 0

    guess = PoseWithCovarianceStamped()
    pose, yaw = guess.pose.pose, START[2] + 0.1
    pose.position.x, pose.position.y = START[0] + 0.2, START[1] - 0.15
    pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    graph.publish("initialpose", guess)

    until(lambda: base.away(*START[:2]) > 0.5)
    grown = room_map()
    grown.data[62 * 35 + 55] = 100
    publisher.publish(grown)
    assert arrives(mission, base)


def test_another_localiser_is_followed_until_it_dies(graph):
    base = Base(graph)
    statuses = start(graph, start=[4.0, 3.0, 0.0])
    until(lambda: statuses and statuses[-1].cause == "lost")

    base.localised = True
    until(lambda: distance(statuses[-1].pose, *START[:2]) < 0.01)
    assert arrives(graph.send(errand(GOAL)), base)

    base.localised = False
    time.sleep(0.5)
    moving = graph.watch(TFMessage, "tf")
    assert graph.diagnosis("/navigator", "map → odom is stale") == ERROR
    assert ("map", "odom") not in links(moving)


def test_the_wrong_cmd_vel_type_is_named(graph):
    Base(graph)
    start(graph, stamped=True)
    assert graph.diagnosis("/skills", "/cmd_vel", "TwistStamped", "leave cmd_vel_stamped false") == ERROR


def test_a_qos_mismatch_is_named(graph):
    graph.node.create_publisher(OccupancyGrid, "map", 1)
    graph.node.create_publisher(PoseStamped, "goal_pose", qos_profile_sensor_data)
    start(graph, site="topic")
    assert graph.diagnosis("/navigator", "/map", "durability", "/client publishes volatile") == ERROR
    assert graph.diagnosis("/deliberator", "/goal_pose", "reliability", "best effort") == ERROR


def test_missing_topics_are_named(graph):
    start(graph)
    assert (
        graph.diagnosis("/skills", "/odom, /scan: nothing publishes", "/cmd_vel: nothing subscribes") == ERROR
    )
    graph.run("navigator", "-r", "__ns:=/lonely", use_sim_time=True)
    assert graph.diagnosis("/lonely/navigator", "/clock", "use_sim_time is true") == ERROR


def test_stamps_from_the_other_clock_are_named(graph):
    base = Base(graph, clock=True)
    base.wall_stamps = True
    start(graph, use_sim_time=True)
    for node in "/skills", "/navigator":
        assert graph.diagnosis(node, "/scan", "wall-clock time", "simulated time")

    base.wall_stamps = False
    graph.run("navigator", "-r", "__node:=other", "-r", "nav_cmd_vel:=unused", robot="turtlebot4")
    assert graph.diagnosis("/other", "stamped with simulated time")


def test_a_clock_that_jumps_back_stops_the_robot_and_keeps_the_mission(graph):
    base = Base(graph, clock=True)
    statuses = start(graph, use_sim_time=True)
    goal = errand(GOAL)
    goal.deadline.sec = 120
    mission = graph.send(goal)
    until(lambda: base.command.linear.x > 0.2)

    base.time = 5.0
    until(lambda: base.command == Twist(), "a command to stop")
    assert base.away(*GOAL) > 0.5
    assert arrives(mission, base)
    assert any(status.reason == "the clock jumped back" for status in statuses)


def test_a_static_map_to_odom_never_grows_stale(graph):
    base = Base(graph)
    start(graph, start="''")
    graph.publish("tf_static", TFMessage(transforms=[transform("map", "odom", *START)]), LATCHED)
    assert arrives(graph.send(errand(GOAL)), base)
