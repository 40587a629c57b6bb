"""The priority expander's ConfigMap."""

import pytest

from tests.support.builders import group, resource

GROUPS = [*group("on-demand"), *group("spot")]


def config_map(priorities, namespace="kube-system"):
    name = "cluster-autoscaler-priority-expander"
    return resource("v1", "ConfigMap", name, namespace=namespace, data={"priorities": priorities})


def priorities(discovery):
    return [spec.priority for spec in discovery.groups]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10:\n- .*\n50:\n- spot\n", [10, 50]),
        ("{5: ['/[[:lower:]]+\\z']}", [None, 5]),
        ("{-1: [spot], -2: ['.*']}", [None, -1]),
        ("{1: ['(.*)*(.*)*(.*)*!'], 2: }", [None, None]),
    ],
)
def test_a_group_has_the_highest_priority_that_matches_it(discovered, text, expected):
    assert priorities(discovered([*GROUPS, config_map(text)], expander="priority")) == expected


def test_it_is_looked_for_in_the_autoscalers_namespace(discovered):
    objects = [*GROUPS, config_map("1: [.*]", namespace="scaling")]

    assert priorities(discovered(objects, expander="priority", namespace="scaling")) == [1, 1]
    assert "not in the input" in discovered(objects, expander="priority").warnings[0]


@pytest.mark.parametrize("text", ["", "[1, 2]", "high: [spot]", "1: spot", "1: ['(']", "1: [unclosed", None])
def test_an_invalid_one_is_a_warning_and_prefers_no_group(discovered, text):
    discovery = discovered([*GROUPS, config_map(text)], expander="priority")

    assert priorities(discovery) == [None, None]
    assert "prefers no group" in discovery.warnings[0]


def test_it_is_not_read_for_other_expanders(discovered):
    assert discovered([*GROUPS, config_map("nonsense")], expander="least-waste").warnings == ()
