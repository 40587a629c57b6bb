"""The benchmarks' options, and the report that closes a run."""

import pytest

import kscale
from benches.fleets import Fleet
from benches.report import Report
from kscale import _core

_REPORT = pytest.StashKey[Report]()


def pytest_addoption(parser):
    group = parser.getgroup("kscale benchmarks")
    group.addoption("--fleet-nodes", default="500,5000", help="the sizes of fleet to measure (default: 500,5000)")
    group.addoption("--fleet-seed", type=int, default=1, help="the generator's seed (default: 1)")
    group.addoption("--catalog", help="prices by instance type, as for `kscale plan`")


def pytest_configure(config):
    config.stash[_REPORT] = Report()


def pytest_generate_tests(metafunc):
    sizes = [int(size) for size in metafunc.config.getoption("--fleet-nodes").split(",")]
    seed = metafunc.config.getoption("--fleet-seed")
    fleets = [Fleet(scenario, nodes, seed) for scenario in ("burst", "shrink") for nodes in sizes]
    metafunc.parametrize("fleet", fleets, ids=str)


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config):
    threads, instructions = _core.runtime()
    terminalreporter.section(f"kscale {kscale.__version__}, {threads} threads, {instructions}; times are medians")
    for line in config.stash[_REPORT].lines():
        terminalreporter.line(line)


@pytest.fixture
def report(pytestconfig):
    return pytestconfig.stash[_REPORT]


@pytest.fixture
def options(pytestconfig):
    return kscale.Options(catalog=pytestconfig.getoption("--catalog"))
