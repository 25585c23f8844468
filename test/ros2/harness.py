"""Milou's nodes as separate processes, and an rclpy client that shares no code with them."""

import math
import os
import signal
import subprocess
import threading
import time

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from milou_msgs.action import Mission
from milou_msgs.msg import Place, TaskNode
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile

PATIENCE = 90  # s; only a failing test waits so long
LATCHED = QoSProfile(depth=20, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NODES = ("sim", "skills", "navigator", "deliberator")


def until(condition, what="the condition"):
    """Return the first true value of condition()."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value


def outcome(future):
    until(future.done, "an answer")
    return future.result()


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


def distance(pose, x, y):
    return math.hypot(pose.position.x - x, pose.position.y - y)


def pose_at(x, y, frame="map"):
    pose = PoseStamped()
    pose.header.frame_id = frame
    pose.pose.position.x, pose.pose.position.y = float(x), float(y)
    return pose


def goto(place, parent=0):
    place = Place(name=place) if isinstance(place, str) else Place(x=float(place[0]), y=float(place[1]))
    return TaskNode(kind="goto", parent=parent, place=place)


def errand(*places, **fields):
    return Mission.Goal(task=[TaskNode(kind="sequence"), *map(goto, places)], **fields)


class Goal:
    """A goal that an action has accepted."""

    def __init__(self, client, goal):
        self.feedback = []
        until(client.server_is_ready, "the action server")
        self.handle = outcome(client.send_goal_async(goal, lambda m: self.feedback.append(m.feedback)))
        assert self.handle.accepted
        self.future = self.handle.get_result_async()

    def result(self):
        """Return the status of the goal, and its result."""
        answer = outcome(self.future)
        return answer.status, answer.result


class Graph:
    """A ROS 2 domain with the client's node in it."""

    def __init__(self, domain, folder, *ros_args):
        self.folder, self.ros_args, self.processes, self.actions = folder, ros_args, [], {}
        self.env = {**os.environ, "ROS_DOMAIN_ID": str(domain), "ROS_HOME": str(folder)}
        self.context = rclpy.Context()
        rclpy.init(context=self.context, domain_id=domain)
        self.node = rclpy.create_node("client", context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.reports = self.watch(DiagnosticArray, "/diagnostics")
        self.closing = False
        self.thread = threading.Thread(target=self.spin)
        self.thread.start()

    def spin(self):
        while not self.closing:
            self.executor.spin_once(0.05)

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        self.closing = True
        self.thread.join()
        for client in self.actions.values():
            client.destroy()
        self.node.destroy_node()
        self.context.shutdown()

    def milou(self, *args, **options):
        process = subprocess.Popen(["milou", *map(str, args)], env=self.env, text=True, **options)
        self.processes.append(process)
        return process

    def finish(self, *args):
        """Run a command to its end, and return its exit status and output."""
        process = self.milou(*args, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        out, err = process.communicate(timeout=PATIENCE)
        return process.returncode, out, err

    def run(self, node, *ros_args, **parameters):
        for name, value in parameters.items():
            ros_args += ("-p", f"{name}:={str(value).lower() if isinstance(value, bool) else value}")
        return self.milou("run", node, "--ros-args", *self.ros_args, *ros_args)

    def start(self, nodes=NODES, *ros_args, speedup=5, **parameters):
        """Start nodes on the simulator, which sends no missions. Return them by name."""
        parameters = {"use_sim_time": speedup != 1, "recall_time": 0, **parameters}
        own = {"sim": {"speedup": speedup, "missions": False, "simulate_staff": False}}
        return {node: self.run(node, *ros_args, **parameters, **own.get(node, {})) for node in nodes}

    @staticmethod
    def interrupt(process):
        process.send_signal(signal.SIGINT)
        return process.wait(PATIENCE)

    def watch(self, kind, topic, qos=100):
        """Return a list to which each message on a topic is added."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def latest(self, kind, topic):
        messages = self.watch(kind, topic, LATCHED)
        return until(lambda: messages, topic)[-1]

    def publish(self, topic, message, qos=10, listeners=1):
        publisher = self.node.create_publisher(type(message), topic, qos)
        until(lambda: publisher.get_subscription_count() >= listeners, f"a subscriber to {topic}")
        time.sleep(0.5)  # for the subscriber to find the publisher in turn
        publisher.publish(message)
        return publisher

    def call(self, kind, service, **fields):
        client = self.node.create_client(kind, service)
        until(client.service_is_ready, service)
        return outcome(client.call_async(kind.Request(**fields)))

    def send(self, goal, action="mission", kind=Mission):
        if action not in self.actions:
            self.actions[action] = ActionClient(self.node, kind, action)
        return Goal(self.actions[action], goal)

    def diagnosis(self, node, *words):
        """Wait for a node to report all the words, and return its level."""

        def found():
            for report in reversed(self.reports):
                status = report.status[0]
                text = " ".join([status.message, *(pair.value for pair in status.values)])
                if status.name == node and all(word in text for word in words):
                    return status
            return None

        self.reports.clear()
        return ord(until(found, f"{node} to report {words}").level)
