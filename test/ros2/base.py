"""A robot with a driver of its own, written apart from Milou's simulator.

It stands in a bare room. Its lidar is off centre, and its frames have the
names of a TurtleBot's.
"""

import math
import time

from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped, Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from harness import LATCHED

WIDTH, DEPTH = 6.0, 4.0
START = (1.0, 1.0, 0.5)
SITE = "{bounds: [0, 0, 6, 4], walls: [[0, 0, 6, 0], [6, 0, 6, 4], [6, 4, 0, 4], [0, 4, 0, 0]]}"
PERIOD, RAYS = 0.05, 120


def transform(parent, child, x=0.0, y=0.0, yaw=0.0, upside_down=False):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id = parent
    message.transform.translation.x, message.transform.translation.y = x, y
    q, cos, sin = message.transform.rotation, math.cos(yaw / 2), math.sin(yaw / 2)
    q.x, q.y, q.z, q.w = (cos, sin, 0.0, 0.0) if upside_down else (0.0, 0.0, sin, cos)
    return message


def room_map():
    message = OccupancyGrid()
    message.header.frame_id = "map"
    message.info.resolution, message.info.width, message.info.height = 0.1, 62, 42
    message.info.origin.position.x = message.info.origin.position.y = -0.1
    message.data = [0 if 0 < x < 61 and 0 < y < 41 else 100 for y in range(42) for x in range(62)]
    return message


def ray(x, y, angle):
    dx, dy = math.cos(angle), math.sin(angle)
    return min(((WIDTH if dx > 0 else 0) - x) / (dx or -1e-9), ((DEPTH if dy > 0 else 0) - y) / (dy or -1e-9))


class Base:
    """With mounted, its lidar hangs upside down and faces left, and tf_static says so."""

    def __init__(self, graph, stamped=False, mounted=False, clock=False):
        node = graph.node
        self.x, self.y, self.yaw = START
        self.command, self.commanded_at = Twist(), 0
        self.mounted, self.frame = mounted, "laser"
        self.time = 1000.0 if clock else None
        self.wall_stamps, self.localised = not clock, False

        self.clock = node.create_publisher(Clock, "/clock", 10) if clock else None
        self.odom = node.create_publisher(Odometry, "odom", qos_profile_sensor_data)
        self.scan = node.create_publisher(LaserScan, "scan", qos_profile_sensor_data)
        self.tf = node.create_publisher(TFMessage, "tf", 10)
        if stamped:
            node.create_subscription(TwistStamped, "cmd_vel", lambda message: self.obey(message.twist), 1)
        else:
            node.create_subscription(Twist, "cmd_vel", self.obey, 1)

        if mounted:
            links = [
                transform("base_footprint", "base_link", x=0.05),
                transform("base_link", "laser", x=0.05, yaw=math.pi / 2, upside_down=True),
            ]
            node.create_publisher(TFMessage, "tf_static", LATCHED).publish(TFMessage(transforms=links))
        self.ticked_at = time.monotonic()
        node.create_timer(PERIOD, self.tick)

    def obey(self, twist):
        self.command, self.commanded_at = twist, time.monotonic()

    def away(self, x, y):
        return math.hypot(self.x - x, self.y - y)

    def tick(self):
        now = time.monotonic()
        dt, self.ticked_at = now - self.ticked_at, now
        twist = self.command if now - self.commanded_at < 0.5 else Twist()
        self.yaw += twist.angular.z * dt
        self.x += twist.linear.x * dt * math.cos(self.yaw)
        self.y += twist.linear.x * dt * math.sin(self.yaw)

        if self.clock:
            self.time += dt
            self.clock.publish(Clock(clock=self.stamp(self.time)))
        stamp = self.stamp(time.time() if self.wall_stamps else self.time)
        self.odom.publish(self.odometry(stamp, twist))
        self.scan.publish(self.sweep(stamp))
        if self.localised:
            self.tf.publish(TFMessage(transforms=[transform("map", "odom", *START)]))

    @staticmethod
    def stamp(seconds):
        return Time(sec=int(seconds), nanosec=int(seconds % 1 * 1e9))

    def odometry(self, stamp, twist):
        message = Odometry(child_frame_id="base_footprint")
        message.header.stamp, message.header.frame_id, message.twist.twist = stamp, "odom", twist
        dx, dy, cos, sin = self.x - START[0], self.y - START[1], math.cos(START[2]), math.sin(START[2])
        pose, turned = message.pose.pose, self.yaw - START[2]
        pose.position.x, pose.position.y = dx * cos + dy * sin, dy * cos - dx * sin
        pose.orientation.z, pose.orientation.w = math.sin(turned / 2), math.cos(turned / 2)
        return message

    def sweep(self, stamp):
        step = 2 * math.pi / RAYS
        message = LaserScan(angle_increment=step, angle_max=step * (RAYS - 1), range_min=0.1, range_max=12.0)
        message.header.stamp, message.header.frame_id = stamp, self.frame
        ahead, facing, turn = (0.1, math.pi / 2, -step) if self.mounted else (0, 0, step)
        x, y = self.x + ahead * math.cos(self.yaw), self.y + ahead * math.sin(self.yaw)
        message.ranges = [ray(x, y, self.yaw + facing + i * turn) for i in range(RAYS)]
        return message
