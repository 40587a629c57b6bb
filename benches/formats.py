"""A fleet in the other forms in which people keep a dump."""

import gzip
import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from benches.fleets import Fleet

_PLAIN_SCALAR = re.compile(r"(?!(?:true|false|yes|no|on|off|null|y|n)$)[a-z/][\w./:@-]*(?<!:)", re.IGNORECASE)


def indented(fleet: Fleet) -> Path:
    """As kubectl prints JSON: keys in order, four spaces a level."""

    def write(file: BinaryIO) -> None:
        separator = '{\n    "apiVersion": "v1",\n    "items": ['
        for item in fleet.objects():
            text = "\n" + json.dumps(item, indent=4, sort_keys=True)
            file.write((separator + text.replace("\n", "\n        ")).encode())
            separator = ","
        file.write(b'\n    ],\n    "kind": "List",\n    "metadata": {\n        "resourceVersion": ""\n    }\n}\n')

    return fleet.cached("indented.json", write)


def gzipped(fleet: Fleet) -> Path:
    def write(file: BinaryIO) -> None:
        with fleet.file().open("rb") as plain, gzip.open(file, "wb", compresslevel=6) as compressed:
            shutil.copyfileobj(plain, compressed)

    return fleet.cached("json.gz", write)


def as_yaml(fleet: Fleet) -> Path:
    """In kubectl's block style. PyYAML would take many minutes to write a large fleet."""

    def write(file: BinaryIO) -> None:
        file.write(b"apiVersion: v1\nitems:\n")
        for item in fleet.objects():
            file.write("".join(_block([item], "")).encode())
        file.write(b'kind: List\nmetadata:\n  resourceVersion: ""\n')

    return fleet.cached("yaml", write)


def _block(value: object, indent: str) -> Iterator[str]:
    if isinstance(value, list) and value:
        for element in value:
            first, *rest = _block(element, indent + "  ")
            yield f"{indent}- {first.lstrip()}"
            yield from rest
    elif isinstance(value, dict) and value:
        for key, member in sorted(value.items()):
            if member and isinstance(member, dict | list):
                yield f"{indent}{key}:\n"
                yield from _block(member, indent + "  " * isinstance(member, dict))
            else:
                yield f"{indent}{key}: {_scalar(member)}\n"
    else:
        yield f"{indent}{_scalar(value)}\n"


def _scalar(value: object) -> str:
    return value if isinstance(value, str) and _PLAIN_SCALAR.fullmatch(value) else json.dumps(value)
