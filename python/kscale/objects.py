"""Kubernetes objects in Python, as the JSON that the engine reads."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from kscale.errors import InputError

# The class name of a model of the `kubernetes` package is its kind, after a version: V1Pod, V1beta1DeviceClass.
_VERSION_PREFIX = re.compile(r"^[A-Za-z]*?V[0-9]+(?:(?:alpha|beta)[0-9]+)?")


def encode_objects(objects: object, origin: str) -> bytes:
    """A JSON array of `objects`, which may also be a single object or list object."""
    return _encode([_as_object(item, f"{origin}[{index}]") for index, item in enumerate(_each(objects))], origin)


def encode_object(item: object, origin: str) -> bytes:
    return _encode(_as_object(item, origin), origin)


def encode_additions(objects: object, origin: str) -> bytes:
    """The watch events that add `objects`."""
    items = (_as_object(item, f"{origin}[{index}]") for index, item in enumerate(_each(objects)))
    return _encode([{"type": "ADDED", "object": item} for item in items], origin)


def encode_events(events: object, origin: str) -> bytes:
    encoded = []
    for index, event in enumerate(_each(events)):
        if not isinstance(event, Mapping) or "type" not in event or "object" not in event:
            raise InputError(f'{origin}[{index}]: a watch event is a mapping with "type" and "object"')
        # The client's Watch adds the server's own JSON, which has the fields that its models lack.
        item = event.get("raw_object") or event["object"]
        encoded.append({"type": event["type"], "object": _as_object(item, f"{origin}[{index}]")})
    return _encode(encoded, origin)


def _each(items: object) -> Iterable[object]:
    if isinstance(items, Iterable) and not isinstance(items, Mapping | str | bytes) and not _is_model(items):
        # An empty document of a YAML stream loads as None.
        return (item for item in items if item is not None)
    return [items]


def _is_model(value: object) -> bool:
    return hasattr(type(value), "attribute_map")


def _as_object(item: Any, origin: str) -> Mapping[str, Any]:
    if _is_model(item):
        # The client leaves out the kind of a list's items.
        fields = {"kind": _VERSION_PREFIX.sub("", type(item).__name__), **_model_fields(item)}
        if "items" in fields:
            fields["items"] = [_as_object(member, origin) for member in fields["items"]]
        return fields
    if not isinstance(item, Mapping):
        raise InputError(f"{origin}: expected a dict or a model of the kubernetes client, not {type(item).__name__}")
    if "api_version" in item:
        raise InputError(f"{origin}: its keys are in snake case; pass the model itself, not its to_dict()")
    return item


def _model_fields(model: Any) -> dict[str, Any]:
    fields = ((key, getattr(model, attribute)) for attribute, key in model.attribute_map.items())
    return {key: value for key, value in fields if value is not None}


def _encode(value: object, origin: str) -> bytes:
    try:
        return to_json(value, fallback=_as_json)
    except PydanticSerializationError as error:
        raise InputError(f"{origin}: cannot be written as JSON: {str(error).rpartition('Error: ')[2]}") from None


def _as_json(value: object) -> object:
    if _is_model(value):
        return _model_fields(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}")
