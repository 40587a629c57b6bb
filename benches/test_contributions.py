"""What threads and vector instructions each contribute. The engine reads both settings once a process."""

from statistics import median

import pytest

from benches import command
from benches.bench import Bench
from benches.fleets import CATALOG
from benches.report import Figure

_ONE_THREAD, _SCALAR = {"KSCALE_THREADS": "1"}, {"KSCALE_SIMD": "off"}
_SETTINGS = {"default": {}, "one thread": _ONE_THREAD, "scalar": _SCALAR, "one thread, scalar": _ONE_THREAD | _SCALAR}


@pytest.mark.parametrize("scenario", ["burst", "shrink", "arrivals"])
def test_contributions(bench: Bench, scenario: str) -> None:
    question = ["schedule"] if scenario == "arrivals" else ["plan", "--catalog", CATALOG]
    file = bench.fleet(scenario).file()

    runs: dict[str, list[command.Finished]] = {setting: [] for setting in _SETTINGS}
    # Settings take turns, so that a busy spell does not fall on one of them alone.
    for _ in range(bench.rounds):
        for setting, environment in _SETTINGS.items():
            runs[setting].append(command.run(*question, "-f", file, environment=environment))

    expected = runs["default"][0].answer
    assert [setting for setting in runs if any(run.answer != expected for run in runs[setting])] == []
    figures = _compared(f"{question[0]} {scenario}", {s: [run.decide_seconds for run in runs[s]] for s in runs})
    if scenario == "burst":
        figures = _compared("load", {s: [run.load_seconds for run in runs[s]] for s in runs}) + figures
    bench.record(*figures)


def _compared(what: str, seconds: dict[str, list[float]]) -> list[Figure]:
    figures = []
    for setting, samples in seconds.items():
        ratio = median(samples) / median(seconds["default"])
        note = "in a new process" if setting == "default" else f"{ratio:.2f} times the default"
        times = [1000 * sample for sample in samples]
        figures.append(Figure(f"{what}: {setting}", median(times), "ms", note=note, samples=times))
    return figures
