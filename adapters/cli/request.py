"""What the flags of a command ask for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import kscale

Decided: TypeAlias = "kscale.Plan | kscale.Schedule"

CONDITIONS: Mapping[str, Callable[[Decided], object]] = {
    "unschedulable": lambda decided: decided.unschedulable,
    "scale-up": lambda decided: isinstance(decided, kscale.Plan) and decided.scale_up,
    "warning": lambda decided: decided.warnings,
}


@dataclass(frozen=True)
class Request:
    files: tuple[str, ...]
    output: str
    show_all: bool
    fail_on: frozenset[str]
    options: "kscale.Options"

    @classmethod
    def from_flags(
        cls, files: tuple[str, ...], output: str, show_all: bool | None, fail_on: Iterable[list[str]], **options: Any
    ) -> Self:
        given = {name: value for name, value in options.items() if value not in (None, ())}
        return cls(files, output, bool(show_all), frozenset().union(*fail_on), kscale.Options(**given))

    def conditions_met(self, decided: Decided) -> list[str]:
        return [name for name, holds in CONDITIONS.items() if name in self.fail_on and holds(decided)]
