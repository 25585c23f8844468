"""The calls that Nav2's simple commander makes, in the way that it makes them."""

import math

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from lifecycle_msgs.msg import TransitionEvent
from lifecycle_msgs.srv import GetState
from nav2_msgs.action import (
    ComputePathThroughPoses,
    ComputePathToPose,
    FollowWaypoints,
    NavigateThroughPoses,
    NavigateToPose,
    Spin,
)
from nav2_msgs.srv import ClearEntireCostmap
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

import office
from harness import distance, pose_at, seconds, until

IN_A_WALL = (2.2, 4.7)


def start(graph):
    """Start a simulated robot in the office, and return its true poses."""
    (graph.folder / "site.yaml").write_text(office.site())
    truth = graph.watch(PoseStamped, "sim/pose")
    graph.start(site=graph.folder / "site.yaml", robot="turtlebot4", start=[1.0, 1.0, 0.0])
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
    turned = sum(math.remainder(b - a, math.tau) for a, b in zip(yaws, yaws[1:], strict=False))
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
