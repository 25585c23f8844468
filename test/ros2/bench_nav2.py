"""Drives Milou and the real Nav2 through the same courses on the sim node, side by side and in real time."""

import argparse
import concurrent.futures
import contextlib
import dataclasses
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import yaml
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from milou_msgs.msg import WorldEvent
from nav2_msgs.action import NavigateToPose

import usage
from harness import Graph, distance, pose_at, until
from nav2_stack import CHANGES, await_active, facing, nav2

MAPS = ["tb3_sandbox", "nav2_depot", "aws_small_house"]
CONDITIONS = ["plain", "clutter", "changed", "people"]
ARRIVAL = 0.5  # m from the goal, by the true pose. Nav2 aims for 0.25 m by its own, and Milou for 0.3 m
GOAL_TIME = 90  # s
IDLE_TIME = 20  # s

domains = itertools.cycle(range(1, 100))


@dataclasses.dataclass
class Run:
    times: list = dataclasses.field(default_factory=list)  # s by goal; None if it did not arrive
    errors: list = dataclasses.field(default_factory=list)  # m, for each goal that it claimed
    contacts: int = 0
    cores: float = 0
    idle: float = 0
    pss: float = 0


@contextlib.contextmanager
def start_nav2(graph, course, scenario):
    with nav2(graph, course.parent / scenario["site"]["map"], scenario["robots"][0]["start"]) as launcher:
        yield usage.children(launcher.pid)  # the launcher itself is not counted


def start_milou(*groups):
    @contextlib.contextmanager
    def start(graph, course, _):
        with (graph.folder / "milou.log").open("w") as log:
            arguments = ["--ros-args", "-p", f"site:={course}"]
            pids = [graph.milou("run", *group.split(), *arguments, stderr=log).pid for group in groups]
        await_active(graph)
        yield pids + [watchdog for pid in pids for watchdog in usage.children(pid)]

    return start


@contextlib.contextmanager
def start_floor(graph, *_):
    prefixes = [Path(prefix) for prefix in os.environ["AMENT_PREFIX_PATH"].split(":")]
    flags = [f"-I{folder}" for prefix in prefixes for folder in prefix.glob("include/*/")]
    flags += [f"-L{prefix}/lib" for prefix in prefixes] + os.environ["CGO_LDFLAGS"].replace("'", "").split()
    flags += ["-lrcl", "-lrcutils"]
    for package in "geometry_msgs", "nav_msgs", "sensor_msgs", "tf2_msgs":
        flags += [f"-l{package}__rosidl_generator_c", f"-l{package}__rosidl_typesupport_c"]
    program = graph.folder / "floor"
    subprocess.run(["cc", "-O2", "-o", program, Path(__file__).with_name("floor.c"), *flags], check=True)
    graph.processes.append(subprocess.Popen([program], env=graph.env))
    time.sleep(3)
    yield [graph.processes[-1].pid]


STACKS = {
    "nav2": start_nav2,
    "milou": start_milou("skills navigator deliberator"),
    "milou, three processes": start_milou("skills", "navigator", "deliberator"),
    "bare C node": start_floor,
}


def send(graph, request):
    """Return a goal, and when it was sent. It is sent again if its acceptance is lost, as Nav2's has been."""
    with contextlib.suppress(AssertionError):
        began = time.monotonic()
        return graph.send(request, "navigate_to_pose", NavigateToPose), began
    began = time.monotonic()
    return graph.send(request, "navigate_to_pose", NavigateToPose), began


def drive(graph, scenario, truth, run):
    for step in scenario["missions"][0]["task"]["sequence"]:
        at, yaw = step["goto"]["at"], step["goto"]["yaw"]
        goal, began = send(graph, NavigateToPose.Goal(pose=facing(pose_at(*at), yaw)))
        while not goal.future.done() and time.monotonic() - began < GOAL_TIME:
            time.sleep(0.02)
        took = time.monotonic() - began
        goal.handle.cancel_goal_async()

        claimed = goal.result()[0] == GoalStatus.STATUS_SUCCEEDED
        if claimed:
            run.errors.append(distance(truth[-1].pose, *at))
        run.times.append(took if claimed and run.errors[-1] <= ARRIVAL else None)


def measure(stack, course, folder, idle=False):
    scenario, run = yaml.safe_load(course.read_text()), Run()
    graph = Graph(
        next(domains), Path(tempfile.mkdtemp(dir=folder, prefix=f"{course.stem}-{stack[:5].strip()}-"))
    )
    try:
        truth, events = graph.watch(PoseStamped, "sim/pose"), graph.watch(WorldEvent, "sim/event")
        graph.run("sim", "--log-level", "fatal", site=course, frames=True, missions=False, recall_time=0)
        until(lambda: truth, "the simulator")
        with STACKS[stack](graph, course, scenario) as pids:
            if stack != "bare C node":
                run.cores = usage.cores(pids, lambda: drive(graph, scenario, truth, run))
            run.pss, run.contacts = usage.pss(pids), sum(event.collision for event in events)
            if idle:
                run.idle = usage.cores(pids, lambda: time.sleep(IDLE_TIME))
    finally:
        graph.close()
    return run


def compare_cost(course, folder):
    print("\nstack                    cores driving  cores idle  PSS (MB)")
    with concurrent.futures.ThreadPoolExecutor(len(STACKS)) as pool:
        runs = pool.map(lambda stack: measure(stack, course, folder, idle=True), STACKS)
        for stack, run in zip(STACKS, runs, strict=True):
            print(f"{stack:24} {run.cores:13.3f}  {run.idle:10.3f}  {run.pss:8.0f}")


def summarise(name, pairs):
    """Print a row for each stack. Time is summed over the legs at both ends of which both stacks arrived."""
    both = [[None not in times for times in zip(a.times, b.times, strict=True)] for a, b in pairs]
    for i, stack in enumerate(("nav2", "milou")):
        runs = [pair[i] for pair in pairs]
        times = [t for run in runs for t in run.times]
        shared = sum(
            t
            for run, reached in zip(runs, both, strict=True)
            for goal, t in enumerate(run.times)
            if reached[goal] and (goal == 0 or reached[goal - 1])
        )
        errors = [error for run in runs for error in run.errors]
        print(
            f"{name:10} {stack:6} {sum(t is not None for t in times):4}/{len(times):<4}"
            f" {sum(error <= 0.3 for error in errors):12} {sum(error > ARRIVAL for error in errors):6}"
            f" {sum(run.contacts for run in runs):9} {shared:9.0f}"
            f" {statistics.mean(run.cores for run in runs):6.3f}"
            f" {statistics.mean(run.pss for run in runs):9.0f}"
        )


def compare_driving(courses, folder, jobs):
    def side_by_side(course):
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            pair = list(pool.map(lambda stack: measure(stack, course, folder), ("nav2", "milou")))
        with (folder / "runs.jsonl").open("a") as log:
            print(json.dumps([course.stem, *map(dataclasses.asdict, pair)]), file=log)
        return pair

    with concurrent.futures.ThreadPoolExecutor(jobs) as pool:
        pairs = dict(zip(courses, pool.map(side_by_side, courses), strict=True))
    print("\ncondition  stack   arrived  within 0.3 m  false  contacts  time (s)  cores  PSS (MB)")
    for condition in CONDITIONS:
        if some := [pair for course, pair in pairs.items() if f"-{condition}-" in course.stem]:
            summarise(condition, some)
    summarise("all", list(pairs.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", help="the folder of the maps")
    parser.add_argument("--count", type=int, default=3, help="courses for each map and condition")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1, help="courses at once; each needs most of a core")
    parser.add_argument("--only", choices=["cost", "driving"])
    parser.add_argument("--match", default="", help="drive only the courses whose names contain this")
    parser.add_argument("--keep", type=Path, help="keep the courses and the logs in this folder")
    given = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        folder = (given.keep or Path(temporary)).resolve()
        options = [f"--count={given.count}", f"--seed={given.seed}", "--only=" + ",".join(MAPS)]
        subprocess.run(
            ["milou", "bench", "courses", given.maps, folder, *options], check=True, stdout=subprocess.DEVNULL
        )
        print("Nav2 has its shipped settings and its true start, but for:", *CHANGES.items(), sep="\n  ")
        if given.only != "driving":
            compare_cost(next(folder.glob("*sandbox-plain-1.yaml")), folder)
        if given.only != "cost":
            courses = [course for course in folder.glob("*[0-9].yaml") if given.match in course.name]
            compare_driving(sorted(courses), folder, given.jobs)


if __name__ == "__main__":
    main()
