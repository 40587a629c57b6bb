"""Fixtures for tests that use kscale as its users do: through files and the command."""

import json
from dataclasses import dataclass

import pytest

from kscale.adapters.cli import main


@dataclass(frozen=True)
class Finished:
    status: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command in this process."""
    for variable in ("FORCE_COLOR", "TTY_COMPATIBLE", "KSCALE_TRACEBACK"):
        monkeypatch.delenv(variable, raising=False)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Finished(status, *capsys.readouterr())

    return run


@pytest.fixture
def dump(tmp_path):
    """Writes objects as `kubectl get -o json` would, and returns the file."""

    def write(objects, name="dump.json"):
        path = tmp_path / name
        path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
        return path

    return write
