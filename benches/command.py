"""The `kscale` command in a process of its own."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from benches.generator.boilerplate import Json

KSCALE = (sys.executable, "-m", "kscale.adapters.cli")
# By default these would stop the packing of the larger fleets. Cluster Autoscaler takes the same flags.
LIMITS = {"cores_total": "0:2000000000", "memory_total": "0:2000000000"}
LIMIT_FLAGS = tuple(f"--{name.replace('_', '-')}={value}" for name, value in LIMITS.items())


class CommandError(Exception):
    pass


@dataclass(frozen=True)
class Finished:
    answer: Json
    load_seconds: float
    decide_seconds: float
    peak_bytes: int


def run(
    *arguments: str | Path, environment: Mapping[str, str] | None = None, stdin: IO[bytes] | None = None
) -> Finished:
    command = [sys.executable, Path(__file__).with_name("peak_memory.py"), *KSCALE, *arguments, "-o", "json"]
    process = subprocess.run(command, stdin=stdin, capture_output=True, env={**os.environ, **(environment or {})})
    if process.returncode:
        raise CommandError(process.stderr.decode(errors="replace").strip())
    output, peak_bytes = process.stdout.rsplit(maxsplit=1)
    answer = json.loads(output)
    timings = answer.pop("timings")
    return Finished(answer, timings["loadSeconds"], timings["decideSeconds"], int(peak_bytes))
