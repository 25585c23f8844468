"""Milou on stand-ins for the robots that people own. It is told nothing but the robot's name."""

import functools
import json
import math
import os
import signal
import subprocess
import time

import pytest
from std_msgs.msg import Bool

import lidars
import office
from harness import errand, until
from robots import Burger, Jackal, Waffle
from turtlebot4 import TurtleBot4

# ERRANDS=200 makes a day's work. The batteries are small, so that even a few errands need a charge.
ERRANDS, SPEEDUP = int(os.environ.get("ERRANDS", "3")), 4
BATTERY = {"reserve": "20%", "driving": "900s", "standing": "3600s", "charging": "120s", "dock": "dock"}
ROBOTS = {
    "turtlebot4-jazzy": TurtleBot4,
    "turtlebot4-humble-posts": functools.partial(TurtleBot4, jazzy=False, lidar=lidars.SLLIDAR),
    "burger-humble": functools.partial(Burger, stamped=False),
    "burger-ld06": functools.partial(Burger, lidar=lidars.LD06),
    "waffle": Waffle,
    "jackal": Jackal,
}


def launch(graph, robot, *nodes, **site):
    (graph.folder / "site.yaml").write_text(office.site(**site))
    parameters = {
        "site": graph.folder / "site.yaml",
        "robot": robot.model,
        "start": [float(x) for x in robot.pose],
        "use_sim_time": str(robot.simulated).lower(),
        "recall_time": 0,
    }
    flags = [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
    groups = nodes or ["skills navigator deliberator"]
    return [graph.milou("run", *group.split(), "--ros-args", *flags) for group in groups]


def arrives(graph, robot, place):
    result = graph.send(errand(place)).result()[1]
    assert result.status == "achieved", result.reason
    assert robot.away(*office.PLACES[place][:2]) < 0.4


@pytest.mark.parametrize("name", ROBOTS)
def test_errands_and_charging(graph, name):
    robot = ROBOTS[name](graph, speedup=SPEEDUP, level=0.3)
    launch(graph, robot, maintain={"battery": BATTERY})
    for i in range(ERRANDS):
        arrives(graph, robot, ("desk", "shelf", "printer", "shelf")[i % 4])
    charges = robot.charges
    until(lambda: charges > 1 or robot.charges > charges, "the robot to go back to its dock")
    print(f"{name}: {robot.time - 1000:.0f} s, {robot.travelled:.0f} m, {robot.charges} times at the dock")
    assert robot.contacts == 0 and robot.least_level > 0.19


def test_a_turtlebot3_stops_when_its_skills_are_killed_or_hang(graph):
    robot = Burger(graph)
    skills, _ = launch(graph, robot, "skills", "navigator deliberator")
    graph.send(errand("desk"))
    for fault in signal.SIGSTOP, signal.SIGKILL:
        until(lambda: robot.command[0] > 0.1, "the robot to drive")
        skills.send_signal(fault)
        began = time.monotonic()
        until(lambda: robot.command == (0, 0), "a command to stop")
        print(f"{fault.name}: stopped after {time.monotonic() - began:.2f} s")
        skills.send_signal(signal.SIGCONT)
    until(lambda: graph.node.count_publishers("cmd_vel") < 2, "the watchdog to end")


def test_a_watchdog_that_dies_is_replaced(graph):
    robot = Burger(graph)
    (milou,) = launch(graph, robot)
    graph.send(errand("desk"))
    until(lambda: robot.command[0] > 0.1, "the robot to drive")
    os.kill(int(subprocess.check_output(["pgrep", "-P", str(milou.pid)])), signal.SIGKILL)
    until(lambda: robot.command == (0, 0), "a command to stop")
    until(lambda: robot.command[0] > 0.1, "the robot to drive on")


def test_a_covered_lidar_stops_the_robot(graph):
    robot = TurtleBot4(graph, start=(1.0, 1.0, 0.0), speedup=SPEEDUP)
    launch(graph, robot)
    mission = graph.send(errand("desk"))
    until(lambda: robot.linear > 0.2, "the robot to drive")
    robot.lidars[0].covered, at = True, robot.pose
    graph.diagnosis("/skills", "the lidar is blind")
    until(lambda: robot.linear == 0, "the robot to stop")
    assert robot.away(*at[:2]) < 0.25
    robot.lidars[0].covered = False
    assert mission.result()[1].status == "achieved"


def test_a_cliff_is_remembered(graph):
    robot = TurtleBot4(graph, start=(6.5, 1.0, 1.6), speedup=SPEEDUP, stairs=(6.0, 2.2, 7.3, 2.8))
    launch(graph, robot)
    arrives(graph, robot, "shelf")
    arrives(graph, robot, "desk")
    met = robot.cliffs_met
    arrives(graph, robot, "shelf")
    arrives(graph, robot, "desk")
    assert met > 0 and robot.cliffs_met == met and robot.contacts == 0


def test_a_stop_cancels_docking_with_no_deliberator(graph):
    robot = TurtleBot4(graph, start=(1.2, 1.0, 3.1), speedup=2, level=0.15)
    _, deliberator = launch(graph, robot, "skills navigator", "deliberator", maintain={"battery": BATTERY})
    stop = graph.publish("emergency_stop", Bool(data=False))
    until(lambda: robot.behaviour, "docking to begin")
    deliberator.kill()
    stop.publish(Bool(data=True))
    until(lambda: not robot.behaviour, "docking to end")
    assert robot.cancelled == 1 and not robot.docked


def test_the_doctor_describes_a_base(graph):
    robot = TurtleBot4(graph, start=(1.0, 1.0, 0.4), lidar=lidars.SLLIDAR)
    written = graph.folder / "robot.yaml"
    status, out, err = graph.finish("doctor", "--move", "--json", "--write", written)
    assert status == 0, err

    report = json.loads(out)
    odometry, (lidar,) = report["odometry"], report["lidars"]
    assert odometry["rate"] == pytest.approx(20, abs=4)
    assert odometry["offset"] == pytest.approx(-robot.clock_offset, abs=0.5)
    assert lidar["rate"] == pytest.approx(1 / 0.135, abs=0.7) and lidar["offset"] == 0
    assert lidar["yaw"] == pytest.approx(math.pi / 2, abs=0.05)
    assert [sum(sector) / 2 for sector in lidar["blind"]] == pytest.approx([-132, -40, 40, 132], abs=2)
    assert "{radius: 0.168}" in written.read_text() and "base: create3" in written.read_text()

    robot.model = written
    launch(graph, robot)
    arrives(graph, robot, "printer")


def test_the_doctor_finds_a_lidar_that_is_not_mounted_as_described(graph):
    robot = Burger(graph, start=(1.0, 1.0, 0.4))
    robot.lidars[0].mount = (-0.032, 0.0, 0.5)
    status, out, _ = graph.finish("doctor", "turtlebot3_burger", "--move", "--json")
    report = json.loads(out)
    assert status == 1 and "is described as facing 0°" in report["faults"][0]
    assert report["lidars"][0]["yaw"] == pytest.approx(0.5, abs=0.05)
