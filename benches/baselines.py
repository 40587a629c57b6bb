"""Work that kscale's times are held against. It is measured in the same run, since machines and their load differ."""

import gzip
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from time import perf_counter
from typing import IO

try:
    import simdjson
except ImportError:
    simdjson = None

_SIMDJSON_MAX_BYTES = 2**32 - 1


def best_seconds(work: Callable[[], object], rounds: int) -> float:
    def once() -> float:
        started = perf_counter()
        # Held until the clock is read, so that freeing it is not counted.
        _result = work()
        return perf_counter() - started

    return min(once() for _ in range(rounds))


def simdjson_seconds(path: Path, rounds: int) -> float | None:
    """The best warm parse of bytes already in memory, building no objects. None where simdjson cannot do it."""
    if simdjson is None or path.stat().st_size > _SIMDJSON_MAX_BYTES:
        return None
    content, parser = path.read_bytes(), simdjson.Parser()
    # The first parse allocates the parser's buffers.
    return best_seconds(lambda: parser.parse(content), 1 + rounds)


def decompress(path: Path) -> None:
    with gzip.open(path) as stream:
        _drain(stream)


def read_through_pipe(path: Path) -> None:
    with piped(path) as stream:
        _drain(stream)


@contextmanager
def piped(path: Path) -> Iterator[IO[bytes]]:
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as writer:
        yield writer.stdout


def _drain(stream: BufferedIOBase) -> None:
    buffer = bytearray(2**20)
    while stream.readinto(buffer):
        pass
