"""All of a robot's nodes die together, and carry on from the state folder."""

import json
import time

import pytest
from geometry_msgs.msg import PoseStamped
from milou_msgs.msg import NavigatorStatus, SkillsStatus
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from harness import LATCHED, distance, errand, until
from test_floors import EXAMPLE

ROBOT = ["skills", "navigator", "deliberator"]
HALL = """
site:
  bounds: [0, 0, 9, 6]
  walls: [[0, 0, 9, 0], [9, 0, 9, 3.5], [9, 3.5, 5.5, 3.5], [5.5, 3.5, 5.5, 6], [5.5, 6, 1.5, 6],
    [1.5, 6, 0, 4], [0, 4, 0, 0]]
  places: {lab: {at: [8, 1]}}
robots: [{model: p3dx, start: [1, 1, 0]}]
"""


def kill(nodes):
    for node in nodes.values():
        node.kill()
        node.wait()


@pytest.mark.parametrize("carried_back", [False, True], ids=["left there", "put at its start"])
def test_after_a_power_cut_the_errand_goes_on_from_where_the_robot_is(graph, carried_back):
    (graph.folder / "hall.yaml").write_text(HALL)
    settings = {"site": graph.folder / "hall.yaml", "speedup": 1}
    truth, statuses = graph.watch(PoseStamped, "sim/pose"), graph.watch(NavigatorStatus, "navigator/status")
    world, nodes = graph.start(["sim"], **settings), graph.start(ROBOT, **settings)
    graph.send(errand("lab"))
    until(lambda: truth and truth[-1].pose.position.x > 4)

    kill(nodes)
    assert json.loads(next(graph.folder.rglob("pose.json")).read_text())["x"] > 3
    kill(world)  # or it would hand back the checkpoints
    x = 1 if carried_back else truth[-1].pose.position.x + 0.3
    graph.start(["sim"], start=f"[{x:.2f},1.0,0.0]", **settings)
    statuses.clear()
    graph.start(ROBOT, **settings)

    until(lambda: any(status.state == "arrived" for status in statuses), "the arrival")
    assert any("is checking where it is" in status.reason for status in statuses)
    assert distance(truth[-1].pose, 8, 1) <= 0.3


def test_the_emergency_stop_outlasts_every_node_until_it_is_released(graph):
    statuses = graph.watch(SkillsStatus, "skills/status", LATCHED)

    def restart(nodes):
        time.sleep(0.5)
        kill(nodes)
        statuses.clear()
        return graph.start(["skills"], speedup=1)

    nodes = graph.start(["skills"], speedup=1)
    graph.publish("emergency_stop", Bool(data=True))
    until(lambda: statuses and statuses[-1].emergency_stop)
    nodes = restart(nodes)
    until(lambda: statuses)
    assert all(status.emergency_stop for status in statuses)

    assert graph.call(Trigger, "release_emergency_stop").success
    restart(nodes)
    until(lambda: statuses)
    assert not any(status.emergency_stop for status in statuses)


def test_nodes_that_die_together_upstairs_carry_on_upstairs(graph):
    statuses = graph.watch(NavigatorStatus, "navigator/status")
    settings = {"site": EXAMPLE, "robot": "jackal", "speedup": 4}
    graph.start(["sim"], **settings)
    settings["state"] = graph.folder / "state"
    nodes = graph.start(ROBOT, **settings)
    graph.send(errand("ward", name="linen"))
    until(lambda: statuses and statuses[-1].floor == "upper" and not statuses[-1].lift, "the upper landing")

    kill(nodes)
    time.sleep(0.5)
    statuses.clear()
    graph.start(ROBOT, **settings)  # with no time to recall a checkpoint
    until(lambda: any(status.state == "arrived" for status in statuses), "the arrival")
    assert {status.floor for status in list(statuses)} == {"upper"}


def test_a_checkpoints_pose_is_checked_if_the_base_has_restarted_too(graph):
    (graph.folder / "hall.yaml").write_text(HALL)
    settings = {"site": graph.folder / "hall.yaml", "speedup": 1}
    truth, statuses = graph.watch(PoseStamped, "sim/pose"), graph.watch(NavigatorStatus, "navigator/status")
    nodes = graph.start(**settings)
    goal = graph.send(errand("lab"))
    until(lambda: truth and truth[-1].pose.position.x > 4)

    kill({name: nodes[name] for name in ("sim", "navigator")})
    graph.start(["sim"], **settings)  # at the start, with its odometry at zero
    graph.start(["navigator"], recall_time=20, **settings)
    assert goal.result()[1].status == "achieved" and distance(truth[-1].pose, 8, 1) <= 0.3
    assert any("after a restart" in status.reason for status in list(statuses))
