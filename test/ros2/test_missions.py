"""Missions, and the other ways to make the robot go, on the simulated factory."""

import json
import math
import subprocess

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from milou_msgs.action import Mission
from milou_msgs.msg import (
    Agenda,
    Beliefs,
    BPlan,
    Decision,
    Intention,
    Leg,
    Move,
    NavigatorStatus,
    Place,
    TaskNode,
    WorldEvent,
)
from milou_msgs.srv import Estimate
from nav2_msgs.action import NavigateToPose
from nav_msgs.msg import Odometry, Path
from rcl_interfaces.msg import Log
from std_msgs.msg import Float32
from visualization_msgs.msg import MarkerArray

from harness import LATCHED, distance, errand, goto, outcome, pose_at, until

HALL = (6, 3)


def test_the_factory_story(graph):
    decisions = graph.watch(Decision, "deliberator/decision", LATCHED)
    adequacy, satisfaction = graph.watch(Float32, "adequacy"), graph.watch(Float32, "satisfaction")
    events, truth = graph.watch(WorldEvent, "sim/event"), graph.watch(PoseStamped, "sim/pose")
    crossing = graph.watch(Float32, "navigator/behaviours/cross_door")
    graph.start()

    task = [TaskNode(kind="sequence"), TaskNode(kind="all"), goto("A", 1), goto("B", 1), goto("Lab")]
    mission = graph.send(Mission.Goal(name="samples", task=task))
    status, result = mission.result()

    assert (status, result.status) == (GoalStatus.STATUS_SUCCEEDED, "achieved")
    changes = [d for d in decisions if d.outcome != "keep"]
    story = [(d.outcome, d.step) for d in changes]
    assert story == [("adopt", "goto A"), ("switch", "goto B"), ("adopt", "goto A"), ("adopt", "goto Lab")]
    assert "door a-main looks closed" in changes[1].reason
    assert list(
        until(lambda: len(mission.feedback[-1].progress.done) == 3 and mission.feedback[-1].progress.done)
    ) == [3, 2, 4]

    assert min(m.data for m in adequacy) == 0 and any(
        math.isclose(m.data, 0.2, abs_tol=0.01) for m in adequacy
    )
    assert max(m.data for m in satisfaction) == 1 and max(m.data for m in crossing) == 1
    assert not any(event.collision for event in events)
    for place in (13.5, 6), (10, 11):
        assert min(distance(pose.pose, *place) for pose in truth) <= 0.3
    until(lambda: list(graph.latest(Beliefs, "deliberator/beliefs").at) == ["Lab"])


def test_a_late_subscriber_gets_the_current_state(graph):
    graph.start(speedup=2)
    mission = graph.send(errand("B", "Lab", name="round"))
    until(lambda: mission.feedback and math.isfinite(mission.feedback[-1].distance_to_go))

    agenda = graph.latest(Agenda, "deliberator/agenda")
    assert (agenda.mission, agenda.step, list(agenda.then)) == ("round", "goto B", ["goto Lab"])
    assert graph.latest(Decision, "deliberator/decision").reason
    assert "go to place" in [rule.behaviour for rule in graph.latest(BPlan, "navigator/bplan").rules]
    assert distance(graph.latest(Path, "plan").poses[-1].pose, 10, 11) < 0.3
    assert graph.latest(NavigatorStatus, "navigator/status").state == "driving"
    assert {"A", "a-main"} <= {marker.text for marker in graph.latest(MarkerArray, "markers").markers}
    assert "driving" in graph.latest(MarkerArray, "navigator/markers").markers[0].text
    assert graph.latest(MarkerArray, "sim/markers").markers[1].points

    logs = graph.watch(Log, "/rosout", LATCHED)
    until(lambda: any(log.name == "deliberator" and "goto B" in log.msg for log in logs), "a log")
    for node in "/sim", "/skills", "/navigator", "/deliberator":
        assert graph.diagnosis(node, "OK") == 0


def test_a_cancelled_mission_stops_the_robot(graph):
    odometry = graph.watch(Odometry, "odom")
    graph.start(speedup=2)
    mission = graph.send(errand("B"))
    until(lambda: odometry and odometry[-1].twist.twist.linear.x > 0.3)

    assert len(outcome(mission.handle.cancel_goal_async()).goals_canceling) == 1
    status, result = mission.result()
    assert (status, result.status) == (GoalStatus.STATUS_CANCELED, "cancelled")
    assert "during goto B" in result.reason
    until(lambda: odometry[-1].twist.twist.linear.x == 0)
    assert graph.latest(NavigatorStatus, "navigator/status").state == "idle"


def test_a_malformed_goal_is_rejected_with_a_reason(graph):
    graph.start(["deliberator"], speedup=1)
    for goal, reason in [
        (errand("Labb"), 'unknown place "Labb"; did you mean "Lab"'),
        (errand((math.nan, 0)), "finite position"),
        (errand("A", importance=math.nan), "importance"),
        (Mission.Goal(), "1 to 2000 nodes"),
    ]:
        status, result = graph.send(goal).result()
        assert (status, result.status) == (GoalStatus.STATUS_ABORTED, "rejected")
        assert reason in result.reason

    logs = graph.watch(Log, "/rosout")
    for pose, reason in [(pose_at(1, 1, "moon"), "unknown frame"), (pose_at(math.nan, 1), "finite position")]:
        status, result = graph.send(
            NavigateToPose.Goal(pose=pose), "navigate_to_pose", NavigateToPose
        ).result()
        assert status == GoalStatus.STATUS_ABORTED
        assert reason in getattr(result, "error_msg", reason)  # Humble's result is empty

        logs.clear()
        graph.publish("goal_pose", pose)
        until(lambda reason=reason: any(reason in log.msg for log in logs), reason)


def test_the_goals_of_nav2_and_rviz_become_missions(graph):
    truth = graph.watch(PoseStamped, "sim/pose")
    graph.start()

    def navigate(pose):
        return graph.send(NavigateToPose.Goal(pose=pose), "navigate_to_pose", NavigateToPose)

    first = navigate(pose_at(10, 11))
    until(lambda: first.feedback and 1 < first.feedback[-1].distance_remaining < 50)
    assert graph.latest(Agenda, "deliberator/agenda").mission == "pose goal"
    facing_west = pose_at(*HALL)
    facing_west.pose.orientation.z, facing_west.pose.orientation.w = 1.0, 0.0
    second = navigate(facing_west)
    assert first.result()[0] == GoalStatus.STATUS_ABORTED
    assert second.result()[0] == GoalStatus.STATUS_SUCCEEDED
    until(lambda: distance(truth[-1].pose, *HALL) <= 0.3 and abs(truth[-1].pose.orientation.z) > 0.99)

    third = navigate(pose_at(10, 11))
    until(lambda: third.feedback)
    third.handle.cancel_goal_async()
    assert third.result()[0] == GoalStatus.STATUS_CANCELED

    home = pose_at(0, 0, "odom")
    home.header.stamp = graph.node.get_clock().now().to_msg()  # wall time, as RViz may stamp it
    graph.publish("goal_pose", home)
    until(lambda: distance(truth[-1].pose, 4, 1) <= 0.5)


def test_the_navigator_works_without_a_deliberator(graph):
    statuses = graph.watch(NavigatorStatus, "navigator/status")
    graph.start(["sim", "skills", "navigator"])

    legs = [Leg(from_robot=True, end=Place(name=name)) for name in ("B", "Attic")]
    near, nowhere = graph.call(Estimate, "estimate", legs=legs).estimates
    assert near.direct.possible and 11 < near.direct.distance < 20 and "Attic" in nowhere.ruled_out

    publisher = graph.publish("intention", Intention(goal=Place(name="Attic")), listeners=2)
    until(lambda: statuses[-1].state == "unreachable" and "unknown place" in statuses[-1].reason)
    publisher.publish(Intention(goal=Place(x=6.0, y=3.0)))
    until(lambda: statuses[-1].state == "arrived")
    assert distance(statuses[-1].pose, *HALL) <= 0.3


def test_send_submits_missions_and_follows_them(graph):
    status, _, err = graph.finish("send", "--goto", "A", "--wait", "0.5")
    assert status == 2 and "found no deliberator" in err

    graph.start()
    status, out, _ = graph.finish("send", "--goto", "6,3")
    assert status == 0 and "goto (6, 3)" in out and out.endswith("achieved\n")
    status, out, _ = graph.finish("send", "--goto", "Attic")
    assert status == 2 and 'unknown place "Attic"' in out

    file = graph.folder / "missions.yaml"
    file.write_text("""missions:
      - {name: back, task: {goto: {at: [4, 1]}}}
      - {name: rush, deadline: 2s, task: {goto: Lab}}""")
    status, out, _ = graph.finish("send", file, "--json")
    assert status == 1
    assert [(m["name"], m["status"]) for m in json.loads(out)["missions"]] == [
        ("back", "achieved"),
        ("rush", "expired"),
    ]

    sender = graph.milou("send", "--goto", "B", stdout=subprocess.PIPE)
    assert "accepted" in sender.stdout.readline()
    assert graph.interrupt(sender) == 1 and "cancelled" in sender.stdout.read()


def test_one_process_plays_the_scenario_by_itself(graph):
    logs = graph.watch(Log, "/rosout")
    everything = graph.run("all", speedup=1000)
    until(lambda: any(log.msg.startswith("achieved") for log in logs), "the mission")
    assert not any("collision" in log.msg for log in logs)
    assert graph.interrupt(everything) == 0


def test_a_goal_is_achieved_by_the_rules_of_the_site(graph, tmp_path):
    (tmp_path / "r.rules").write_text("rule seen <- not at(A) | goto A; believe seen")
    site = {"bounds": [0, 0, 6, 4], "places": {"A": {"at": [3, 2]}}, "rules": "r.rules"}
    scenario = tmp_path / "ruled.yaml"
    scenario.write_text(json.dumps({"site": site, "robots": [{"model": "jackal", "start": [1, 2, 0]}]}))
    moves = graph.watch(Move, "deliberator/move")
    graph.start(site=scenario)

    _, result = graph.send(Mission.Goal(goals=["seen"])).result()
    assert result.status == "achieved"
    last = until(lambda: [move for move in moves if move.kind == Move.MOVE_END])[0]
    assert sorted(last.progress.mind.beliefs) == ["at(A)", "seen"]

    _, result = graph.send(Mission.Goal(goals=["sene"])).result()
    assert result.status == "rejected" and 'did you mean "seen"' in result.reason
