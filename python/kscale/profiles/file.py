"""The file of `--scheduler-config-file`."""

from functools import lru_cache
from pathlib import Path

from kscale import _core
from kscale.documents import Documents
from kscale.errors import InputError
from kscale.profiles.configuration import KIND

_MAX_BYTES = 16 << 20


def read_file(path: Path) -> Documents:
    """The same object for as long as the file's content does not change."""
    try:
        source = path.expanduser()
        content = _read_pipe(source, source.stat().st_ino) if source.is_fifo() else _read(source)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > _MAX_BYTES:
        raise InputError(f"{path}: a {KIND} may have at most {_MAX_BYTES >> 20} MiB")
    return _parse(str(path), content)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_MAX_BYTES + 1)


@lru_cache(maxsize=4)
def _read_pipe(path: Path, inode: int) -> bytes:
    """A shell's `<(...)` can be read only once, and one command may ask several questions."""
    return _read(path)


@lru_cache(maxsize=4)
def _parse(origin: str, content: bytes) -> Documents:
    documents = Documents(0, _core.Cluster.load([(origin, content)]).documents())
    if not documents.of_kind(KIND):
        raise InputError(f"{origin}: holds no {KIND}")
    return documents
