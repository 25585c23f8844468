"""Measures the nodes as separate processes on the factory: jitter, braking, a backlog and memory."""

import itertools
import random
import statistics
import sys
import tempfile
import time
import uuid
from pathlib import Path

from milou_msgs.action import Mission
from nav_msgs.msg import Odometry
from std_msgs.msg import Float32

from harness import NODES, Graph, errand, seconds, until

PERIOD = 0.1
JITTER_TIME = 120  # s
MESSAGES = 100_000  # statuses, which come once a cycle; other messages come more often
BACKLOG = 1000
ROUND = ("B", "Lab", "A")


def resident(process):
    """Return the resident set, its peak, and the part that is mapped from files, in MB."""
    fields = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return [int(fields[name].split()[0]) * 1024 / 1e6 for name in ("VmRSS", "VmHWM", "RssFile")]


def drive(graph, enough):
    """Keep the robot on errands until enough() is true."""
    while not enough():
        mission = graph.send(errand(*ROUND))
        while not (enough() or mission.future.done()):
            time.sleep(0.2)


def jitter(graph):
    arrivals = {"satisfaction": [], "adequacy": []}
    for topic, times in arrivals.items():
        graph.node.create_subscription(Float32, topic, lambda _, t=times: t.append(time.monotonic()), 10)
    graph.start(speedup=1)
    drive(graph, lambda: len(arrivals["adequacy"]) > JITTER_TIME / PERIOD)

    for topic, times in arrivals.items():
        gaps = [b - a for a, b in itertools.pairwise(times)]
        errors = [1000 * abs(gap - PERIOD) for gap in gaps]
        print(
            f"{topic}: {1 / statistics.mean(gaps):.2f} Hz over {len(gaps)} gaps; jitter"
            f" p99 {statistics.quantiles(errors, n=100)[98]:.1f} ms, worst {max(errors):.1f} ms"
        )


def memory(graph):
    nodes, cycles, samples = graph.start(speedup=1000), itertools.count(), []

    def sample(_):
        if next(cycles) % (MESSAGES // 100) == 0:
            samples.append({name: resident(process) for name, process in nodes.items()})

    graph.node.create_subscription(Float32, "adequacy", sample, 100)
    drive(graph, lambda: len(samples) > 110)  # the first tenth is to warm up

    for name in NODES:
        first, last = (
            statistics.median(s[name][0] for s in part) for part in (samples[10:20], samples[-10:])
        )
        _, peak, mapped = samples[-1][name]
        print(
            f"{name}: {first:.1f} MB, then {last:.1f} MB after {MESSAGES} cycles;"
            f" peak {peak:.1f}, from files {mapped:.1f}"
        )


def braking(graph):
    odometry, nodes = graph.watch(Odometry, "odom"), graph.start(speedup=1)
    graph.send(errand(*ROUND * 10))

    for victim in NODES[1:]:
        delays = []
        for _ in range(5):
            until(lambda: odometry and odometry[-1].twist.twist.linear.x > 0.45)
            time.sleep(random.uniform(0, PERIOD))
            nodes[victim].kill()
            killed_at = time.time()
            until(lambda: odometry[-1].twist.twist.linear.x == 0)

            speeds = [(seconds(m.header.stamp), m.twist.twist.linear.x) for m in odometry]
            pairs = [(t, v >= before > 0) for (_, before), (t, v) in itertools.pairwise(speeds)]
            delays.append(max(t for t, unbraked in pairs if unbraked) + 0.02 - killed_at)
            nodes |= graph.start([victim], speedup=1, recall_time=20)
        print(f"{victim} killed: braking after {max(delays):.2f} s at worst, in {len(delays)} kills")


def backlog(graph):
    statuses = []
    graph.node.create_subscription(Float32, "adequacy", lambda _: statuses.append(time.monotonic()), 100)
    graph.start(speedup=1)

    file = graph.folder / "backlog.yaml"
    line = "- {{name: m{}, importance: {}, deadline: {}, task: {{goto: {}, service: 1s}}}}\n"
    lines = [line.format(i, i % 6, 600 + 15 * i, random.choice(ROUND)) for i in range(BACKLOG)]
    file.write_text("missions:\n" + "".join(lines))
    graph.finish("send", file, "--detach")

    def measure(client, send):
        time.sleep(2)
        statuses.clear()
        delays = []
        for _ in range(100):
            time.sleep(random.uniform(0.2, 0.4))
            goal = errand(random.choice(ROUND), importance=float(random.randrange(6)), id=uuid.uuid4().hex)
            sent_at = time.monotonic()
            send(goal)
            delays.append(1000 * (until(lambda key=goal.id: answered.get(key)) - sent_at))

        gap = max(b - a for a, b in itertools.pairwise(statuses))
        print(
            f"with {BACKLOG} pending, {client} is answered in {statistics.median(delays):.0f} ms,"
            f" at worst {max(delays):.0f} ms; the longest gap between cycles is {1000 * gap:.0f} ms"
        )

    def note(message):
        answered.setdefault(message.feedback.id, time.monotonic())

    # An ActionClient also unpacks the status of every pending goal, each time that one comes.
    answered, parts = {}, Mission.Impl
    graph.node.create_subscription(parts.FeedbackMessage, "mission/_action/feedback", note, 100)
    bare = graph.node.create_client(parts.SendGoalService, "mission/_action/send_goal")
    until(bare.service_is_ready)

    def send_bare(goal):
        request = parts.SendGoalService.Request(goal=goal)
        request.goal_id.uuid = list(uuid.UUID(goal.id).bytes)
        bare.call_async(request)

    measure("a bare client", send_bare)
    graph.send(errand("Lab"))
    measure("rclpy's ActionClient", graph.actions["mission"].send_goal_async)


if __name__ == "__main__":
    measures = [m for m in (jitter, braking, backlog, memory) if m.__name__ in sys.argv or len(sys.argv) == 1]
    for domain, measure in enumerate(measures, start=1):
        with tempfile.TemporaryDirectory() as folder:
            graph = Graph(domain, Path(folder), "--log-level", "error")
            try:
                measure(graph)
            finally:
                graph.close()
