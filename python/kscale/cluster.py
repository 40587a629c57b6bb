"""The state of a cluster, held by the engine."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

from kscale import _core
from kscale.documents import Documents
from kscale.engine import engine_errors
from kscale.errors import InputError
from kscale.objects import encode_events, encode_objects
from kscale.results import Summary

Progress = Callable[[int, int], object]


@dataclass(eq=False, repr=False)
class Cluster:
    """Nodes, pods and all that bears on them. Make one with `load` or `from_objects`."""

    _engine: _core.Cluster
    _sources: tuple[str, ...]
    _load_seconds: float
    _last_documents: Documents | None = None

    @classmethod
    def load(cls, *paths: str | os.PathLike[str], progress: Progress | None = None) -> "Cluster":
        """Read files, folders, and `"-"` for standard input. Where an object is given twice, the later one wins.

        `progress` is called with the number of bytes read, and the number expected or 0.
        """
        if not paths:
            raise InputError("Cluster.load needs at least one path")
        for path in paths:
            if not isinstance(path, str | os.PathLike):
                raise InputError(f"Cluster.load takes paths, each as an argument, not a {type(path).__name__}")
        return cls._read([os.fspath(path) for path in paths], perf_counter(), progress)

    @classmethod
    def from_objects(cls, objects: Iterable[Any]) -> "Cluster":
        """Take dicts as the API server writes them, or the `kubernetes` client's models. Lists are unpacked."""
        started = perf_counter()
        return cls._read([("objects", encode_objects(objects, "objects"))], started, None)

    def fork(self) -> "Cluster":
        """An independent copy. It shares storage with this cluster, so it is cheap at any size."""
        with engine_errors():
            return replace(self, _engine=self._engine.fork())

    def apply(self, events: Iterable[Mapping[str, Any]]) -> None:
        """Apply watch events, such as `{"type": "DELETED", "object": node}`, in place: all of them, or none."""
        encoded = encode_events(events, "events")
        with engine_errors():
            self._engine.apply(encoded)

    @property
    def summary(self) -> Summary:
        with engine_errors():
            return Summary._from_json(json.loads(self._engine.summary()))

    @property
    def warnings(self) -> tuple[str, ...]:
        """What is missing from the input, then what was skipped in it."""
        with engine_errors():
            return tuple(self._engine.warnings())

    def __repr__(self) -> str:
        summary = self.summary
        return f"Cluster(nodes={summary.nodes}, pods={summary.pods}, pending_pods={summary.pending_pods})"

    def __copy__(self) -> "Cluster":
        return self.fork()

    def __deepcopy__(self, memo: object) -> "Cluster":
        return self.fork()

    @classmethod
    def _read(cls, sources: Sequence[str | tuple[str, bytes]], started: float, progress: Progress | None) -> "Cluster":
        with engine_errors():
            engine = _core.Cluster.load(sources, progress)
        names = tuple(source if isinstance(source, str) else source[0] for source in sources)
        return cls(engine, names, perf_counter() - started)

    def _documents(self) -> Documents:
        """The same object for as long as no document changes."""
        version = self._engine.documents_version()
        documents = self._last_documents
        if documents is None or documents.version != version:
            self._last_documents = documents = Documents(version, self._engine.documents())
        return documents
