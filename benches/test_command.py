"""The whole command, with its interpreter and its output."""

import subprocess
from statistics import median

import pytest

from benches import command
from benches.bench import Bench
from benches.fleets import CATALOG
from benches.report import Figure


@pytest.mark.parametrize("scenario", ["burst", "shrink"])
def test_peak_memory(bench: Bench, scenario: str) -> None:
    file = bench.fleet(scenario).file()

    runs = [command.run("plan", "-f", file, "--catalog", CATALOG) for _ in range(bench.rounds)]

    assert runs[0].answer["placements"]
    peaks = [run.peak_bytes / 1e6 for run in runs]
    note = "highest; `kscale plan -o json`, file pages included"
    bench.record(Figure(f"peak memory, {scenario}", max(peaks), "MB", 300, note=note, samples=peaks))


@pytest.mark.parametrize(("argument", "target"), [("--help", 200), ("demo", 500)], ids=["help", "demo"])
def test_start_up(bench: Bench, argument: str, target: int) -> None:
    output, times = bench.time(subprocess.check_output, lambda: ([*command.KSCALE, argument],))

    assert b"node" in output
    bench.record(Figure(f"kscale {argument}", median(times), "ms", target, samples=times))
