"""Three robots on three hosts, with no server."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from harness import until
from network import Network

ROBOTS = ["barney", "fred", "wilma"]
SCENARIO = {
    "site": {
        "bounds": [0, 0, 30, 12],
        "walls": [[0, 0, 30, 0], [0, 12, 30, 12], [0, 0, 0, 12], [30, 0, 30, 12]],
    },
    "robots": [
        {"name": name, "model": "jackal", "start": [5 + 10 * i, 2, 1.57]} for i, name in enumerate(ROBOTS)
    ],
}
# The goals are wide, so that a dead robot cannot block one.
MISSIONS = [
    {"name": f"m{i}", "id": f"m{i}", "task": {"goto": {"at": [2.5 + 5 * i, 7], "radius": 2}, "service": "6s"}}
    for i in range(6)
]


@pytest.fixture
def network():
    network = Network(ROBOTS, loss=0.3)
    yield network
    network.close()


def follow(host):
    """Return the latest that a host's robot has said of its team."""
    latest = {"robots": []}
    script = Path(__file__).with_name("overhear.py")
    lines = host.start(sys.executable, script, host.name, stdout=subprocess.PIPE).stdout
    threading.Thread(target=lambda: [latest.update(json.loads(line)) for line in lines], daemon=True).start()
    return latest


def test_no_mission_is_lost_to_a_bad_network_a_partition_and_a_death(network, tmp_path):
    scenario, missions = tmp_path / "team.yaml", tmp_path / "missions.yaml"
    scenario.write_text(json.dumps(SCENARIO))
    missions.write_text(json.dumps({"missions": MISSIONS}))

    def milou(robot, *args, **options):
        return network.hosts[robot].start("milou", *args, "-r", f"__ns:=/{robot}", **options)

    def send(robot, *flags):
        sender = milou(robot, "send", missions, "--wait", 60, *flags, "--ros-args", stdout=subprocess.PIPE)
        return sender.communicate(timeout=90)[0]

    def start(robot, **options):
        parameters = ["-p", f"site:={scenario}", "-p", f"state:={tmp_path / robot}"]
        return milou(robot, "run", "all", "--ros-args", *parameters, **options)

    nodes = {robot: start(robot) for robot in ROBOTS}
    teams = {robot: follow(network.hosts[robot]) for robot in ROBOTS}
    until(lambda: all(team["robots"] == ROBOTS for team in teams.values()), "the robots to meet")

    # Barney takes the missions in, and dies once it has acknowledged them.
    answers = json.loads(send("barney", "--detach", "--json"))["missions"]
    assert [m["status"] for m in answers] == ["scheduled"] * len(MISSIONS)
    nodes["barney"].kill()

    network.apart = {"wilma"}
    until(lambda: teams["fred"]["robots"] == ["fred"] and teams["wilma"]["robots"] == ["wilma"], "silence")
    network.apart = set()
    until(lambda: teams["fred"]["robots"] == ["fred", "wilma"], "the partition to heal")
    until(lambda: teams["fred"]["pending"] == teams["wilma"]["pending"] == 0, "the work to end")

    # Sent again, a mission that had been lost would be done only now.
    for robot in ["fred", "wilma"]:
        story = send(robot)
        for mission in MISSIONS:
            assert f"{mission['name']}: it had ended already" in story
            assert f"{mission['name']}: achieved" in story

    assert 0.25 < network.lost / (network.lost + network.passed) < 0.35

    # Barney comes back with work in its journal, and learns that it is done, though not at
    # once. From here on no packets are lost, since chance could then keep DDS from finding
    # the others for any time.
    network.loss, network.apart = 0, {"barney"}
    threading.Timer(6, network.apart.clear).start()
    teams["barney"]["robots"] = []
    returned = start("barney", stderr=subprocess.PIPE)
    until(lambda: teams["barney"] == {"robots": ROBOTS, "pending": 0}, "Barney to catch up")
    returned.terminate()
    log = returned.communicate()[1]
    assert "keeping a journal" in log and "achieved" not in log
