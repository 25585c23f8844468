"""Nodes in separate processes take an edited site, all or none."""

import signal

from geometry_msgs.msg import PoseStamped
from milou_msgs.msg import NavigatorStatus
from std_msgs.msg import String
from std_srvs.srv import Trigger

from harness import LATCHED, NODES, distance, errand, until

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
    statuses = graph.watch(NavigatorStatus, "navigator/status")
    graph.start(["navigator"], speedup=2, site=graph.folder / "other" / "hall.yaml", robot="p3dx")
    until(lambda: statuses)

    answer = reload(graph, HALL.replace("[8, 1]", "[7, 5]"))
    assert not answer.success and "the navigator node has another hall.yaml" in answer.message
    assert all(len(seen) == 1 for seen in digests.values())


def test_with_no_deliberator_sighup_reloads_the_navigator(graph):
    nodes, digests = start(graph, ["sim", "navigator"])
    (graph.folder / "hall.yaml").write_text(HALL.replace("lab", "ward"))
    nodes["navigator"].send_signal(signal.SIGHUP)
    until(lambda: len(digests["navigator"]) == 2)
