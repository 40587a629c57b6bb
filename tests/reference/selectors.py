"""Label selectors and node selectors."""

import re
from collections.abc import Mapping

from tests.reference.objects import Object, field, items


def meets(requirement: Object, labels: Mapping[str, str]) -> bool:
    value, values = labels.get(requirement["key"]), items(requirement, "values")
    match requirement["operator"]:
        case "In":
            return value in values
        case "NotIn":
            return value not in values
        case "Exists":
            return value is not None
        case "DoesNotExist":
            return value is None
        case "Gt":
            return _are_integers(value, values[0]) and int(value) > int(values[0])
        case "Lt":
            return _are_integers(value, values[0]) and int(value) < int(values[0])
    raise ValueError(f"unknown operator in {requirement}")


def _are_integers(*texts: str | None) -> bool:
    return all(text is not None and re.fullmatch(r"[+-]?\d+", text) for text in texts)


def selects(selector: Object | None, labels: Mapping[str, str]) -> bool:
    """An absent selector selects nothing, and an empty one everything."""
    if selector is None:
        return False
    has_labels = field(selector, "matchLabels", default={}).items() <= labels.items()
    return has_labels and all(meets(requirement, labels) for requirement in items(selector, "matchExpressions"))


def is_empty(selector: Object | None) -> bool:
    return selector is not None and not selector.get("matchLabels") and not selector.get("matchExpressions")


def selects_node(selector: Object | None, labels: Mapping[str, str], name: str | None) -> bool:
    """Any one term is enough, but an empty term selects nothing. Without a `name`, `matchFields` always hold."""
    if selector is None:
        return True
    return any(
        (term.get("matchExpressions") or term.get("matchFields"))
        and all(meets(requirement, labels) for requirement in items(term, "matchExpressions"))
        and (name is None or all(meets(entry, {"metadata.name": name}) for entry in items(term, "matchFields")))
        for term in items(selector, "nodeSelectorTerms")
    )
