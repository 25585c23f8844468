"""Parameters, namespaces and remapping."""

import pytest
from rcl_interfaces import srv
from rcl_interfaces.msg import ParameterEvent
from rclpy.parameter import Parameter

from harness import NODES, errand, until


def changes(**values):
    return [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]


def test_parameters_are_served(graph):
    file = graph.folder / "params.yaml"
    file.write_text(
        "/**: {ros__parameters: {speedup: 2.0}}\ndeliberator: {ros__parameters: {give_up_after: 7}}"
    )
    events = graph.watch(ParameterEvent, "/parameter_events")
    graph.run("deliberator", "-p", "give_up_after:=2m", "--params-file", file)

    def call(kind, service, **fields):
        return graph.call(kind, "deliberator/" + service, **fields)

    def patience():
        return call(srv.GetParameters, "get_parameters", names=["give_up_after"]).values[0].double_value

    names = call(srv.ListParameters, "list_parameters").result.names
    assert set(names) == {
        *("use_sim_time", "site", "robot", "start", "floor", "team", "recall_time"),
        *("give_up_after", "state", "strategy", "policy", "reconsider", "nav2_interfaces"),
    }
    assert list(call(srv.GetParameterTypes, "get_parameter_types", names=["site", "nope"]).types) == [4, 0]
    described = call(srv.DescribeParameters, "describe_parameters", names=names).descriptors
    assert all(d.description and d.read_only == (d.name != "give_up_after") for d in described)
    assert patience() == 120

    for change, reason in [
        (changes(give_up_after=-1.0), "above 0"),
        (changes(give_up_after=True), "takes a time"),
        (changes(site="x.yaml"), "restart the node"),
        (changes(give_up=1.0), "unknown parameter"),
    ]:
        [result] = call(srv.SetParameters, "set_parameters", parameters=change).results
        assert not result.successful and reason in result.reason
    both = changes(give_up_after=5.0, site="x.yaml")
    assert not call(
        srv.SetParametersAtomically, "set_parameters_atomically", parameters=both
    ).result.successful
    assert patience() == 120

    assert (
        call(srv.SetParameters, "set_parameters", parameters=changes(give_up_after=30)).results[0].successful
    )
    assert patience() == 30
    until(lambda: any(p.value.double_value == 30 for event in events for p in event.changed_parameters))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("navigator -p sight:=a.yaml", 'unknown parameter "sight"'),
        ("navigator -p speedup:=2", 'unknown parameter "speedup"'),
        ("navigator -p site:=missing.yaml", "missing.yaml: cannot open it"),
        ("navigator -p site:=topic", "parameter robot is missing"),
        ("navigator -p start:=[1,2]", "takes x, y and yaw"),
        ("navigator --fast", 'unknown ROS argument "--fast"'),
        ("navigator -p team:=true", "named by its namespace"),
        ("deliberator -p strategy:=rl", "needs parameter policy"),
        ("skills -p sonar_topics:=[a,b]", "has 16 sonars"),
        ("sim -p speedup:=0", "from 0.1"),
        ("sim -p speedup:=2 -p use_sim_time:=false", "needs use_sim_time"),
    ],
)
def test_a_bad_parameter_is_an_error_at_the_start(graph, args, message):
    node, *rest = args.split()
    status, _, err = graph.finish("run", node, "--ros-args", *rest)
    assert status == 2 and message in err


def test_a_namespace_holds_every_name_and_remapping_works(graph):
    graph.start(NODES, "-r", "__ns:=/r1", "-r", "mission:=errands", "-r", "cmd_vel:=base/drive")
    assert graph.send(errand((6, 3)), "/r1/errands").result()[1].status == "achieved"

    topics = {name for name, _ in graph.node.get_topic_names_and_types()}
    assert {"/r1/tf", "/r1/tf_static", "/r1/base/drive", "/r1/sonar/s15", "/r1/adequacy"} <= topics
    outside = {name for name in topics if not name.startswith("/r1/")}
    assert outside == {"/clock", "/diagnostics", "/fire_alarm_trigger", "/parameter_events", "/rosout"}
    assert {(node, "/r1") for node in NODES} <= set(graph.node.get_node_names_and_namespaces())
    assert graph.diagnosis("/r1/navigator", "OK") == 0
