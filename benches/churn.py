"""Watch events of a cluster in which pods come and go."""

import json
import random
from collections.abc import Iterator
from copy import deepcopy

from benches.fleets import Fleet
from benches.generator.boilerplate import UNSCHEDULABLE, Json

EACH_KIND = 25


def batches(fleet: Fleet, count: int) -> Iterator[list[Json]]:
    """Pods are deleted, replaced by pending ones, and resized, and the replacements of the batch before are bound.

    So every batch but the first has 100 events, and each leaves 25 more pods pending than the fleet began with.
    """
    pods = _running_replicas(fleet, 2 * EACH_KIND * count)
    to_bind: list[Json] = []
    for _ in range(count):
        deleted, resized = ([pods.pop() for _ in range(EACH_KIND)] for _ in range(2))
        replacements = [_replacement(pod) for pod in deleted]
        yield [
            *({"type": "MODIFIED", "object": pod} for pod in to_bind),
            *({"type": "DELETED", "object": pod} for pod in deleted),
            *({"type": "ADDED", "object": _pending(pod)} for pod in replacements),
            *({"type": "MODIFIED", "object": _with_less_cpu(pod)} for pod in resized),
        ]
        to_bind = replacements


def _running_replicas(fleet: Fleet, count: int) -> list[Json]:
    def candidates() -> Iterator[bytes]:
        return (line for line in fleet.lines() if b'"nodeName"' in line and b'"kind":"ReplicaSet"' in line)

    # Two passes, so that the fleet is never in memory.
    chance = random.Random(fleet.seed)
    chosen = set(chance.sample(range(sum(1 for _ in candidates())), count))
    pods = [json.loads(line) for index, line in enumerate(candidates()) if index in chosen]
    chance.shuffle(pods)
    return pods


def _replacement(pod: Json) -> Json:
    metadata = pod["metadata"]
    return pod | {"metadata": metadata | {"name": f"{metadata['name']}-next", "uid": metadata["uid"][::-1]}}


def _pending(pod: Json) -> Json:
    spec = {key: value for key, value in pod["spec"].items() if key != "nodeName"}
    return pod | {"spec": spec, "status": UNSCHEDULABLE}


def _with_less_cpu(pod: Json) -> Json:
    resized = deepcopy(pod)
    requests = resized["spec"]["containers"][0]["resources"]["requests"]
    requests["cpu"] = f"{int(requests['cpu'].removesuffix('m')) * 4 // 5}m"
    return resized
