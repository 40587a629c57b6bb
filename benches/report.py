"""The figures of a run, each beside its target."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from benches.columns import aligned, number
from benches.generator.boilerplate import Json


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    note: str = ""
    samples: Sequence[float] = ()

    @property
    def met(self) -> bool | None:
        if self.at_most is not None:
            return self.value <= self.at_most
        return None if self.at_least is None else self.value >= self.at_least


class Report:
    def __init__(self) -> None:
        self.rows: list[tuple[Figure, float | None]] = []

    def add(self, figure: Figure, simdjson_seconds: float | None) -> None:
        self.rows.append((figure, simdjson_seconds))

    def lines(self, *, judged: bool) -> Iterator[str]:
        """Targets are stated for one size of fleet, so figures of another are not `judged`."""
        table = [("", "figure", "target", "", "simdjson", "")]
        for figure, simdjson_seconds in self.rows:
            verdict = {True: "met", False: "MISSED", None: ""}[figure.met if judged else None]
            baseline = "absent" if simdjson_seconds is None else f"{number(simdjson_seconds * 1000)} ms"
            value = f"{number(figure.value)} {figure.unit}"
            table.append((figure.name, value, _target(figure), verdict, baseline, figure.note))
        return aligned(table, to_the_right=(1, 2, 4))

    def to_json(self, *, judged: bool) -> list[Json]:
        return [
            asdict(figure) | {"met": figure.met if judged else None, "simdjson_seconds": simdjson_seconds}
            for figure, simdjson_seconds in self.rows
        ]


def _target(figure: Figure) -> str:
    if figure.at_most is not None:
        return f"<= {number(figure.at_most)}"
    return "" if figure.at_least is None else f">= {number(figure.at_least)}"
