"""What ten times the cluster costs in time and memory."""

from statistics import median

import pytest

import kscale
from benches import command
from benches.bench import Bench
from benches.fleets import CATALOG, Fleet
from benches.report import Figure


@pytest.mark.parametrize("scenario", ["burst", "shrink"])
@pytest.mark.parametrize("scale", [1, 10], ids=["from_a_tenth", "tenfold"])
def test_growth(bench: Bench, options: kscale.Options, pytestconfig: pytest.Config, scenario: str, scale: int) -> None:
    if scale > 1 and not pytestconfig.getoption("--tenfold"):
        pytest.skip("needs --tenfold, and 11 GB of disk at the default size")
    small, large = bench.fleet(scenario, scale=scale / 10), bench.fleet(scenario, scale=scale)

    before, after = (_measure(fleet, options, bench.rounds) for fleet in (small, large))

    figures = []
    for (what, unit), first in before.items():
        second = after[what, unit]
        name = f"{small.nodes:,} to {large.nodes:,} nodes, {scenario}, {what}"
        note = f"{first:,.1f} to {second:,.1f} {unit}"
        figures.append(Figure(name, second / first, "x", 12, note=note, samples=(first, second)))
    bench.record(*figures)


def _measure(fleet: Fleet, options: kscale.Options, rounds: int) -> dict[tuple[str, str], float]:
    file = fleet.file()
    # Timed in this process: a new one's fixed costs would flatter the ratio.
    timings = [kscale.plan(kscale.Cluster.load(file), options).timings for _ in range(rounds)]
    run = command.run("plan", "-f", file, "--catalog", CATALOG, *command.LIMIT_FLAGS)
    assert run.answer["scaleUp" if fleet.scenario == "burst" else "scaleDown"]
    return {
        ("load", "ms"): 1000 * median(timing.load_seconds for timing in timings),
        ("decision", "ms"): 1000 * median(timing.decide_seconds for timing in timings),
        ("memory", "MB"): run.peak_bytes / 1e6,
    }
