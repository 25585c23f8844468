"""Modes, the fire alarm and closures, from the command line and by topic."""

import pytest
from milou_msgs.msg import Agenda
from std_msgs.msg import Bool

from harness import LATCHED, until

HALL = """
site:
  walls: [[0, 0, 8, 0], [8, 0, 8, 4], [8, 4, 0, 4], [0, 4, 0, 0]]
  places: {refuge: {at: [3, 2]}}
  zones: {east: {polygon: [[6, 0], [8, 0], [8, 4], [6, 4]]}}
  evacuate_to: refuge
robots: [{model: jackal, start: [1, 2, 0]}]
"""


def start(graph):
    site = graph.folder / "hall.yaml"
    site.write_text(HALL)
    graph.start(site=site)
    return graph.watch(Agenda, "deliberator/agenda", LATCHED)


@pytest.mark.parametrize("early", [True, False])
def test_a_fire_alarm_evacuates_until_a_person_ends_that(graph, early):
    if early:  # the robot starts during the alarm
        alarm = graph.publish("/fire_alarm_trigger", Bool(data=True), LATCHED, listeners=0)
    agendas = start(graph)
    if not early:
        until(lambda: agendas)
        alarm = graph.publish("/fire_alarm_trigger", Bool(data=True))
    until(lambda: agendas and agendas[-1].refuge == "refuge")

    alarm.publish(Bool(data=False))
    assert "the mode is evacuate" in graph.finish("mode")[1]
    assert graph.finish("mode", "work")[0] == 0
    until(lambda: agendas[-1].mode == "work")


def test_a_zone_is_closed_and_opened(graph):
    agendas = start(graph)
    assert graph.finish("close", "west")[0] == 2
    assert "closed for 20 min" in graph.finish("close", "east", "--for", "20m")[1]
    until(lambda: agendas and list(agendas[-1].closed) == ["east"])
    assert graph.finish("open", "east")[0] == 0
    until(lambda: not agendas[-1].closed)
