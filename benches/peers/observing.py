"""Watching a peer from outside: its metrics, its memory, and whether it is still there."""

import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.live.api import ApiError
from tests.live.control_plane import Program

# Serving metrics takes a little from the peer, so not too often.
_POLL_SECONDS = 1


class Metrics:
    def __init__(self, text: str, prefix: str) -> None:
        wanted = "\n".join(line for line in text.splitlines() if line.startswith(prefix) and "_bucket{" not in line)
        self.samples = [sample for family in text_string_to_metric_families(wanted) for sample in family.samples]

    def total(self, name: str, **labels: str) -> float:
        return sum(s.value for s in self.samples if s.name == name and labels.items() <= s.labels.items())


def polls(program: Program, fetch: Callable[[], bytes], prefix: str, seconds: float) -> Iterator[Metrics]:
    """The program's metrics, again and again until the time is up."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        if (status := program.process.poll()) is not None:
            raise RuntimeError(f"it exited with status {status}:\n{program.log.read_text()[-2000:]}")
        try:
            text = fetch().decode()
        except (OSError, ApiError):
            # It is not listening yet.
            continue
        yield Metrics(text, prefix)


def peak_bytes(program: Program) -> int | None:
    """None outside Linux."""
    status = Path(f"/proc/{program.process.pid}/status")
    peak = re.search(r"VmHWM:\s*(\d+) kB", status.read_text()) if status.exists() else None
    return int(peak[1]) * 1024 if peak else None
