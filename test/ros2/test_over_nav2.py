"""The nav2 node on a stand-in for Nav2. The Go suite in test/navigators has the rest of its behaviour."""

import math
import signal
import time

from geometry_msgs.msg import TransformStamped
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future
from std_msgs.msg import Bool
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

import office
from harness import errand, until


class StandIn:
    """Slides straight to each goal, and stops 0.25 m short. As in Nav2, a goal outlives its client."""

    def __init__(self, graph):
        self.node, self.x, self.y, self.handle, self.ended = graph.node, 1.0, 1.0, None, None
        self.frames = graph.node.create_publisher(TFMessage, "tf", 10)
        graph.actions["stand-in"] = ActionServer(
            graph.node,
            NavigateToPose,
            "navigate_to_pose",
            self.execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        graph.node.create_timer(0.05, self.step)

    async def execute(self, handle):
        if self.handle:
            self.end(self.handle.abort)
        self.handle, self.ended = handle, Future(executor=self.node.executor)
        await self.ended
        return NavigateToPose.Result()

    def end(self, how):
        how()
        self.handle = None
        self.ended.set_result(None)

    def step(self):
        if handle := self.handle:
            to = handle.request.pose.pose.position
            left = math.hypot(to.x - self.x, to.y - self.y)
            if handle.is_cancel_requested:
                self.end(handle.canceled)
            elif left < 0.25:
                self.end(handle.succeed)
            else:
                self.x, self.y = (
                    self.x + 0.02 * (to.x - self.x) / left,
                    self.y + 0.02 * (to.y - self.y) / left,
                )
                handle.publish_feedback(NavigateToPose.Feedback())

        pose = TransformStamped(child_frame_id="base_link")
        pose.header.frame_id, pose.header.stamp = "map", self.node.get_clock().now().to_msg()
        pose.transform.translation.x, pose.transform.translation.y = self.x, self.y
        self.frames.publish(TFMessage(transforms=[pose]))


def start(graph, **deliberator):
    (graph.folder / "site.yaml").write_text(office.site())
    common = {"site": graph.folder / "site.yaml", "robot": "turtlebot4"}
    return graph.run("nav2", **common), graph.run("deliberator", **common, **deliberator), common


def test_nav2s_goal_is_cancelled_whichever_node_dies_or_hangs(graph):
    nav2 = StandIn(graph)
    node, deliberator, common = start(graph, nav2_interfaces=False)
    mission = graph.send(errand("printer", (1, 1.2), "printer"))

    def stops(name, fault):
        until(lambda: nav2.handle, "a goal")
        began = time.monotonic()
        fault()
        until(lambda: not nav2.handle, "the goal to be cancelled")
        print(f"{name}: cancelled after {time.monotonic() - began:.2f} s")
        at = nav2.x, nav2.y
        time.sleep(1)
        assert at == (nav2.x, nav2.y)

    for name, process in ("the nav2 node hangs", node), ("the deliberator hangs", deliberator):
        stops(name, lambda process=process: process.send_signal(signal.SIGSTOP))
        process.send_signal(signal.SIGCONT)

    stop = graph.publish("emergency_stop", Bool())
    stops("the emergency stop", lambda: stop.publish(Bool(data=True)))
    node.kill()
    node = graph.run("nav2", **common)
    time.sleep(1)
    graph.diagnosis("/nav2", "the emergency stop is latched")
    graph.call(Trigger, "release_emergency_stop")

    stops("the nav2 node is killed", node.kill)
    graph.run("nav2", **common)
    assert mission.result()[1].status == "achieved" and math.hypot(nav2.x - 1, nav2.y - 3.4) < 0.2


def test_the_node_does_not_send_its_goals_to_the_deliberator(graph):
    start(graph)
    graph.diagnosis("/nav2", "set its nav2_interfaces to false")
    status, _, error = graph.finish("run", "nav2", "navigator")
    assert status != 0 and "takes the place of the navigator" in error
