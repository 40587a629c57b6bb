"""The base of the results that stay in the engine."""

import json
from typing import Any, TypeVar

from kscale import _core
from kscale.engine import engine_errors
from kscale.results.record import Record

RecordT = TypeVar("RecordT", bound=Record)


class Decision:
    _engine: _core.Plan | _core.Schedule

    def _section(self, key: str) -> Any:
        with engine_errors():
            return json.loads(self._engine.section(key))

    def _records(self, key: str, record: type[RecordT]) -> tuple[RecordT, ...]:
        return tuple(map(record._from_json, self._section(key)))
