"""The objects of a user's own file."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from benches.generator.boilerplate import Json


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
    """Leaves times as the text that they are in JSON."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.construct_scalar)


def read(path: Path) -> Iterator[Json]:
    """JSON or YAML, gzipped or not, of objects, lists or arrays."""
    content = path.read_bytes()
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    text = content.decode(json.detect_encoding(content)).lstrip()
    for document in _json_documents(text) if text.startswith(("{", "[")) else yaml.load_all(text, _Loader):
        yield from _objects(document, {})


def _json_documents(text: str) -> Iterator[Any]:
    while text:
        document, end = json.JSONDecoder().raw_decode(text)
        text = text[end:].lstrip()
        yield document


def _objects(value: Any, defaults: Json) -> Iterator[Json]:
    if isinstance(value, list):
        for item in value:
            yield from _objects(item, defaults)
    elif isinstance(value, dict) and "items" in value:
        # The items of a typed list have no kind of their own.
        kind = value.get("kind", "").removesuffix("List")
        yield from _objects(value["items"], {"apiVersion": value.get("apiVersion"), "kind": kind})
    elif isinstance(value, dict) and (obj := defaults | value).get("kind") and obj.get("apiVersion"):
        yield obj
