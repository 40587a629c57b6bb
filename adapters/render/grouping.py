"""Gathers alike things, so that a page stays short at any size."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)


def largest_first(items: Iterable[T], key: Callable[[T], Key]) -> list[tuple[Key, list[T]]]:
    """Groups of equal size stay in the order met."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return sorted(groups.items(), key=lambda group: -len(group[1]))
