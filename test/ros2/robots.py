"""Stand-ins for real robots, each with the habits of its maker's driver. They keep /clock."""

import collections
import math
import time

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

import lidars
import office
from base import Base, transform
from harness import LATCHED

STEP = 0.025  # s


def towards(value, target, most):
    return value + min(max(target - value, -most), most)


def moved(pose, distance, turn):
    x, y, yaw = pose
    return x + distance * math.cos(yaw + turn / 2), y + distance * math.sin(yaw + turn / 2), yaw + turn


class Robot:
    """What all the makes share. A subclass says how it differs."""

    model, base_frame, odom_topic, battery_topic = "", "base_link", "odom", "battery_state"
    box = (0, 0, 0)  # how far the body reaches ahead, behind and to each side
    speed, acceleration = 0, 1
    command_life, clock_offset, battery_period, full = 0.5, 0, 1, 1
    odom_qos = 10
    DRIVING, STANDING, CHARGING = 900, 3600, 120  # s for a whole battery

    def __init__(self, graph, start=(1.0, 1.0, 0.0), stamped=True, speedup=1, level=1.0):
        self.node, self.speedup, self.level = graph.node, speedup, level
        self.simulated = speedup != 1
        self.time = 1000.0 if self.simulated else time.time()
        self.pose, self.odom = start, (0.0, 0.0, 0.0)
        self.history = collections.deque([(self.time, *start)], 40)
        self.linear = self.angular = self.travelled = 0.0
        self.command, self.commanded_at = (0.0, 0.0), -math.inf
        self.contacts, self.charges, self.least_level, self.steps = 0, 0, level, 0
        self.was_charging, self.lidars = False, []

        self.clock = self.node.create_publisher(Clock, "/clock", 10) if self.simulated else None
        self.odometry = self.node.create_publisher(Odometry, self.odom_topic, self.odom_qos)
        self.battery = self.node.create_publisher(BatteryState, self.battery_topic, self.odom_qos)
        self.tf = self.node.create_publisher(TFMessage, "tf", 10)
        if stamped:
            self.node.create_subscription(TwistStamped, "cmd_vel", lambda m: self.obey(m.twist), 1)
        else:
            self.node.create_subscription(Twist, "cmd_vel", self.obey, 1)

    def switch_on(self, *links):
        mounts = [transform("base_link", lidar.frame, *lidar.mount) for lidar in self.lidars]
        static = TFMessage(transforms=[*links, *mounts])
        self.node.create_publisher(TFMessage, "tf_static", LATCHED).publish(static)
        self.node.create_publisher(String, "robot_description", LATCHED).publish(String(data=self.urdf()))
        self.node.create_timer(STEP / self.speedup, self.tick)

    def solid(self):
        ahead, behind, side = self.box
        return (
            f'<origin xyz="{(ahead - behind) / 2} 0 0"/>'
            f'<geometry><box size="{ahead + behind} {2 * side} 0.1"/></geometry>'
        )

    def urdf(self):
        return f"""<robot name="{self.model}"><link name="base_footprint"/>
            <link name="base_link"><collision>{self.solid()}</collision></link>
            <joint name="base_joint" type="fixed">
              <parent link="base_footprint"/><child link="base_link"/><origin xyz="0 0 0.01"/>
            </joint></robot>"""

    def obey(self, twist):
        self.command, self.commanded_at = (twist.linear.x, twist.angular.z), self.time

    def away(self, x, y):
        return math.hypot(self.pose[0] - x, self.pose[1] - y)

    def poses_at(self, times):
        past = np.array(self.history)
        return (np.interp(times, past[:, 0], past[:, column]) for column in (1, 2, 3))

    def wanted(self):
        return self.command if self.time - self.commanded_at < self.command_life else (0.0, 0.0)

    def charging(self):
        return self.away(*office.PLACES["dock"][:2]) < 0.4 and self.linear == 0

    def scanning(self):
        return True

    BEARINGS = np.arange(72) * math.tau / 72

    def rim(self):
        ahead, behind, side = self.box
        return office.cast(0, 0, self.BEARINGS, np.array(office.box(-behind, -side, ahead, side)))

    def tick(self):
        for _ in range(1 if self.simulated else int((time.time() - self.time) / STEP)):
            self.step()

    def step(self):
        self.time, self.steps = self.time + STEP, self.steps + 1
        self.move()
        self.drain()
        if self.clock:
            self.clock.publish(Clock(clock=Base.stamp(self.time)))
        if self.steps % 2 == 0:
            self.report()
        if self.steps % round(self.battery_period / STEP) == 1:
            self.battery.publish(self.battery_state())
        for lidar in self.lidars:
            lidar.tick(self.scanning())

    def move(self):
        linear, angular = self.wanted()
        self.linear = towards(self.linear, towards(0, linear, self.speed), self.acceleration * STEP)
        self.angular = towards(self.angular, angular, 4 * self.acceleration * STEP)
        pose = moved(self.pose, self.linear * STEP, self.angular * STEP)
        if pose != self.pose and (office.cast(*pose[:2], pose[2] + self.BEARINGS) < self.rim()).any():
            self.contacts, self.linear, self.angular = self.contacts + 1, 0.0, 0.0
        else:
            self.pose, self.travelled = pose, self.travelled + abs(self.linear) * STEP
            self.odom = moved(self.odom, 1.01 * self.linear * STEP, 0.99 * self.angular * STEP)
        self.history.append((self.time, *self.pose))

    def drain(self):
        rate = -1 / (self.DRIVING if self.linear else self.STANDING)
        self.level = min(self.level + STEP * (1 / self.CHARGING if self.charging() else rate), 1)
        self.least_level = min(self.least_level, self.level)
        if self.charging() and not self.was_charging:
            self.charges += 1
        self.was_charging = self.charging()

    def battery_state(self):
        state = BatteryState(percentage=float(self.level * self.full), current=-0.3)
        state.header.stamp = Base.stamp(self.time + self.clock_offset)
        return state

    def odometry_at(self, pose):
        message = Odometry(child_frame_id=self.base_frame)
        message.header.stamp, message.header.frame_id = Base.stamp(self.time + self.clock_offset), "odom"
        at, twist = message.pose.pose, message.twist.twist
        at.position.x, at.position.y = pose[:2]
        at.orientation.z, at.orientation.w = math.sin(pose[2] / 2), math.cos(pose[2] / 2)
        twist.linear.x, twist.angular.z = self.reported_velocity()
        return message

    def reported_velocity(self):
        return float(self.linear), float(self.angular)

    def report(self):
        message, link = self.odometry_at(self.odom), transform("odom", self.base_frame, *self.odom)
        link.header.stamp = message.header.stamp
        self.odometry.publish(message)
        self.tf.publish(TFMessage(transforms=[link]))


class Burger(Robot):
    """Its commands never lapse, and its battery counts to 100."""

    model, base_frame, box, speed = "turtlebot3_burger", "base_footprint", (0.038, 0.1, 0.089), 0.22
    command_life, full, lidar_at = math.inf, 100, -0.032

    def __init__(self, graph, lidar=lidars.LDS01, **options):
        super().__init__(graph, **options)
        self.lidars = [lidars.Lidar(self, lidar, "scan", "base_scan", (self.lidar_at, 0.0, 0.0))]
        self.switch_on(transform("base_footprint", "base_link"))


class Waffle(Burger):
    model, box, speed, lidar_at = "turtlebot3_waffle", (0.075, 0.2, 0.153), 0.26, -0.064

    def __init__(self, graph, lidar=lidars.LDS02, **options):
        super().__init__(graph, lidar, **options)


class Jackal(Robot):
    """Its wheels' odometry drifts from the filter's, and it reports a mean of its velocities."""

    model, box, speed, acceleration = "jackal", (0.254, 0.254, 0.215), 2, 3
    odom_topic, battery_topic = "platform/odom/filtered", "platform/bms/state"
    odom_qos = qos_profile_sensor_data

    def __init__(self, graph, **options):
        super().__init__(graph, **options)
        self.wheels, self.velocities = (0.0, 0.0, 0.0), collections.deque([(0.0, 0.0)], 10)
        self.wheel_odometry = self.node.create_publisher(Odometry, "platform/odom", self.odom_qos)
        self.lidars = [
            lidars.Lidar(self, lidars.HOKUYO, "sensors/lidar2d_0/scan", "lidar2d_0_laser", (0.12, 0.0, 0.0))
        ]
        self.switch_on()

    def move(self):
        super().move()
        self.velocities.append((self.linear, self.angular))
        self.wheels = moved(self.wheels, self.linear * STEP, 1.15 * self.angular * STEP)

    def reported_velocity(self):
        return map(float, np.mean(self.velocities, axis=0))

    def report(self):
        super().report()
        self.wheel_odometry.publish(self.odometry_at(self.wheels))
