"""Milou with the real Nav2, in real time: make test-nav2."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pytest
import yaml
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import PoseStamped, Twist
from milou_msgs.msg import Intention, WorldEvent

import office
from harness import LATCHED, distance, errand, goto, until
from nav2_stack import nav2

EXAMPLES = Path(__file__).parents[2] / "examples"


def draw(site, folder):
    """Write a site's walls as a ROS map, and return its file."""
    pitch, margin = 0.05, 10
    width, height = (round(metres / pitch) + 2 * margin for metres in site["bounds"][2:])
    cells = bytearray([254]) * (width * height)
    for x1, y1, x2, y2 in site["walls"]:
        for i in range(1001):
            x, y = x1 + (x2 - x1) * i / 1000, y1 + (y2 - y1) * i / 1000
            cells[(height - 1 - margin - round(y / pitch)) * width + margin + round(x / pitch)] = 0
    (folder / "map.pgm").write_bytes(b"P5 %d %d 255 " % (width, height) + cells)
    corner = -(margin + 0.5) * pitch
    description = {"image": "map.pgm", "resolution": pitch, "origin": [corner, corner, 0], "negate": 0}
    (folder / "map.yaml").write_text(
        json.dumps({**description, "occupied_thresh": 0.65, "free_thresh": 0.196})
    )
    return folder / "map.yaml"


class Factory:
    """The factory, with a TurtleBot 4 that Nav2 drives."""

    def __init__(self, graph, events, zones=None):
        self.graph, self.scenario = graph, yaml.safe_load((EXAMPLES / "factory.yaml").read_text())
        self.scenario["robots"][0]["model"], self.scenario["world"]["events"] = "turtlebot4", events
        self.scenario["site"]["zones"].update(zones or {})
        self.file = graph.folder / "factory.yaml"
        self.file.write_text(json.dumps(self.scenario))
        self.truth, self.events = graph.watch(PoseStamped, "sim/pose"), graph.watch(WorldEvent, "sim/event")
        self.intentions = graph.watch(Intention, "intention", LATCHED)
        graph.run("sim", site=self.file, frames=True, missions=False, recall_time=0)

    def nav2(self, **options):
        map_file = draw(self.scenario["site"], self.graph.folder)
        return nav2(self.graph, map_file, self.scenario["robots"][0]["start"], **options)

    def goals(self):
        return [i.goal.name for i in {i.id: i for i in self.intentions if not i.stay}.values()]

    def at(self, place):
        return distance(self.truth[-1].pose, *self.scenario["site"]["places"][place]["at"])

    def result(self, mission):
        while not mission.future.done():  # the mission has a deadline
            time.sleep(0.1)
        assert not any(event.collision for event in self.events)
        return mission.result()[1]


@pytest.fixture
def launch(graph):
    """Start Milou over Nav2 from its launch file."""
    launchers = []

    def start(site):
        command = ["ros2", "launch", "milou", "nav2.launch.xml", f"site:={site}", "robot:=turtlebot4"]
        launchers.append(subprocess.Popen(command, env=graph.env, start_new_session=True))

    yield start
    for launcher in launchers:
        os.killpg(launcher.pid, signal.SIGKILL)


def test_the_factory_story(graph, launch):
    factory = Factory(graph, [{"at": 0, "close": "a-main"}, {"at": 170, "open": "a-main"}])
    with factory.nav2():
        launch(factory.file)
        mission = errand(deadline=Duration(sec=600))
        mission.task += [type(mission.task[0])(kind="all"), goto("A", 1), goto("B", 1), goto("Lab")]
        result = factory.result(graph.send(mission))
    print(factory.goals(), factory.at("Lab"))
    assert result.status == "achieved", result.reason
    assert factory.goals() == ["A", "B", "A", "Lab"] and factory.at("Lab") < 0.3
    assert any(distance(p.pose, 11, 5.6) < 0.4 for p in factory.truth), "it does not leave by the main door"


def test_missions_with_deadlines_round_a_keep_out_zone(graph, launch):
    stairs = {"polygon": [[3, 4], [6.5, 4], [6.5, 5], [3, 5]], "traversability": 0}
    factory = Factory(graph, [], {"stairs": stairs})
    with factory.nav2():
        launch(factory.file)
        orders = [("Lab", 1, 500), ("B", 3, 130), ("A", 2, 260), ("Lab", 0, 5)]
        missions = [
            graph.send(errand(place, importance=float(importance), deadline=Duration(sec=deadline)))
            for place, importance, deadline in orders
        ]
        results = [factory.result(mission) for mission in missions]
    print(factory.goals(), [result.reason for result in results])
    assert [result.status == "achieved" for result in results] == [True, True, True, False]
    assert not any(2.85 < p.pose.position.x < 6.65 and 3.85 < p.pose.position.y < 5.15 for p in factory.truth)


def test_a_stream_of_missions_while_a_door_shuts_and_opens(graph, launch):
    count, gap, random = int(os.environ.get("MISSIONS", 4)), 45, Random(1)
    events = [
        {"at": at, "open" if i % 2 else "close": "a-main"} for i, at in enumerate(range(60, count * gap, 90))
    ]
    factory, missions = Factory(graph, [*events, {"at": count * gap, "open": "a-main"}]), []
    errors = []
    with factory.nav2():
        launch(factory.file)
        for _ in range(count):
            place, deadline = random.choice(["A", "B", "Lab"]), Duration(sec=random.randint(240, 420))
            missions.append(
                graph.send(errand(place, importance=float(random.randint(0, 3)), deadline=deadline))
            )
            missions[-1].future.add_done_callback(lambda _, place=place: errors.append(factory.at(place)))
            time.sleep(random.uniform(0.5, 1.5) * gap)
        results = [factory.result(mission) for mission in missions]
    print([result.status for result in results], f"at most {max(errors):.2f} m out")
    assert all(result.status == "achieved" for result in results) and max(errors) < 0.3


def test_nav2_stops_when_the_node_is_killed(graph):
    factory, commands = Factory(graph, []), graph.watch(Twist, "cmd_vel")
    with factory.nav2():
        milou = graph.milou("run", "nav2", "deliberator", "--ros-args", "-p", f"site:={factory.file}")
        graph.send(errand("B"))
        until(lambda: commands and commands[-1].linear.x > 0.2, "the robot to drive")
        milou.kill()
        began = time.monotonic()
        until(lambda: commands[-1].linear.x == 0, "a command to stop")
        print(f"stopped after {time.monotonic() - began:.2f} s")
        at = factory.truth[-1].pose.position
        time.sleep(3)
        assert distance(factory.truth[-1].pose, at.x, at.y) < 0.15


def test_milou_drives_by_amcl(graph):
    factory = Factory(graph, [])
    with factory.nav2(launch="localization_launch.py"), (graph.folder / "milou.log").open("w") as log:
        graph.milou(
            "run",
            "skills",
            "navigator",
            "deliberator",
            "--ros-args",
            "-p",
            f"site:={factory.file}",
            stderr=log,
        )
        for place in "A", "B", "Lab":
            result = factory.result(graph.send(errand(place, deadline=Duration(sec=120))))
            print(place, factory.at(place))
            assert result.status == "achieved" and factory.at(place) < 0.3, result.reason
    assert "stale" not in (graph.folder / "milou.log").read_text()


COMMANDER = """
import rclpy
from nav2_simple_commander.robot_navigator import BasicNavigator, TaskResult
from harness import pose_at

def succeeds(_):
    while not navigator.isTaskComplete():
        pass
    assert navigator.getResult() == TaskResult.SUCCEEDED

rclpy.init()
navigator = BasicNavigator()
navigator.setInitialPose(pose_at(1, 1))
navigator.waitUntilNav2Active()
assert navigator.getPath(pose_at(1, 1), pose_at(6, 4)).poses
assert navigator.getPathThroughPoses(pose_at(1, 1), [pose_at(6, 4), pose_at(1, 3)]).poses
succeeds(navigator.goToPose(pose_at(2, 1)))
succeeds(navigator.backup())
succeeds(navigator.goThroughPoses([pose_at(1, 3), pose_at(2, 3)]))
succeeds(navigator.followWaypoints([pose_at(3.5, 3), pose_at(3.5, 2)]))
succeeds(navigator.spin())
navigator.clearAllCostmaps()
"""


def test_the_simple_commander_drives_milou(graph):
    (graph.folder / "site.yaml").write_text(office.site())
    graph.start(site=graph.folder / "site.yaml", robot="turtlebot3_burger", start=[1.0, 1.0, 0.0])
    subprocess.run(
        [sys.executable, "-c", COMMANDER], env=graph.env, cwd=Path(__file__).parent, check=True, timeout=90
    )
