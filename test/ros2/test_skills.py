"""The skills node on a serial robot, which is an emulator on a pseudo-terminal."""

import subprocess

from geometry_msgs.msg import Twist
from milou_msgs.msg import SkillsStatus, SkillSwitch
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from harness import LATCHED, errand, until

SCENARIO = """
site: {bounds: [0, 0, 6, 4], walls: [[0, 0, 6, 0], [6, 0, 6, 4], [6, 4, 0, 4], [0, 4, 0, 0]]}
robots: [{model: robot.yaml, start: [1, 2, 0]}]
"""


def start(graph):
    scenario = graph.folder / "scenario.yaml"
    scenario.write_text(SCENARIO)
    (graph.folder / "robot.yaml").write_text(
        f"{{model: p3dx, driver: {{name: pioneer, port: {graph.folder}/port}}}}"
    )
    emulator = graph.milou("emulate", "pioneer", scenario, stdout=subprocess.PIPE)
    return emulator, scenario, graph.start(["skills", "navigator", "deliberator"], speedup=1, site=scenario)


def test_the_robot_file_alone_chooses_the_driver(graph):
    emulator, scenario, _ = start(graph)
    assert graph.send(errand((3, 2))).result()[1].status == "achieved"
    assert 12 < graph.latest(BatteryState, "battery_state").voltage < 13
    assert graph.node.count_publishers("cmd_vel") == 0

    graph.publish("skills/switch", SkillSwitch(off=["sonar"]))
    assert graph.diagnosis("/skills", "switched off")
    assert graph.interrupt(emulator) == 0
    assert graph.diagnosis("/skills", "no link on")

    status, _, err = graph.finish("run", "sim", "--ros-args", "-p", f"site:={scenario}")
    assert status == 2 and "pioneer" in err


def test_a_teleoperator_drives_until_the_emergency_stop_which_outlasts_a_restart(graph):
    _, scenario, nodes = start(graph)
    odometry, statuses = graph.watch(Odometry, "odom"), graph.watch(SkillsStatus, "skills/status", LATCHED)
    twist, teleop = Twist(), graph.node.create_publisher(Twist, "teleop_cmd_vel", 1)
    twist.angular.z = 0.5
    graph.node.create_timer(0.1, lambda: teleop.publish(twist))
    until(lambda: odometry and odometry[-1].twist.twist.angular.z > 0.4)

    graph.publish("emergency_stop", Bool(data=True))
    until(lambda: odometry[-1].twist.twist.angular.z == 0)
    assert graph.interrupt(nodes["skills"]) == 0
    statuses.clear()
    graph.start(["skills"], speedup=1, site=scenario, recall_time=20)
    until(lambda: statuses and statuses[-1].hold == "the emergency stop is latched")

    assert graph.call(Trigger, "release_emergency_stop").success
    until(lambda: odometry[-1].twist.twist.angular.z > 0.4)
