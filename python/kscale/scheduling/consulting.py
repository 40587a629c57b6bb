"""Asks custom plugins before the engine starts, so that it never calls back into Python."""

import json
import reprlib
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from kscale.errors import InputError
from kscale.results import NodeView, PodView
from kscale.scheduling.plugins import Filter, Plugin, Score

Answers = tuple[str, list[bytes]]
"""The JSON of the engine's `Custom`, and each distinct answer as a byte for each node."""


def consult(plugins: Sequence[Plugin], pods: Sequence[PodView], nodes: Sequence[NodeView], is_ranked: bool) -> Answers:
    positions: dict[bytes, int] = {}

    def described(plugin: Plugin, weight: int) -> dict[str, object]:
        answers = [positions.setdefault(_ask(plugin, pod, nodes), len(positions)) for pod in pods]
        return {"name": plugin.name, "weight": weight, "answer_of_class": answers}

    scores = [plugin for plugin in plugins if isinstance(plugin, Score)]
    if is_ranked:
        scores.sort(key=lambda score: -score.weight)
    custom = {
        "filters": [described(plugin, 0) for plugin in plugins if isinstance(plugin, Filter)],
        "scores": [described(score, score.weight) for score in scores],
    }
    return json.dumps(custom), list(positions)


def _ask(plugin: Plugin, pod: PodView, nodes: Sequence[NodeView]) -> bytes:
    answer: Any = plugin.function(pod, nodes)
    subject = f"the plugin {plugin.name}, asked about {pod.namespace}/{pod.name},"
    if not isinstance(answer, Iterable) or isinstance(answer, Mapping | Set | str):
        raise InputError(f"{subject} gave a {type(answer).__name__}, not one value for each node in order")
    # An array's own conversion is much quicker than iterating over it.
    values = answer.tolist() if hasattr(answer, "tolist") else list(answer)
    if len(values) != len(nodes):
        raise InputError(f"{subject} gave {len(values)} values for {len(nodes)} nodes")
    highest, expected = (100, "a whole number from 0 to 100") if isinstance(plugin, Score) else (1, "True or False")
    if (packed := _as_bytes(values)) is not None and max(packed, default=0) <= highest:
        return packed
    # What only equals a whole number, such as 50.0 or an array library's boolean, passes here.
    for node, value in zip(nodes, values, strict=True):
        if value not in range(highest + 1):
            raise InputError(f"{subject} gave {reprlib.repr(value)} for {node.name}, not {expected}")
    return bytes(map(int, values))


def _as_bytes(values: list[Any]) -> bytes | None:
    try:
        return bytes(values)
    except (TypeError, ValueError):
        return None
