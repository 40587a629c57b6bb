"""Whether a node can reach a pod's bound volumes, and find or provision volumes for its other claims."""

from collections.abc import Iterator
from fractions import Fraction

from tests.reference import claims
from tests.reference.objects import Object, annotations, field, is_terminating, items, labels, name, namespace
from tests.reference.quantities import quantity
from tests.reference.selectors import selects, selects_node
from tests.reference.snapshot import Snapshot
from tests.support.builders import SELECTED_NODE

_NO_VOLUME = "node(s) didn't find available persistent volumes to bind"


def reaches(node: Object, volume: Object) -> bool:
    # The scheduler shows a volume only the node's labels, so `matchFields` restricts nothing here.
    return selects_node(field(volume, "spec", "nodeAffinity", "required"), labels(node), name=None)


def _requested(claim: Object) -> Fraction:
    return quantity(claim["spec"]["resources"]["requests"]["storage"])


def _size(volume: Object) -> Fraction:
    return quantity(volume["spec"]["capacity"]["storage"])


def _is_of_the_kind(volume: Object, claim: Object) -> bool:
    def kind(obj: Object) -> tuple[str, str, str]:
        mode = field(obj, "spec", "volumeMode", default="Filesystem")
        return claims.class_name(obj), mode, field(obj, "spec", "volumeAttributesClassName", default="")

    return kind(volume) == kind(claim) and _size(volume) >= _requested(claim) and not is_terminating(volume)


def _is_reserved_for(volume: Object, claim: Object) -> bool:
    holder = field(volume, "spec", "claimRef", default={})
    same_name = (holder.get("namespace"), holder.get("name")) == (namespace(claim), name(claim))
    return same_name and holder.get("uid") in (None, "", claim["metadata"].get("uid"))


def _is_open_to(volume: Object, claim: Object) -> bool:
    return (
        field(volume, "spec", "claimRef") is None
        and field(volume, "status", "phase") == "Available"
        and selects(field(claim, "spec", "selector", default={}), labels(volume))
        and set(claim["spec"]["accessModes"]) <= set(volume["spec"]["accessModes"])
    )


def static_matches(cluster: Snapshot, pod: Object, node: Object) -> list[tuple[Object, Object | None]]:
    """Each unbound claim with the existing volume that it would get on `node`, or None if one must be provisioned.

    The smallest claim chooses first and takes the smallest volume that will do; there is no backtracking.
    """
    unbound = [claim for claim in claims.of(cluster, pod) if not claims.is_bound(claim)]
    matches = [(claim, None) for claim in unbound if SELECTED_NODE in annotations(claim)]
    free = cluster.all("PersistentVolume")
    for claim in sorted((claim for claim in unbound if SELECTED_NODE not in annotations(claim)), key=_requested):
        of_the_kind = [volume for volume in free if _is_of_the_kind(volume, claim)]
        reserved = [volume for volume in of_the_kind if _is_reserved_for(volume, claim)]
        choices = reserved or [volume for volume in of_the_kind if _is_open_to(volume, claim)]
        chosen = min((volume for volume in choices if reaches(node, volume)), key=_size, default=None)
        free = [volume for volume in free if volume is not chosen]
        matches.append((claim, chosen))
    return matches


def _can_provision(storage_class: Object, node: Object) -> bool:
    topologies = items(storage_class, "allowedTopologies")
    allowed = not topologies or any(
        term.get("matchLabelExpressions")
        and all(labels(node).get(entry["key"]) in entry["values"] for entry in term["matchLabelExpressions"])
        for term in topologies
    )
    return allowed and storage_class["provisioner"] != "kubernetes.io/no-provisioner"


def _has_capacity(cluster: Snapshot, claim: Object, node: Object) -> bool:
    """Each claim is compared with the published capacity alone: claims are never added up."""
    driver = cluster.get("CSIDriver", claims.class_of(cluster, claim)["provisioner"]) or {}
    return not field(driver, "spec", "storageCapacity") or any(
        pool["storageClassName"] == claims.class_name(claim)
        and selects(pool.get("nodeTopology"), labels(node))
        and quantity(pool.get("maximumVolumeSize") or pool.get("capacity") or 0) >= _requested(claim)
        for pool in cluster.all("CSIStorageCapacity")
    )


def _check_bound(cluster: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    for claim in filter(claims.is_bound, claims.of(cluster, pod)):
        volume = claims.volume_of(cluster, claim)
        if volume is None:
            yield "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)"
            return
        if not reaches(node, volume):
            yield "node(s) didn't match PersistentVolume's node affinity"
            return


def _check_unbound(cluster: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    to_provision = [claim for claim, volume in static_matches(cluster, pod, node) if volume is None]
    if any(annotations(claim).get(SELECTED_NODE, name(node)) != name(node) for claim in to_provision):
        yield _NO_VOLUME
        return
    for claim in to_provision:
        if not _can_provision(claims.class_of(cluster, claim), node):
            yield _NO_VOLUME
            return
        if not _has_capacity(cluster, claim, node):
            yield "node(s) did not have enough free storage"
            return


def check(cluster: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    yield from _check_bound(cluster, pod, node)
    yield from _check_unbound(cluster, pod, node)
