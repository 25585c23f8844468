"""A stand-in for a TurtleBot 4, with its Create 3's clock, dock, hazards and reflex."""

import math

import numpy as np
from irobot_create_msgs.action import Dock, Undock
from irobot_create_msgs.msg import DockStatus, HazardDetection, HazardDetectionVector
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import qos_profile_sensor_data
from rclpy.task import Future

import lidars
import office
from robots import STEP, Robot, towards

RADIUS, BACKUP_LIMIT = 0.168, 0.15
POSTS = [(0.7, 0.13), (-0.7, 0.13), (2.3, 0.1), (-2.3, 0.1)]  # each one's bearing and range from the lidar
CLIFF_SENSORS = {"side_left": 1.1, "front_left": 0.25, "front_right": -0.25, "side_right": -1.1}


class TurtleBot4(Robot):
    """With jazzy it takes TwistStamped, and its lidar stops on the dock. Stairs is a box with no floor."""

    model, speed, acceleration = "turtlebot4", 0.306, 0.9
    clock_offset, battery_period, odom_qos = 90 * 24 * 3600, 5, qos_profile_sensor_data

    def __init__(self, graph, jazzy=True, lidar=lidars.RPLIDAR, stairs=None, start=office.DOCKED, **options):
        super().__init__(graph, start=start, stamped=jazzy, **options)
        self.jazzy, self.stairs, self.docked = jazzy, stairs, start == office.DOCKED
        self.may_reverse, self.reflex_until, self.cliffs_met = 0.0, 0.0, 0
        self.behaviour = self.goal = self.finished = None
        self.cancelled = 0

        self.dock_status = self.node.create_publisher(DockStatus, "dock_status", self.odom_qos)
        self.hazards = self.node.create_publisher(HazardDetectionVector, "hazard_detection", self.odom_qos)
        graph.actions["dock server"] = self.serve(Dock, "dock", False, self.docking)
        graph.actions["undock server"] = self.serve(Undock, "undock", True, self.undocking)
        self.lidars = [lidars.Lidar(self, lidar, "scan", "rplidar_link", (-0.04, 0.0, math.pi / 2), POSTS)]
        self.switch_on()

    def solid(self):
        return f'<geometry><cylinder radius="{RADIUS}" length="0.06"/></geometry>'

    def rim(self):
        return RADIUS

    def charging(self):
        return self.docked

    def scanning(self):
        return not (self.jazzy and self.docked)

    def serve(self, kind, name, from_docked, behaviour):
        """Serve an action whose result expires at once, as one does that has outlasted its time to live."""

        async def execute(goal):
            self.goal, self.finished, self.behaviour = goal, Future(), behaviour()
            await self.finished
            goal.canceled() if goal.is_cancel_requested else goal.succeed()
            return kind.Result(is_docked=self.docked)

        def consider(_):
            free = self.docked == from_docked and not self.behaviour
            return GoalResponse.ACCEPT if free else GoalResponse.REJECT

        return ActionServer(
            self.node,
            kind,
            name,
            execute,
            goal_callback=consider,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
            result_timeout=0,
        )

    def turning_to(self, yaw):
        while abs(off := math.remainder(yaw - self.pose[2], math.tau)) > 0.02:
            yield 0.0, towards(0, 2 * off, 0.8)

    def docking(self):
        x, y, yaw = office.DOCKED
        yield from self.turning_to(math.atan2(y - self.pose[1], x - self.pose[0]))
        while self.pose[0] > x:
            yield 0.08, 0.0
        yield from self.turning_to(yaw)
        self.docked = True

    def undocking(self):
        self.docked = False
        while self.away(*office.DOCKED[:2]) < 0.3:
            yield -0.1, 0.0
        yield from self.turning_to(0)

    def wanted(self):
        if self.behaviour:
            if not self.goal.is_cancel_requested and (velocity := next(self.behaviour, None)):
                return velocity
            self.cancelled += self.goal.is_cancel_requested
            self.behaviour = None
            self.finished.set_result(None)
        if self.time < self.reflex_until:
            return -0.15, 0.0
        linear, angular = super().wanted()
        return (0.0, 0.0) if self.docked or (linear < 0 and self.may_reverse <= 0) else (linear, angular)

    def cliffs(self):
        if not self.stairs:
            return []
        (x, y, yaw), low, high = self.pose, np.array(self.stairs[:2]), np.array(self.stairs[2:])
        spots = {
            n: (x + 0.16 * math.cos(yaw + a), y + 0.16 * math.sin(yaw + a)) for n, a in CLIFF_SENSORS.items()
        }
        return [name for name, spot in spots.items() if (low < spot).all() and (spot < high).all()]

    def move(self):
        super().move()
        self.may_reverse = min(max(self.may_reverse + self.linear * STEP, 0), BACKUP_LIMIT)
        if self.cliffs():
            self.cliffs_met += self.time > self.reflex_until
            self.linear, self.reflex_until = min(self.linear, 0), self.time + 0.5

    def report(self):
        super().report()
        hazards = HazardDetectionVector()
        for name in self.cliffs():
            hazards.detections.append(HazardDetection(type=HazardDetection.CLIFF))
            hazards.detections[-1].header.frame_id = "cliff_" + name
        self.hazards.publish(hazards)
        if self.steps % 20 == 0:
            self.dock_status.publish(DockStatus(is_docked=self.docked))
