"""Nodes in separate processes take an edited site, all or none."""

import math
import signal
import time

from geometry_msgs.msg import PoseStamped
from milou_msgs.msg import Access
from rmf_door_msgs.msg import DoorRequest
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from harness import LATCHED, NODES, distance, errand, until
from test_building import LOSSY
from test_over_nav2 import StandIn

HALL = """
bounds: [0, 0, 9, 6]
walls: [[0, 0, 9, 0], [9, 0, 9, 6], [9, 6, 1, 6], [1, 6, 0, 4], [0, 4, 0, 0]]
places: {lab: {at: [8, 1]}}
"""


def start(graph, nodes=NODES, **settings):
    """Start nodes on the hall. Return them, and the digests of the site that each has had."""
    (graph.folder / "hall.yaml").write_text(HALL)
    settings = {"site": graph.folder / "hall.yaml", "robot": "p3dx", "start": "[1.0,1.0,0.0]", **settings}
    digests = {node: graph.watch(String, f"{node}/site", LATCHED) for node in nodes}
    processes = graph.start(nodes, speedup=2, **settings)
    until(lambda: all(digests.values()), "every node")
    return processes, digests


def reload(graph, text):
    (graph.folder / "hall.yaml").write_text(text)
    return graph.call(Trigger, "reload_site")


def test_every_node_takes_a_moved_place_and_the_client_gets_its_result(graph):
    truth = graph.watch(PoseStamped, "sim/pose")
    nodes, digests = start(graph)
    goal = graph.send(errand("lab"))
    until(lambda: truth and truth[-1].pose.position.x > 2)

    for text, reason in [
        (HALL.replace("lab", "ward"), 'unknown place "lab"'),
        (HALL + "zones: 3", "hall.yaml:5"),
        (HALL + "skills: {scan: {}}", "the skills node: skill scan: nothing carries it out"),
    ]:
        answer = reload(graph, text)
        assert not answer.success and reason in answer.message
    assert "up to date" in reload(graph, HALL).message
    assert all(len(seen) == 1 for seen in digests.values())

    assert reload(graph, HALL.replace("[8, 1]", "[7, 5]")).success
    until(lambda: all(len(seen) == 2 for seen in digests.values()), "every node to take the site")
    assert goal.result()[1].status == "achieved"
    assert distance(truth[-1].pose, 7, 5) <= 0.3

    (graph.folder / "hall.yaml").write_text(HALL.replace("lab: {at: [8, 1]}", "ward: {at: [6, 4]}"))
    nodes["skills"].send_signal(signal.SIGHUP)
    until(lambda: all(len(seen) == 3 for seen in digests.values()), "the reload by SIGHUP")
    assert graph.send(errand("ward")).result()[1].status == "achieved"
    assert all(node.poll() is None for node in nodes.values())


def test_a_node_with_another_copy_of_the_file_has_the_reload_refused(graph):
    _, digests = start(graph, ["sim", "skills", "deliberator"])
    (graph.folder / "other").mkdir()
    (graph.folder / "other" / "hall.yaml").write_text(HALL)
    started = graph.watch(String, "navigator/site", LATCHED)
    graph.start(["navigator"], speedup=2, site=graph.folder / "other" / "hall.yaml", robot="p3dx")
    until(lambda: started)

    # Until the deliberator has discovered the navigator, it finds nothing to reload.
    (graph.folder / "other" / "hall.yaml").write_text(HALL.replace("[8, 1]", "[6, 1]"))
    until(lambda: not reload(graph, HALL).success, "the deliberator to find the navigator")

    answer = reload(graph, HALL.replace("[8, 1]", "[7, 5]"))
    assert not answer.success and "the navigator node has another hall.yaml" in answer.message
    assert all(len(seen) == 1 for seen in digests.values())


def test_with_no_deliberator_sighup_reloads_the_navigator(graph):
    nodes, digests = start(graph, ["sim", "navigator"])
    (graph.folder / "hall.yaml").write_text(HALL.replace("lab", "ward"))
    nodes["navigator"].send_signal(signal.SIGHUP)
    until(lambda: len(digests["navigator"]) == 2)


def test_the_building_node_changes_its_doors_once_none_is_held(graph):
    gate = "doors: {%s: {from: [4, 2], to: [4, 3], automatic: true}}"
    site = graph.folder / "hall.yaml"
    site.write_text(HALL + gate % "old")
    asked = graph.watch(DoorRequest, "adapter_door_requests")
    digests = graph.watch(String, "/building/site", LATCHED)
    wishes = [Access(robot="fred", name=name) for name in ("old", "new")]
    ask = graph.node.create_publisher(Access, "/building/access", LOSSY)
    graph.node.create_timer(0.2, lambda: [ask.publish(wish) for wish in wishes])
    graph.run("building", site=site)
    graph.run("deliberator", site=site, recall_time=1)
    until(lambda: asked and digests)

    assert reload(graph, HALL + gate % "new").success
    until(lambda: len(digests) == 2)
    time.sleep(1)
    assert {request.door_name for request in list(asked)} == {"old"}
    wishes[0].release = True
    until(lambda: asked[-1].door_name == "new", "a request for the new door")


def test_over_nav2_a_place_is_moved_and_the_stop_outlasts_both_nodes(graph):
    nav2, site = StandIn(graph), graph.folder / "hall.yaml"
    site.write_text(HALL)
    settings = {"site": site, "robot": "turtlebot4", "recall_time": 0}
    nodes = [graph.run("nav2", **settings), graph.run("deliberator", nav2_interfaces=False, **settings)]
    goal = graph.send(errand("lab"))
    until(lambda: nav2.x > 1.5)

    assert reload(graph, HALL.replace("[8, 1]", "[3, 2]")).success
    assert goal.result()[1].status == "achieved" and math.hypot(nav2.x - 3, nav2.y - 2) < 0.3

    graph.publish("emergency_stop", Bool(data=True))
    until(lambda: any(graph.folder.rglob("emergency-stop")), "the stop to be stored")
    for node in nodes:
        node.kill()
        node.wait()
    time.sleep(0.5)
    graph.run("nav2", **settings)
    graph.diagnosis("/nav2", "the emergency stop is latched")
