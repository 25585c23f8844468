"""The skills node's action skills/do, and its lending of the wheels."""

import time

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Twist
from milou_msgs.action import Skill
from milou_msgs.msg import SkillSwitch
from std_msgs.msg import Bool

from harness import until


def test_a_skill_that_the_site_does_not_list_fails_with_a_reason(graph):
    graph.start(["skills"], speedup=1)
    _, result = graph.send(Skill.Goal(skill="wave"), "skills/do", Skill).result()
    assert not result.success and 'unknown skill "wave"' in result.reason


def test_nothing_is_on_cmd_vel_while_the_wheels_are_lent(graph):
    graph.start(["sim", "skills"], speedup=1)
    commands = graph.watch(Twist, "cmd_vel")
    until(lambda: commands)

    graph.publish("skills/switch", SkillSwitch(lend_wheels=True, lease=Duration(sec=600)))
    time.sleep(1)
    commands.clear()
    time.sleep(1)
    assert not commands

    graph.publish("emergency_stop", Bool(data=True))
    assert until(lambda: commands)[0] == Twist()
