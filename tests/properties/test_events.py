"""A store brought to a state by events answers as one loaded in that state."""

from copy import deepcopy
from random import Random

import pytest

import kscale
from tests.properties.answers import plan_of, verdicts_of
from tests.reference.objects import name, namespace
from tests.support import random_scheduling
from tests.support.builders import NOW, ZONE
from tests.support.random_autoscaling import autoscaled
from tests.support.random_pods import APPS, TAINTS, ZONES
from tests.support.seeds import seeds

every_seed = pytest.mark.parametrize("seed", seeds(15))


def _events(before, after, rng):
    """Shuffled, since each kind has its own watch: a pod may come before its node, or outlive it."""
    old, new = (
        {(obj["kind"], namespace(obj), name(obj)): obj for obj in objects if "metadata" in obj}
        for objects in (before, after)
    )
    events = [{"type": "DELETED", "object": obj} for identity, obj in old.items() if identity not in new]
    events += [
        {"type": "MODIFIED" if identity in old else "ADDED", "object": obj}
        for identity, obj in new.items()
        if obj != old.get(identity)
    ]
    return rng.sample(events, len(events))


def _edit(obj, rng, node_names):
    """A change of the kind that a running cluster sees all day."""
    metadata, spec, status = (obj.get(part, {}) for part in ("metadata", "spec", "status"))
    edits = {
        "Node": [
            (metadata.get("labels"), ZONE, rng.choice(ZONES)),
            (spec, "taints", rng.sample(TAINTS, rng.randint(0, 1))),
            (spec, "unschedulable", not spec.get("unschedulable")),
            (status.get("allocatable"), "cpu", rng.choice(["2", "12"])),
        ],
        "Pod": [
            (metadata.get("labels"), "app", rng.choice(APPS)),
            (metadata, "deletionTimestamp", NOW),
            (spec, "nodeName", spec.get("nodeName") or rng.choice(node_names)),
            (status, "phase", "Succeeded"),
        ],
        "Namespace": [(metadata.get("labels"), "team", rng.choice(["web", "data"]))],
        "PodDisruptionBudget": [(status, "disruptionsAllowed", rng.randint(0, 2))],
    }
    if obj["kind"] in edits:
        part, field, value = rng.choice(edits[obj["kind"]])
        part[field] = value


def _churned(objects, rng):
    """Some objects edited and some missing. The last node always stays, since its heartbeat is what tells the time."""
    nodes = [obj for obj in objects if obj["kind"] == "Node"]
    lasting = deepcopy([obj for obj in objects if obj is nodes[-1] or "metadata" not in obj or rng.random() > 0.08])
    for obj in rng.sample(lasting, len(lasting) // 4):
        _edit(obj, rng, [name(node) for node in nodes])
    return lasting


def _history(start, other, rng):
    """Churn, which brings back what the step before deleted; another cluster altogether; and the start again."""
    return [_churned(start, rng), _churned(start, rng), other, start]


def _decisions(cluster, options):
    # A store that has seen a kind knows it to be empty, where a fresh one warns that it is missing.
    return {section: value for section, value in plan_of(cluster, options).items() if section != "warnings"}


def _judgements(cluster, pods):
    return [{**verdict, "warnings": None} for verdict in verdicts_of(cluster, pods)]


@every_seed
def test_verdicts_follow_events(seed):
    rng, scenario = Random(seed), random_scheduling.probes(seed)
    state, cluster = scenario.objects, kscale.Cluster.from_objects(scenario.objects)
    # Fills whatever the engine caches, so that a stale entry would show.
    verdicts_of(cluster, scenario.pods)
    for following in _history(state, random_scheduling.probes(seed + 1).objects, rng):
        cluster.apply(_events(state, following, rng))
        state = following
        assert _judgements(cluster, scenario.pods) == _judgements(kscale.Cluster.from_objects(state), scenario.pods)


@every_seed
def test_plans_follow_events_given_one_by_one(seed):
    rng, case = Random(seed), autoscaled(seed)
    state, cluster = case.objects, kscale.Cluster.from_objects(case.objects)
    plan_of(cluster, case.options)
    for following in _history(state, autoscaled(seed + 1).objects, rng):
        for event in _events(state, following, rng):
            cluster.apply([event])
        state = following
        assert _decisions(cluster, case.options) == _decisions(kscale.Cluster.from_objects(state), case.options)


@every_seed
def test_a_fork_and_its_origin_go_their_own_ways(seed):
    rng, scenario = Random(seed), random_scheduling.probes(seed)
    origin = kscale.Cluster.from_objects(scenario.objects)
    verdicts_of(origin, scenario.pods)
    fork, untouched = origin.fork(), origin.fork()
    states = [_churned(scenario.objects, rng), _churned(scenario.objects, rng), scenario.objects]

    origin.apply(_events(scenario.objects, states[0], rng))
    fork.apply(_events(scenario.objects, states[1], rng))

    for cluster, state in zip([origin, fork, untouched], states, strict=True):
        assert _judgements(cluster, scenario.pods) == _judgements(kscale.Cluster.from_objects(state), scenario.pods)
