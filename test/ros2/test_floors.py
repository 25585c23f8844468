"""The example of two floors, with the sim node as its lift and door."""

import json
import subprocess
from pathlib import Path

from milou_msgs.msg import NavigatorStatus

from harness import until

EXAMPLE = Path(__file__).parents[2] / "examples" / "floors" / "linen.yaml"


def test_a_navigator_that_dies_in_the_cabin_comes_out_upstairs_and_arrives(graph):
    statuses = graph.watch(NavigatorStatus, "navigator/status")
    settings = {"site": EXAMPLE, "robot": "jackal", "speedup": 4}
    navigator = graph.start(**settings)["navigator"]
    sender = graph.milou("send", "--goto", "ward", "--json", "--wait", "60", stdout=subprocess.PIPE)
    until(lambda: statuses and statuses[-1].lift and statuses[-1].pose.position.x > 10.7, "the cabin")

    navigator.kill()
    graph.start(["navigator"], recall_time=20, **settings)
    assert json.loads(sender.communicate(timeout=120)[0])["missions"][0]["status"] == "achieved"
    assert (statuses[-1].floor, statuses[-1].lift) == ("upper", "")
