"""`kscale plan` on generated fleets. The report judges the figures; the assertions only check that work was done."""

import subprocess
import sys
from pathlib import Path

import pytest

import kscale
from benches.report import FIRST_DECISION, LOAD, PEAK_MEMORY, SECOND_DECISION

_ROUNDS = 5


@pytest.fixture
def measure(benchmark, report, fleet):
    """Times `function` on fresh `arguments()`, which are made off the clock."""

    def run(what, function, arguments):
        benchmark.group = what.name
        result = benchmark.pedantic(function, setup=lambda: (arguments(), {}), rounds=_ROUNDS)
        if benchmark.stats:
            report.add(fleet, what, benchmark.stats["median"] * 1000)
        return result

    return run


def does_its_job(plan, fleet):
    return bool(plan.scale_up if fleet.scenario == "burst" else plan.scale_down)


def test_load(fleet, measure):
    cluster = measure(LOAD, kscale.Cluster.load, lambda: (fleet.file(),))

    # The generator rounds the size of each of its 30 groups.
    assert cluster.summary.nodes == pytest.approx(fleet.nodes, abs=30)


def test_first_decision(fleet, options, measure):
    plan = measure(FIRST_DECISION, kscale.plan, lambda: (kscale.Cluster.load(fleet.file()), options))

    assert does_its_job(plan, fleet)


def test_second_decision(fleet, options, measure):
    cluster = kscale.Cluster.load(fleet.file())
    first = kscale.plan(cluster, options)

    second = measure(SECOND_DECISION, kscale.plan, lambda: (cluster, options))

    assert second.placements == first.placements


def test_peak_memory(fleet, options, report):
    """Of the whole command, with the interpreter and the JSON that it prints."""
    command = [sys.executable, "-m", "kscale.adapters.cli", "plan", "-f", fleet.file(), "-o", "json"]
    command += ["--catalog", options.catalog] if options.catalog else []

    peak_bytes = int(subprocess.check_output([sys.executable, Path(__file__).with_name("peak_memory.py"), *command]))

    assert peak_bytes > 0
    report.add(fleet, PEAK_MEMORY, peak_bytes / 1e6)
