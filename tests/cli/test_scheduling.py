"""`kscale schedule`, and the scheduler's part of the other commands."""

import re
import sys

import pytest

from tests.support.builders import group, node, pod, workload
from tests.support.profiles import configuration, on, plugins, strategy

UNEVEN = [node("busy"), node("idle"), pod("resident", node="busy", cpu="2", memory="8Gi"), pod("p")]
CONTENDED = [
    *(node(name) for name in ("n1", "n2")),
    pod("low", node="n1", cpu="4"),
    pod("middle", node="n2", cpu="4", priority=5),
    pod("urgent", cpu="4", priority=9),
    pod("huge", cpu="9"),
]


def words(text):
    return re.sub(" +", " ", text)


def test_json(cli, dump):
    answer = cli("schedule", "-f", dump(CONTENDED), "-o", "json").json()

    assert answer.keys() == {"placements", "unschedulable", "preempted", "workloads", "summary", "warnings", "timings"}
    assert answer["placements"] == {"default/urgent": "n1"}
    assert [entry["pod"] for entry in answer["unschedulable"]] == ["default/huge"]
    assert answer["preempted"] == [
        {"pod": "default/low", "workload": "Pod/default/low", "node": "n1", "by": "default/urgent"}
    ]


def test_table(cli, dump):
    out = words(cli("schedule", "-f", dump(CONTENDED)).out)

    assert "Pending 2 pods: 1 placed, 1 unschedulable\n Preempted 1 pod on 1 node" in out
    assert "default/low n1 default/urgent" in out
    assert "Pod/default/huge (1 pod)\n 0/2 nodes are available: 2 Insufficient cpu." in out


def test_many_placements_are_summed_until_all_is_asked_for(cli, dump):
    path = dump([node("n1"), node("n2"), *workload("web", pending=60)])

    assert "ReplicaSet/default/web 60 2" in words(cli("schedule", "-f", path).out)
    assert cli("schedule", "-f", path, "--all").out.count("default/web-") == 60


@pytest.mark.parametrize(("condition", "status"), [("unschedulable", 3), ("scale-up", 0)])
def test_fail_on(cli, dump, condition, status):
    assert cli("schedule", "-f", dump(CONTENDED), f"--fail-on={condition}", "--max-nodes-total=9").status == status


def test_flags_choose_the_profile(cli, dump):
    path, config = dump(UNEVEN), dump([configuration(strategy("MostAllocated"))], "config.json")

    for flags, chosen in (([], "idle"), (["--profile=pack"], "busy"), (["--scheduler-config-file", config], "busy")):
        assert cli("schedule", "-f", path, "-o=json", *flags).json()["placements"] == {"default/p": chosen}
        assert cli("explain", "pod", "p", "-f", path, "-o=json", *flags).json()["node"] == chosen


@pytest.mark.parametrize("command", ["plan", "schedule"])
def test_an_unknown_plugin_is_one_line_and_status_2(cli, dump, command):
    finished = cli(command, "-f", dump([*UNEVEN, configuration(plugins(score=on("Cheapest")))]))

    assert (finished.status, finished.out, len(finished.err.splitlines())) == (2, "", 1)
    assert "profiles[0].plugins.score.enabled[0].name: kube-scheduler 1.34 has no plugin 'Cheapest'" in finished.err


@pytest.mark.parametrize(
    ("command", "places"),
    [
        ("plan", [None]),
        ("plan", ["n1"]),
        ("schedule", [None]),
        ("explain pod job-0", [None]),
        ("explain node n1", ["n1"]),
    ],
)
def test_the_advice_for_an_unknown_scheduler_works(cli, dump, command, places):
    jobs = workload("job", on=places, schedulerName="volcano")
    path = dump([*group("g", nodes=["n1", "n2"]), *workload("web", on=["n2"], cpu="3"), *jobs])

    advice = re.search(r"--profile=\S+", cli(*command.split(), "-f", path).out)[0]

    assert advice == "--profile=volcano=spread"
    assert "--profile" not in cli(*command.split(), "-f", path, advice).out


def test_the_score_table_has_the_best_node_first(cli, dump):
    out = words(cli("explain", "pod", "p", "-f", dump(UNEVEN)).out)

    assert "Scheduler would pick idle" in out
    assert "NODE TOTAL TaintToleration NodeResourcesFit NodeResourcesBalancedAllocation ImageLocality\n" in out
    assert " idle 496 300 98 98 0\n busy 446 300 48 98 0\n" in out


def test_ranked_scores_have_no_total(cli, dump):
    out = words(cli("explain", "pod", "p", "-f", dump(UNEVEN), "--ranked", "--profile=pack").out)

    assert "NODE NodeRemoval NodeResourcesFit TaintToleration" in out


def test_the_score_table_of_a_large_cluster_fits_a_terminal(cli, dump, monkeypatch):
    names = [f"ip-10-0-{index // 250}-{index % 250}.eu-west-1.compute.internal" for index in range(5000)]
    path = dump([*(node(name, cpu=str(2 + index % 60)) for index, name in enumerate(names)), pod("p", cpu="1")])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")

    out = re.sub(r"\x1b\[[0-9;]*m", "", cli("explain", "pod", "p", "-f", path).out)

    assert len(out.splitlines()) < 30
    assert max(map(len, out.splitlines())) <= 80
    assert len(re.findall(r"^  ip-\S+internal( +\d+){3}$", out, re.MULTILINE)) == 10
    assert "and 4,990 more nodes" in out
    assert "The same on every node: TaintToleration 300" in out


def test_victims(cli, dump):
    out = words(cli("explain", "pod", "urgent", "-f", dump(CONTENDED)).out)

    assert "NODE CHOICE EVICTS WHICH\n n1 picked 1 default/low\n n2 1 default/middle\n" in out
