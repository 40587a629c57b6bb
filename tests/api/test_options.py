from datetime import UTC, datetime, timedelta

import pytest

import kscale


@pytest.mark.parametrize(
    ("name", "notation", "value"),
    [
        ("expander", "priority,least-waste", ("priority", "least-waste")),
        ("expander", "", ()),
        ("cores_total", "8:640", (8, 640)),
        ("gpu_total", "a10g:0:16", (("a10g", 0, 16),)),
        ("nodes", ["1:5:a", "0:9:arn:with:colons"], ((1, 5, "a"), (0, 9, "arn:with:colons"))),
        ("startup_taint", "example.com/booting", ("example.com/booting",)),
        ("max_node_provision_time", "1h30m", timedelta(minutes=90)),
        ("max_node_provision_time", "1.5s", timedelta(milliseconds=1500)),
        ("max_node_provision_time", "0", timedelta()),
        ("now", "2026-01-12T10:00:00+01:00", datetime(2026, 1, 12, 9, tzinfo=UTC)),
        ("now", "2026-01-12", datetime(2026, 1, 12, tzinfo=UTC)),
    ],
)
def test_a_flags_notation_equals_the_python_value(name, notation, value):
    options = kscale.Options(**{name: notation})

    assert getattr(options, name) == value
    assert options == kscale.Options(**{name: value})


@pytest.mark.parametrize(
    ("name", "value", "problem"),
    [
        ("max_nodes_total", -1, "greater than or equal to 0"),
        ("max_nodes_total", 2**40, "less than or equal to"),
        ("max_node_total", 5, "did you mean max_nodes_total"),
        ("scale_down_utilization_threshold", 50, "less than or equal to 1"),
        ("scale_down_utilization_threshold", float("nan"), "finite"),
        ("expander", "cheapest", "'least-waste'"),
        ("expander", "price,price", "twice"),
        ("expander", "random,price", "last"),
        ("cores_total", "640", "MIN:MAX"),
        ("cores_total", "9:8", "the minimum, 9, is above the maximum, 8"),
        ("nodes", "1:5:", "MIN:MAX:NAME"),
        ("gpu_total", "a10g:x:1", "'x'"),
        ("max_node_startup_time", "15", "not a duration"),
        ("max_node_startup_time", "99999999999h", "too long"),
        ("max_node_startup_time", timedelta(seconds=-1), "negative"),
        ("node_group_auto_discovery", "asg:tag=a", "clusterapi:KEY=VALUE"),
        ("node_group_auto_discovery", "clusterapi:namespace", "clusterapi:KEY=VALUE"),
        ("catalog", "", "empty"),
        ("now", "yesterday", "not a time"),
    ],
)
def test_a_bad_option_is_a_kscale_error_that_names_it(name, value, problem):
    with pytest.raises(kscale.OptionError, match=f"^{name}: .*{problem}") as raised:
        kscale.Options(**{name: value})

    assert isinstance(raised.value, kscale.KscaleError)
    assert raised.value.option == name


def test_the_two_ways_to_choose_balancing_labels_exclude_each_other():
    with pytest.raises(kscale.OptionError, match="balancing_label"):
        kscale.Options(balancing_label="a", balancing_ignore_label="b")


def test_options_are_frozen():
    with pytest.raises(ValueError, match="frozen"):
        kscale.Options().seed = 1


def test_replace_keeps_the_rest_and_validates():
    options = kscale.Options(seed=7, cores_total="1:2")

    assert options.replace(expander="price") == kscale.Options(seed=7, cores_total=(1, 2), expander=["price"])
    with pytest.raises(kscale.OptionError, match="seed"):
        options.replace(seed=-1)
