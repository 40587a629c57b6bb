"""What a benchmark works with: fleets of the run's size, a clock, and the report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pytest_benchmark.fixture import BenchmarkFixture

from benches import baselines
from benches.fleets import Fleet
from benches.report import Figure, Report

TARGET_NODES, TARGET_SEED = 5000, 1
# With fewer nodes every group is at its minimum size, and there is nothing to decide.
FEWEST_NODES = 90

Result = TypeVar("Result")


@dataclass(frozen=True)
class Bench:
    nodes: int
    seed: int
    rounds: int
    _report: Report
    _get_benchmark: Callable[[], BenchmarkFixture]

    def fleet(self, scenario: str, *, scale: float = 1, seed: int | None = None) -> Fleet:
        return Fleet(scenario, max(FEWEST_NODES, round(self.nodes * scale)), self.seed if seed is None else seed)

    def time(
        self, work: Callable[..., Result], arguments: Callable[[], tuple[Any, ...]], *, rounds: int | None = None
    ) -> tuple[Result, list[float]]:
        """The last result, and the milliseconds of each round. Its `arguments()` are made off the clock."""
        benchmark = self._get_benchmark()
        result = benchmark.pedantic(work, setup=lambda: (arguments(), {}), rounds=rounds or self.rounds)
        return result, [seconds * 1000 for seconds in benchmark.stats["data"]]

    def simdjson_seconds(self, rounds: int = 2) -> float | None:
        return baselines.simdjson_seconds(self.fleet("burst").file(), rounds)

    def record(self, *figures: Figure, simdjson_seconds: float | None = None) -> None:
        """simdjson is timed anew each time, to show how busy the machine was just then."""
        simdjson_seconds = simdjson_seconds or self.simdjson_seconds()
        for figure in figures:
            self._report.add(figure, simdjson_seconds)
