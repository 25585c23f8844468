"""Missions that call the user's own actions and services, are changed, and outlast a kill."""

import json
import threading

import pytest
from milou_msgs.action import Mission
from milou_msgs.msg import Agenda, TaskNode, Timetable
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer
from sensor_msgs.msg import BatteryState
from std_srvs.srv import SetBool

from harness import errand, goto, until

SCENARIO = """
site:
  walls: [[0, 0, 8, 0], [8, 0, 8, 4], [8, 4, 0, 4], [0, 4, 0, 0], [6, 0, 6, 1.5]]
  places: {dock: {at: [1, 1]}, desk: {at: [4, 2]}}
robots: [{model: turtlebot4, start: [2, 2, 0]}]
skills:
  hatch: {service: hatch, type: std_srvs/srv/SetBool, with: {data: true}, takes: 1s, retries: 1}
  berth: {action: berth, type: nav2_msgs/action/NavigateToPose, with: {behavior_tree: slow}, takes: 1s}
"""
BATTERY = """
maintain: {battery: {driving: 10m, charging: 1m, dock: dock, do: berth}}
world: {battery: {charge: 24%}}
"""


@pytest.fixture
def site(graph):
    path = graph.folder / "site.yaml"
    path.write_text(SCENARIO)
    return path


def serve_hatch(graph, answer):
    requests = []

    def respond(request, response):
        requests.append(request.data)
        response.success, response.message = answer(len(requests)), "it is jammed"
        return response

    graph.node.create_service(SetBool, "hatch", respond)
    return requests


def delivery(**fields):
    task = [TaskNode(kind="sequence"), goto("desk"), TaskNode(kind="do", skill="hatch")]
    return Mission.Goal(task=task, **fields)


def test_a_do_step_calls_a_service_and_tries_again(graph, site):
    requests = serve_hatch(graph, lambda call: call > 1)
    graph.start(site=site, speedup=2)

    mission = graph.send(delivery())
    assert 5 < until(lambda: mission.feedback)[0].expected_finish < 30
    until(lambda: "call" in [a.kind for a in graph.latest(Timetable, "deliberator/timetable").activities])
    assert mission.result()[1].status == "achieved" and requests == [True, True]


def test_the_robot_docks_by_its_own_action_before_the_reserve_is_at_risk(graph, site):
    site.write_text(SCENARIO + BATTERY)
    goals, levels = [], graph.watch(BatteryState, "battery_state")

    def berth(handle):
        goals.append(handle.request.behavior_tree)
        handle.succeed()
        return NavigateToPose.Result()

    server = ActionServer(graph.node, NavigateToPose, "berth", berth)
    graph.start(site=site, speedup=3)
    assert graph.send(errand((7, 3))).result()[1].status == "achieved"
    assert goals == ["slow"] and min(level.percentage for level in levels) > 0.2
    server.destroy()


def test_a_skill_that_cannot_be_bound_stops_the_skills_node(graph, site):
    site.write_text(SCENARIO.replace("data: true", "open: true"))
    status, _, err = graph.finish("run", "skills", "--ros-args", "-p", f"site:={site}")
    assert status == 2 and "hatch" in err and "open" in err


def test_the_journal_outlasts_every_node_and_a_call_is_not_repeated(graph, site):
    called, killed = threading.Event(), threading.Event()
    requests = serve_hatch(graph, lambda _: called.set() or killed.wait(60))
    nodes = graph.start(site=site, speedup=1)

    graph.send(errand("dock", id="later", name="later"))
    graph.send(delivery(id="dose", name="dose", importance=9.0))
    assert called.wait(60)
    for node in nodes.values():
        node.kill()
        node.wait()
    killed.set()

    graph.start(site=site, speedup=1)
    again = graph.folder / "again.yaml"
    again.write_text("""missions:
      - {id: dose, name: dose, importance: 9, task: {sequence: [goto: desk, do: hatch]}}
      - {id: later, name: later, task: {sequence: [goto: dock]}}""")
    dose, later = json.loads(graph.finish("send", again, "--json")[1])["missions"]
    assert "was under way when the deliberator stopped" in dose["reason"] and later["status"] == "achieved"
    assert requests == [True]

    status, _, err = graph.finish("run", "deliberator", "--ros-args", "-p", f"site:={site}")
    assert status == 2 and "journal.db" in err


def test_the_command_line_detaches_amends_and_cancels(graph):
    agendas = graph.watch(Agenda, "deliberator/agenda")
    graph.start(speedup=1)

    status, out, _ = graph.finish("send", "--goto", "B", "--id", "b-1", "--detach", "--json")
    [mission] = json.loads(out)["missions"]
    assert (status, mission["id"], mission["status"]) == (0, "b-1", "scheduled") and mission["expected"] > 20
    status, out, _ = graph.finish("send", "--goto", "Lab", "--deadline", "5s", "--detach")
    assert status == 1 and "does not fit: it needs" in out

    assert graph.finish("amend", "b-1", "--importance", "7", "--deadline", "10m")[0] == 0
    until(lambda: agendas[-1].desires[0].importance == 7 and 500 < agendas[-1].desires[0].time_left < 600)
    assert graph.finish("cancel", "to B")[:2] == (0, "mission to B is cancelled\n")
    status, _, err = graph.finish("cancel", "b-1")
    assert status == 2 and "has ended already" in err
