"""The zone and region labels of bound volumes, which predate their node affinity."""

from collections.abc import Iterator

from tests.reference import claims
from tests.reference.objects import Object, labels
from tests.reference.snapshot import Snapshot

# A volume's label, and the node label that answers for it when the node lacks the same one.
_FALLBACKS = {
    f"{prefix}/{level}": f"topology.kubernetes.io/{level}"
    for prefix in ("topology.kubernetes.io", "failure-domain.beta.kubernetes.io")
    for level in ("zone", "region")
}


def check(cluster: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    if _FALLBACKS.keys().isdisjoint(labels(node)):
        return
    volumes = [claims.volume_of(cluster, claims.find(cluster, pod, name)) for name in claims.named_claims(pod)]
    if any(
        labels(node).get(key, labels(node).get(_FALLBACKS[key])) not in places.split("__")
        for volume in filter(None, volumes)
        for key, places in labels(volume).items()
        if key in _FALLBACKS
    ):
        yield "node(s) had no available volume zone"
