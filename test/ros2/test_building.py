"""The building node on ROS 2: its topics towards Open-RMF, and a skill that is a service."""

from milou_msgs.msg import Access, LiftState
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rmf_door_msgs.msg import DoorRequest
from rmf_lift_msgs import msg as rmf
from std_srvs.srv import Trigger

from harness import until

LOSSY = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)
SUPERVISOR = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
AGV, CLOSED, OPEN = 1, 0, 2

SITE = """
floors:
  L1:
    bounds: [0, 0, 12, 6]
    doors:
      gate: {from: [4, 2], to: [4, 3], automatic: true}
      hatch: {from: [6, 2], to: [6, 3], automatic: {open: unlatch}}
  L2: {bounds: [0, 0, 12, 6]}
lifts:
  main:
    stops:
      L1: {cabin: [11, 3], door: {from: [10, 2.4], to: [10, 3.6]}}
      L2: {cabin: [11, 3], door: {from: [10, 2.4], to: [10, 3.6]}}
skills:
  unlatch: {service: unlatch, type: std_srvs/srv/Trigger}
  chime: {}  # a robot's own, which the building node need not have
"""


def test_requests_reach_open_rmf_and_a_skill(graph):
    site = graph.folder / "site.yaml"
    site.write_text(SITE)
    lift, unlatched = rmf.LiftState(lift_name="main", current_floor="L1"), []
    wishes = [Access(robot="fred", name=name, floor="L2") for name in ("main", "gate", "hatch")]

    def obey(request):
        lift.session_id = request.session_id if request.request_type == AGV else ""
        lift.current_floor, lift.door_state = request.destination_floor, request.door_state

    def unlatch(request, response):
        unlatched.append(request)
        response.success = True
        return response

    graph.node.create_subscription(rmf.LiftRequest, "adapter_lift_requests", obey, SUPERVISOR)
    graph.node.create_service(Trigger, "unlatch", unlatch)
    doors = graph.watch(DoorRequest, "adapter_door_requests")
    states = graph.watch(LiftState, "/building/lifts", LOSSY)
    tell = graph.node.create_publisher(rmf.LiftState, "lift_states", 10)
    ask = graph.node.create_publisher(Access, "/building/access", LOSSY)

    def repeat():
        tell.publish(lift)
        for wish in wishes:
            ask.publish(wish)

    def door_is_asked(mode):
        asked = {(r.door_name, r.requester_id, r.requested_mode.value) for r in list(doors)}
        return ("gate", "porters/fred", mode) in asked

    graph.node.create_timer(0.2, repeat)
    node = graph.run("building", site=site, fleet="porters")
    ready = LiftState(name="main", floor="L2", open=True, holder="fred", service="working")
    until(lambda: ready in states, "the lift to stand open for the robot")
    until(lambda: door_is_asked(OPEN) and unlatched, "both doors to be asked to open")
    assert lift.session_id == "porters/fred"

    for wish in wishes:
        wish.release = True
    until(lambda: lift.session_id == "" and door_is_asked(CLOSED), "the sessions to end")
    assert graph.interrupt(node) == 0
