"""Loads the files of `-f`, with a progress bar if that takes long."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from time import monotonic
from typing import TYPE_CHECKING

import kscale

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.3


def load(files: Sequence[str]) -> kscale.Cluster:
    if not files:
        raise kscale.InputError("live clusters are not supported yet; give a dump with -f PATH, or try `kscale demo`")
    if "-" in files and sys.stdin and sys.stdin.isatty():
        raise kscale.InputError("-f - reads standard input, but nothing is piped into it")
    if not sys.stderr.isatty():
        return kscale.Cluster.load(*files)
    with _LateProgressBar() as progress:
        return kscale.Cluster.load(*files, progress=progress)


class _LateProgressBar(ExitStack):
    """Appears only once a load has proved slow, and leaves nothing behind."""

    def __init__(self) -> None:
        super().__init__()
        self._started = monotonic()
        self._bar: Progress | None = None

    def __call__(self, bytes_read: int, bytes_expected: int) -> None:
        if monotonic() - self._started < _QUIET_SECONDS:
            return
        if self._bar is None:
            self._bar = self.enter_context(_new_bar())
            self._bar.add_task("Reading", total=bytes_expected or None, completed=bytes_read)
        self._bar.update(self._bar.task_ids[0], total=bytes_expected or None, completed=bytes_read)


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

    columns = TextColumn("{task.description}"), BarColumn(), DownloadColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
