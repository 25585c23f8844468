"""The real Nav2, as its own launch file starts it, on Milou's simulator. It must be sourced."""

import contextlib
import math
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import yaml
from ament_index_python import get_package_share_directory
from lifecycle_msgs.srv import GetState

from harness import PATIENCE, until

# Every change to Nav2's shipped settings. All but the last describe the simulated TurtleBot 4. Its
# accelerations are left as shipped, since MPPI was slower with the true ones.
CHANGES = {
    "local_costmap.local_costmap:robot_radius": 0.17,
    "global_costmap.global_costmap:robot_radius": 0.17,
    "controller_server:FollowPath.vx_max": 0.3,
    "controller_server:FollowPath.vx_min": -0.3,
    "controller_server:FollowPath.visualize": False,
}


def settings(start):
    """Return Nav2's parameters, for a robot that starts at x, y and yaw."""
    shipped = Path(get_package_share_directory("nav2_bringup"), "params", "nav2_params.yaml")
    parameters = yaml.safe_load(shipped.read_text())
    initial = {
        "amcl:set_initial_pose": True,
        "amcl:initial_pose": dict(zip(("x", "y", "yaw"), start, strict=True)),
    }
    for key, value in {**CHANGES, **initial}.items():
        node, name = key.split(":")
        *sections, last = [*node.split("."), "ros__parameters", *name.split(".")]
        within = parameters
        for section in sections:
            within = within[section]
        within[last] = value
    return parameters


def state_of(graph, node):
    """Return the state of a lifecycle node, or None. One that is being loaded may never answer."""
    client = graph.node.create_client(GetState, node + "/get_state")
    until(client.service_is_ready, node)
    answered = threading.Event()
    future = client.call_async(GetState.Request())
    future.add_done_callback(lambda _: answered.set())
    return future.result().current_state.label if answered.wait(2) else None


def await_active(graph, node="bt_navigator"):
    until(lambda: state_of(graph, node) == "active" or time.sleep(1), f"{node} to be active")


@contextlib.contextmanager
def nav2(graph, map_file, start, launch="bringup_launch.py"):
    """Run Nav2 in one process, and yield the process of its launcher."""
    file = graph.folder / "nav2_params.yaml"
    file.write_text(yaml.safe_dump(settings([float(value) for value in start])))
    arguments = [f"map:={map_file}", f"params_file:={file}", "use_sim_time:=False"]
    with (graph.folder / "nav2.log").open("w") as log:
        launcher = subprocess.Popen(
            ["ros2", "launch", "nav2_bringup", launch, *arguments],
            env=graph.env,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        await_active(graph, "bt_navigator" if launch == "bringup_launch.py" else "amcl")
        yield launcher
    finally:
        os.killpg(launcher.pid, signal.SIGKILL)
        launcher.wait(PATIENCE)


def facing(pose, yaw):
    pose.pose.orientation.z, pose.pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return pose
