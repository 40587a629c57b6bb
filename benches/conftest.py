"""The benchmarks' options, and the report that closes a run.

The report judges the figures. Assertions only check that the work which was timed was really done.
"""

import json
from pathlib import Path

import pytest

import kscale
from benches import machine
from benches.bench import FEWEST_NODES, TARGET_NODES, TARGET_SEED, Bench
from benches.command import LIMITS
from benches.fleets import CATALOG
from benches.report import Report

_REPORT = pytest.StashKey[Report]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("kscale benchmarks").addoption
    add("--fleet-nodes", type=int, default=TARGET_NODES, help="the size of the fleets (default: %(default)s)")
    add("--fleet-seed", type=int, default=TARGET_SEED, help="the generator's seed (default: %(default)s)")
    add("--rounds", type=int, default=5, help="how often each figure is measured (default: %(default)s)")
    add("--tenfold", action="store_true", help="also measure growth to ten times --fleet-nodes")
    add("--figures", type=Path, metavar="FILE", help="write the raw figures there, as JSON")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("--fleet-nodes") < FEWEST_NODES or config.getoption("--rounds") < 1:
        raise pytest.UsageError(f"the benchmarks need at least {FEWEST_NODES} nodes and one round")
    config.stash[_REPORT] = Report()


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    report, nodes, seed = config.stash[_REPORT], config.getoption("--fleet-nodes"), config.getoption("--fleet-seed")
    if not report.rows:
        return
    judged, description = (nodes, seed) == (TARGET_NODES, TARGET_SEED), machine.describe()
    terminalreporter.section(f"{nodes:,} nodes, seed {seed}; {machine.headline(description)}")
    for line in report.lines(judged=judged):
        terminalreporter.line(line)
    terminalreporter.line("Times are medians unless noted. simdjson: its bare parse of the burst file, just then.")
    if not judged:
        terminalreporter.line(f"Nothing is judged: the targets are for {TARGET_NODES:,} nodes and seed {TARGET_SEED}.")
    if path := config.getoption("--figures"):
        figures = {"machine": description, "nodes": nodes, "seed": seed, "figures": report.to_json(judged=judged)}
        path.write_text(json.dumps(figures, indent=2) + "\n")


@pytest.fixture
def bench(request: pytest.FixtureRequest) -> Bench:
    nodes, seed, rounds = map(request.config.getoption, ("--fleet-nodes", "--fleet-seed", "--rounds"))
    return Bench(nodes, seed, rounds, request.config.stash[_REPORT], lambda: request.getfixturevalue("benchmark"))


@pytest.fixture
def options() -> kscale.Options:
    return kscale.Options(catalog=CATALOG, **LIMITS)
