"""Kubernetes quantities as exact numbers."""

import re
from fractions import Fraction
from functools import cache

_SUFFIXES = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate(["n", "u", "m", "", *"kMGTPE"], start=-3)},
    **{f"{letter}i": Fraction(1024) ** power for power, letter in enumerate("KMGTPE", start=1)},
}


@cache
def quantity(text: str | int) -> Fraction:
    parts = re.fullmatch(r"([+-]?[\d.]+(?:[eE][+-]?\d+)?)([a-zA-Z]*)", str(text))
    if parts is None:
        raise ValueError(f"not a quantity: {text!r}")
    return Fraction(parts[1]) * _SUFFIXES[parts[2]]
