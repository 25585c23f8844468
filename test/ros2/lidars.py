"""Stand-ins for real lidars, each with the habits of its maker's driver."""

import math
from dataclasses import dataclass

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

import office
from base import Base


@dataclass(frozen=True)
class Make:
    rays: int
    period: float
    declared: tuple[float, float]  # the range that the scans claim
    reach: float  # the range that the lidar has
    failed: float  # what a ray with no return reads
    span: float = math.tau
    reliable: bool = True
    stamps_end: bool = False
    poll: float = 0.0  # the driver stamps and publishes a sweep up to so long after its end
    backwards: bool = False  # the first ray is the newest
    spread: int = 0  # by how much the count of rays varies


RPLIDAR = Make(1080, 0.135, (0.15, 12), 12, math.inf, backwards=True)
SLLIDAR = Make(1080, 0.135, (0.05, 12), 12, math.inf, backwards=True)
LDS01 = Make(360, 0.2, (0.12, 3.5), 3.5, 0, reliable=False, stamps_end=True)
LDS02 = Make(250, 0.2, (0, 100), 8, math.nan, reliable=False, stamps_end=True, spread=12)
LD06 = Make(450, 0.1, (0.02, 25), 12, math.nan, stamps_end=True, poll=0.1, spread=6)
HOKUYO = Make(720, 0.05, (0.1, 30), 30, math.inf, span=1.5 * math.pi)


class Lidar:
    """Each ray is cast from where the robot was when the head passed it."""

    NOISE, LOST, POST_RADIUS = 0.01, 0.02, 0.006

    def __init__(self, robot, make, topic, frame, mount, posts=()):
        self.robot, self.make, self.frame, self.mount, self.posts = robot, make, frame, mount, posts
        self.publisher = robot.node.create_publisher(
            LaserScan, topic, 10 if make.reliable else qos_profile_sensor_data
        )
        self.random = np.random.default_rng(1)
        self.end = self.due = robot.time + make.period
        self.covered = False

    def tick(self, running):
        if self.robot.time < self.due:
            return
        if running:
            self.publisher.publish(self.sweep())
        self.end += self.make.period
        self.due = self.end + self.random.uniform(0, self.make.poll)

    def sweep(self):
        make, (ahead, left, facing) = self.make, self.mount
        rays = make.rays + int(self.random.integers(-make.spread, make.spread + 1))
        step, first = (
            (math.tau / rays, 0.0) if make.span == math.tau else (make.span / (rays - 1), -make.span / 2)
        )
        bearings, share = first + step * np.arange(rays), np.arange(rays) / rays
        x, y, yaw = self.robot.poses_at(self.end - make.period * (share if make.backwards else 1 - share))
        x, y = x + ahead * np.cos(yaw) - left * np.sin(yaw), y + ahead * np.sin(yaw) + left * np.cos(yaw)

        ranges = office.cast(x, y, yaw + facing + bearings)
        for bearing, away in self.posts:
            hidden = np.abs(np.angle(np.exp(1j * (bearings + facing - bearing)))) < self.POST_RADIUS / away
            ranges[hidden] = away
        ranges += self.random.normal(0, self.NOISE, rays)
        failed = (ranges < make.declared[0]) | (ranges > make.reach) | (self.random.random(rays) < self.LOST)
        ranges[failed | self.covered] = make.failed

        scan = LaserScan(angle_min=first, angle_max=first + step * (rays - 1), angle_increment=step)
        scan.range_min, scan.range_max = map(float, make.declared)
        scan.scan_time, scan.time_increment = make.period, make.period / rays
        scan.header.stamp = Base.stamp(self.robot.time if make.stamps_end else self.end - make.period)
        scan.header.frame_id = self.frame
        scan.ranges.frombytes(ranges.astype(np.float32).tobytes())
        return scan
