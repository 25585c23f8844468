"""The calls that Nav2's simple commander makes, in the way that it makes them."""

import itertools
import math

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from lifecycle_msgs.msg import TransitionEvent
from lifecycle_msgs.srv import GetState
from nav2_msgs.action import (
    BackUp,
    ComputePathThroughPoses,
    ComputePathToPose,
    FollowWaypoints,
    NavigateThroughPoses,
    NavigateToPose,
    Spin,
)
from nav2_msgs.msg import CostmapFilterInfo, SpeedLimit
from nav2_msgs.srv import ClearEntireCostmap
from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage
from type_description_interfaces.srv import GetTypeDescription

import office
from harness import LATCHED, distance, errand, pose_at, seconds, until

IN_A_WALL = (2.2, 4.7)


def start(graph, robot="turtlebot4"):
    """Start a simulated robot in the office, and return its true poses."""
    (graph.folder / "site.yaml").write_text(office.site())
    truth = graph.watch(PoseStamped, "sim/pose")
    graph.start(site=graph.folder / "site.yaml", robot=robot, start=[1.0, 1.0, 0.0])
    for node in "amcl", "bt_navigator":
        until(lambda node=node: graph.call(GetState, node + "/get_state").current_state.label == "active")
    return truth


def test_the_robot_is_ready_and_tf_reaches_each_scan(graph):
    start(graph)
    pose = graph.latest(PoseWithCovarianceStamped, "amcl_pose").pose
    assert distance(pose.pose, 1, 1) < 0.1 and 0 < pose.covariance[0] < 0.1

    scans, frames = graph.watch(LaserScan, "scan"), graph.watch(TFMessage, "tf")
    until(lambda: len(scans) > 20 and len(frames) > 20)
    latest = [t for m in frames for t in m.transforms if t.child_frame_id == "odom"][-1]
    assert seconds(latest.header.stamp) >= seconds(scans[-1].header.stamp)
    graph.call(ClearEntireCostmap, "local_costmap/clear_entirely_local_costmap")


def test_a_real_amcl_answers_for_itself(graph):
    def answer(_, response):
        response.current_state.label = "unconfigured"
        return response

    start(graph)
    graph.node.create_publisher(TransitionEvent, "amcl/transition_event", 1)
    graph.node.create_service(GetState, "amcl/get_state", answer)
    poses = graph.watch(PoseStamped, "sim/pose")
    until(lambda: len(poses) > 100)
    assert {graph.call(GetState, "amcl/get_state").current_state.label for _ in range(5)} == {"unconfigured"}


def test_paths_are_computed(graph):
    start(graph)

    def path(to, **fields):
        goal = ComputePathToPose.Goal(goal=to, **fields)
        return graph.send(goal, "compute_path_to_pose", ComputePathToPose).result()[1]

    found = path(pose_at(6.5, 1))
    assert found.error_code == 0, found.error_msg
    poses = found.path.poses
    assert distance(poses[0].pose, 1, 1) < 0.2 and distance(poses[-1].pose, 6.5, 1) < 0.3
    assert any(distance(p.pose, 4.5, 2.4) < 0.6 for p in poses)
    assert distance(path(pose_at(1, 1), start=pose_at(6, 4), use_start=True).path.poses[0].pose, 6, 4) < 0.2
    assert path(pose_at(*IN_A_WALL)).error_code == 208 and path(pose_at(1, 1, "attic")).error_code == 202

    goal = ComputePathThroughPoses.Goal(goals=[pose_at(6, 4), pose_at(1, 3)])
    poses = graph.send(goal, "compute_path_through_poses", ComputePathThroughPoses).result()[1].path.poses
    assert any(distance(p.pose, 6, 4) < 0.3 for p in poses) and distance(poses[-1].pose, 1, 3) < 0.3


def test_poses_are_driven_through_and_waypoints_are_followed(graph):
    truth = start(graph)
    goal = NavigateThroughPoses.Goal(poses=[pose_at(1, 3), pose_at(3.5, 3)])
    through = graph.send(goal, "navigate_through_poses", NavigateThroughPoses)
    assert through.result()[0] == GoalStatus.STATUS_SUCCEEDED
    assert any(distance(p.pose, 1, 3) < 0.6 for p in truth) and distance(truth[-1].pose, 3.5, 3) < 0.3
    assert {1, 2} <= {f.number_of_poses_remaining for f in through.feedback}
    assert all(f.distance_remaining < 20 and f.estimated_time_remaining.sec < 100 for f in through.feedback)

    goal = FollowWaypoints.Goal(poses=[pose_at(3.5, 2), pose_at(*IN_A_WALL), pose_at(3.5, 1)])
    following = graph.send(goal, "follow_waypoints", FollowWaypoints)
    status, result = following.result()
    assert status == GoalStatus.STATUS_SUCCEEDED and [m.index for m in result.missed_waypoints] == [1]
    assert following.feedback[-1].current_waypoint == 2 and distance(truth[-1].pose, 3.5, 1) < 0.3


def test_a_spin_goes_the_long_way_round_if_it_is_told_to(graph):
    truth = start(graph)
    goal = Spin.Goal(target_yaw=-4.0)
    goal.time_allowance.sec = 10
    assert graph.send(goal, "spin", Spin).result()[0] == GoalStatus.STATUS_SUCCEEDED
    yaws = [2 * math.atan2(p.pose.orientation.z, p.pose.orientation.w) for p in truth]
    turned = sum(math.remainder(b - a, math.tau) for a, b in itertools.pairwise(yaws))
    assert abs(turned + 4) < 0.2 and distance(truth[-1].pose, 1, 1) < 0.1


def test_only_a_failure_has_an_error_code(graph):
    start(graph)

    def navigate(pose):
        return graph.send(NavigateToPose.Goal(pose=pose), "navigate_to_pose", NavigateToPose)

    replaced, cancelled = navigate(pose_at(6, 1)), navigate(pose_at(6, 4))
    until(lambda: cancelled.feedback)
    cancelled.handle.cancel_goal_async()
    assert replaced.result()[1].error_code == cancelled.result()[1].error_code == 0
    assert navigate(pose_at(*IN_A_WALL)).result()[1].error_code == 208
    assert navigate(pose_at(1, 1, "attic")).result()[1].error_code == 202


def test_the_robot_backs_up_straight_until_something_is_behind_it(graph):
    truth = start(graph, "turtlebot3_burger")

    def back_up(metres):
        goal = BackUp.Goal(speed=0.1)
        goal.target.x, goal.time_allowance.sec = metres, 20
        return graph.send(goal, "backup", BackUp).result()

    assert back_up(0.15)[0] == GoalStatus.STATUS_SUCCEEDED and distance(truth[-1].pose, 0.85, 1) < 0.05
    assert back_up(0.4)[0] == GoalStatus.STATUS_SUCCEEDED and distance(truth[-1].pose, 0.45, 1) < 0.08
    assert all(abs(p.pose.orientation.z) < 0.05 for p in truth)
    assert back_up(0.6)[1].error_code == 714 and truth[-1].pose.position.x > 0.1
    assert back_up(3.0)[1].error_code == 713


def test_a_speed_limit_and_filter_masks_are_taken_from_their_topics(graph):
    def mask(value, left, bottom, width, height):
        grid = OccupancyGrid(data=[value] * (width * height))
        grid.info.resolution, grid.info.width, grid.info.height = 0.1, width, height
        grid.info.origin.position.x, grid.info.origin.position.y = left, bottom
        return grid

    def top_speed(x, y):
        odometry.clear()
        assert graph.send(errand((x, y))).result()[1].status == "achieved"
        return sorted(m.twist.twist.linear.x for m in odometry)[-len(odometry) // 10]

    truth, odometry = start(graph), graph.watch(Odometry, "odom")
    graph.publish("speed_limit", SpeedLimit(percentage=True, speed_limit=50.0))
    assert 0.12 < top_speed(1, 2.5) < 0.17
    graph.publish("speed_limit", SpeedLimit())

    graph.publish("costmap_filter_info", CostmapFilterInfo(filter_mask_topic="/keepout_mask"), LATCHED)
    graph.diagnosis("/navigator", "the mask on /keepout_mask is not used")
    graph.publish("keepout_mask", mask(100, 0.0, 1.6, 16, 3), LATCHED)
    slow = CostmapFilterInfo(type=2, filter_mask_topic="speed_mask", multiplier=0.01)
    graph.publish("speed_costmap_filter_info", slow, LATCHED)
    graph.publish("speed_mask", mask(20, 0.0, 0.0, 80, 50), LATCHED)
    truth.clear()
    until(lambda: len(truth) > 20)
    assert 0.17 < top_speed(1, 0.8) < 0.22 and max(p.pose.position.x for p in truth) > 1.75


def test_a_node_describes_its_types(graph):
    start(graph)
    (status,) = graph.node.get_publishers_info_by_topic("/navigator/status")
    for _ in range(2):
        answer = graph.call(
            GetTypeDescription,
            "navigator/get_type_description",
            type_name=status.topic_type,
            type_hash=str(status.topic_type_hash),
            include_type_sources=True,
        )
        assert answer.successful and "float64 adequacy" in answer.type_sources[0].raw_file_contents
