"""What a manifest brings along does not hide what the dump lacks."""

import kscale
from tests.support.builders import budget, claim, node, pod


def unapplied(obj):
    metadata = {key: value for key, value in obj["metadata"].items() if key not in ("uid", "creationTimestamp")}
    return {key: value for key, value in obj.items() if key != "status"} | {"metadata": metadata}


def warnings_about(kind, *objects):
    user = pod("db", node="n1", volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}])
    return [text for text in kscale.Cluster.from_objects([node("n1"), user, *objects]).warnings if kind in text]


def test_a_manifest_with_a_budget():
    assert warnings_about("PodDisruptionBudgets", unapplied(budget("web", allowed=1)))
    assert not warnings_about("PodDisruptionBudgets", budget("web", allowed=1))


def test_a_manifest_with_a_claim():
    assert warnings_about("PersistentVolumeClaims", unapplied(claim("other")))
    assert not warnings_about("PersistentVolumeClaims", unapplied(claim("data")))
