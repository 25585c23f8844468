"""Jobs, prompts, loads and pauses, from the command line and by topic."""

import json

from milou_msgs.msg import Agenda, Answer, Loads, Prompt

from harness import LATCHED, until

CLINIC = """
site:
  walls: [[0, 0, 8, 0], [8, 0, 8, 4], [8, 4, 0, 4], [0, 4, 0, 0]]
  places: {ward: {at: [2, 2]}, lab: {at: [5, 2]}}
starts: 2027-03-26 08:00
robots: [{model: jackal, start: [1, 2, 0], capacity: 2}]
"""

ORDER = ("send", "--job", "deliver", "--with", "from=ward", "--with", "to=lab", "--id", "swabs")


def start(graph):
    site = graph.folder / "clinic.yaml"
    site.write_text(CLINIC)
    graph.start(speedup=3, site=site)


def succeeds(graph, *args):
    status, out, err = graph.finish(*args)
    assert status == 0, err
    return out


def test_a_delivery_is_answered_by_command_and_by_topic(graph):
    prompts = graph.watch(Prompt, "prompt", LATCHED)
    start(graph)
    succeeds(graph, *ORDER, "--due", "08:30", "--detach")

    until(lambda: prompts and prompts[-1].place == "ward")
    status, _, err = graph.finish("answer", "Laoded")
    assert status == 2 and "Loaded" in err
    succeeds(graph, "answer", "loaded", "--by", "pharmacy")

    until(lambda: prompts[-1].place == "lab")
    [load] = json.loads(succeeds(graph, "loads", "--json"))["loads"]
    assert (load["from"], load["to"]) == ("ward", "lab")
    graph.publish("answer", Answer(by="laboratory"))

    [result] = json.loads(succeeds(graph, *ORDER, "--due", "08:30", "--json"))["missions"]
    assert [(a["choice"], a["by"]) for a in result["answers"]] == [
        ("Loaded", "pharmacy"),
        ("Received", "laboratory"),
    ]
    assert result["answers"][0]["at"].startswith("2027-03-26T08:0")


def test_a_paused_robot_keeps_its_load_until_that_is_cleared(graph):
    prompts = graph.watch(Prompt, "prompt", LATCHED)
    start(graph)
    succeeds(graph, *ORDER, "--detach")
    until(lambda: prompts and prompts[-1].id)
    succeeds(graph, "pause", "--by", "porter")
    succeeds(graph, "answer")
    until(lambda: graph.latest(Agenda, "deliberator/agenda").paused_by == "porter")

    succeeds(graph, "cancel", "swabs", "--force")
    until(lambda: any(load.stranded for load in graph.latest(Loads, "loads").loads))
    succeeds(graph, "clear", "swabs", "--went", "the fridge")
    [cleared] = until(lambda: graph.latest(Loads, "loads").cleared)
    assert cleared.went == "the fridge"

    succeeds(graph, "resume")
    assert "achieved" in succeeds(graph, "send", "--goto", "lab")
