"""Filters and scores that an embedding program adds to every profile."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from kscale.errors import OptionError
from kscale.profiles.plugins import is_known
from kscale.results import NodeView, PodView
from kscale.syntax import MAX_COUNT


@dataclass(frozen=True)
class Filter:
    """`function(pod, nodes)` says of each node, in order, whether the pod may run there.

    It is called once for each class of alike pods, before any of them is placed.
    """

    name: str
    function: Callable[[PodView, Sequence[NodeView]], Iterable[bool]]

    def __post_init__(self) -> None:
        _check(self.name, self.function)


@dataclass(frozen=True)
class Score:
    """`function(pod, nodes)` gives each node, in order, a whole number from 0 to 100, which `weight` multiplies.

    It is called once for each class of alike pods, before any of them is placed.
    """

    name: str
    function: Callable[[PodView, Sequence[NodeView]], Iterable[int]]
    weight: int = 1

    def __post_init__(self) -> None:
        _check(self.name, self.function)
        if type(self.weight) is not int or not 1 <= self.weight <= MAX_COUNT:
            raise OptionError("plugins", f"the weight of {self.name} is not a whole number from 1 to {MAX_COUNT}")


Plugin = Filter | Score


def checked(plugins: Plugin | Iterable[Plugin]) -> list[Plugin]:
    listed = list(plugins) if isinstance(plugins, Iterable) else [plugins]
    seen = set()
    for plugin in listed:
        if not isinstance(plugin, Plugin):
            raise OptionError("plugins", f"expected a kscale.Filter or kscale.Score, not a {type(plugin).__name__}")
        # As in kube-scheduler, a filter and a score may share a name.
        if (identity := (isinstance(plugin, Score), plugin.name)) in seen:
            raise OptionError("plugins", f"{plugin.name} is given twice")
        seen.add(identity)
    return listed


def _check(name: object, function: object) -> None:
    if not isinstance(name, str) or not name or not name.isprintable():
        raise OptionError("plugins", f"{name!r} is not a name")
    if is_known(name):
        raise OptionError("plugins", f"{name} is the name of a built-in plugin")
    if not callable(function):
        raise OptionError("plugins", f"the function of {name} cannot be called")
