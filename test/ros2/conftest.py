import itertools

import pytest

from harness import Graph

# A domain for each test keeps it from discovering the nodes that an earlier test has killed.
domains = itertools.cycle(range(1, 100))


@pytest.fixture
def graph(tmp_path):
    graph = Graph(next(domains), tmp_path)
    yield graph
    graph.close()
