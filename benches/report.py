"""Each figure at each size, how it grows, and whether it meets its target."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from benches.fleets import Fleet

_TARGET_NODES = 5000


@dataclass(frozen=True)
class Measure:
    name: str
    unit: str
    target: float | None = None


LOAD = Measure("load", "ms", target=2000)
FIRST_DECISION = Measure("first decision", "ms", target=1000)
SECOND_DECISION = Measure("second decision", "ms")
PEAK_MEMORY = Measure("peak memory", "MB", target=600)


class Report:
    def __init__(self) -> None:
        self._figures: dict[tuple[str, Measure], dict[int, float]] = defaultdict(dict)

    def add(self, fleet: Fleet, measure: Measure, value: float) -> None:
        self._figures[fleet.scenario, measure][fleet.nodes] = value

    def lines(self) -> Iterator[str]:
        if not self._figures:
            return
        sizes = sorted({nodes for by_size in self._figures.values() for nodes in by_size})
        yield _row("", [f"{nodes:,} nodes" for nodes in sizes], "growth", f"target at {_TARGET_NODES:,} nodes")
        for (scenario, measure), by_size in sorted(self._figures.items(), key=lambda item: item[0][0]):
            figures = [f"{by_size[nodes]:,.1f} {measure.unit}" if nodes in by_size else "" for nodes in sizes]
            growth = f"x{by_size[max(by_size)] / by_size[min(by_size)]:.1f}" if len(by_size) > 1 else ""
            yield _row(f"{scenario}: {measure.name}", figures, growth, _verdict(measure, by_size.get(_TARGET_NODES)))


def _verdict(measure: Measure, value: float | None) -> str:
    if measure.target is None:
        return ""
    outcome = "not measured" if value is None else "met" if value <= measure.target else "MISSED"
    return f"{measure.target:,} {measure.unit}: {outcome}"


def _row(label: str, figures: list[str], growth: str, verdict: str) -> str:
    return f"{label:<24}{''.join(f'{figure:>14}' for figure in figures)}{growth:>9}  {verdict}".rstrip()
