"""The expected answers in tests/cases."""

import gzip
import json
from functools import cache
from pathlib import Path

from tests.support.builders import Object

_FOLDER = Path(__file__).parents[1] / "cases"


@cache
def scheduler_cases() -> dict[str, Object]:
    return _by_name(gzip.decompress((_FOLDER / "scheduler.jsonl.gz").read_bytes()))


@cache
def plan_cases() -> dict[str, Object]:
    return _by_name((_FOLDER / "plans.jsonl").read_bytes())


def _by_name(lines: bytes) -> dict[str, Object]:
    return {case["name"]: case for case in map(json.loads, lines.splitlines())}
