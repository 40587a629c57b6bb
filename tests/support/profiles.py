"""KubeSchedulerConfigurations as dicts, and those that the tests hold against the real scheduler."""

from tests.support.builders import GPU, HOSTNAME, PREFERRED, REQUIRED, ZONE, Object, node_selector, requirement
from tests.support.random_pods import POOLS, RACK, ZONES


def configuration(*profiles: Object, **fields: object) -> Object:
    header = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
    return {**header, "profiles": list(profiles), **fields}


def on(*names: str, **weights: int) -> Object:
    weighted = ({"name": name, "weight": weight} for name, weight in weights.items())
    return {"enabled": [*({"name": name} for name in names), *weighted]}


def off(*names: str) -> Object:
    return {"disabled": [{"name": name} for name in names]}


def plugins(**points: Object) -> Object:
    """A profile with these plugin sets."""
    return {"plugins": points}


def arguments(**by_plugin: Object) -> Object:
    """A profile with these plugin arguments."""
    return {"pluginConfig": [{"name": name, "args": args} for name, args in by_plugin.items()]}


def strategy(kind: str, *points: tuple[int, int], **fields: object) -> Object:
    shape = [{"utilization": utilization, "score": score} for utilization, score in points]
    curve = {"requestedToCapacityRatio": {"shape": shape}} if points else {}
    return arguments(NodeResourcesFit={"scoringStrategy": {"type": kind, **curve, **fields}})


def default_spread(*constraints: Object, defaulting: str = "List") -> Object:
    return arguments(PodTopologySpread={"defaultingType": defaulting, "defaultConstraints": list(constraints)})


def constraint(key: str = ZONE, when: str = "DoNotSchedule", **fields: object) -> Object:
    return {"topologyKey": key, "maxSkew": 1, "whenUnsatisfiable": when, **fields}


def added_affinity(*requirements: Object) -> Object:
    return arguments(NodeAffinity={"addedAffinity": {REQUIRED: node_selector(*requirements)}})


def balanced(*resources: Object) -> Object:
    return arguments(NodeResourcesBalancedAllocation={"resources": list(resources)})


_PREFERENCES = [
    {"weight": 30, "preference": {"matchExpressions": [requirement("pool", "In", POOLS[0])]}},
    {"weight": 70, "preference": {"matchFields": [requirement("metadata.name", "NotIn", "node-1")]}},
]
_VOLUME_FILTERS = ("VolumeRestrictions", "NodeVolumeLimits", "VolumeZone")

# Profiles that the scheduler runs, each of which changes some of its answers.
SETTINGS = {
    "node-filters-off": plugins(filter=off("TaintToleration", "NodeUnschedulable", "NodePorts", "NodeResourcesFit")),
    "topology-filters-off": plugins(filter=off("PodTopologySpread", "InterPodAffinity")),
    "plugins-off": plugins(multiPoint=off("NodeAffinity", "VolumeBinding", "ImageLocality", *_VOLUME_FILTERS)),
    "filters-off-but-not-their-prefilters": plugins(filter=off("NodeAffinity", "VolumeBinding", *_VOLUME_FILTERS)),
    "prefilters-off-but-not-their-filters": plugins(preFilter=off("NodeAffinity", "NodeVolumeLimits", "VolumeZone")),
    "prescores-off": plugins(preScore=off("NodeAffinity", "NodeResourcesFit", "NodeResourcesBalancedAllocation")),
    "filters-reordered": plugins(filter=on("InterPodAffinity", "NodeResourcesFit", "NodePorts") | off("NodePorts")),
    "weights": plugins(
        multiPoint=on("TaintToleration", ImageLocality=7, NodeAffinity=9) | off("NodeAffinity"),
        score=on("PodTopologySpread", ImageLocality=4, InterPodAffinity=-3),
    ),
    "few-plugins": plugins(
        multiPoint=on("PrioritySort", "DefaultBinder", "SchedulingGates", "NodeResourcesFit", "NodePorts") | off("*"),
        filter=on("TaintToleration"),
        score=on(ImageLocality=2) | off("*"),
    ),
    "added-affinity": arguments(
        NodeAffinity={
            "addedAffinity": {REQUIRED: node_selector(requirement(ZONE, "NotIn", ZONES[0])), PREFERRED: _PREFERENCES}
        }
    ),
    "ignored-resources": arguments(NodeResourcesFit={"ignoredResources": [GPU, "cpu", "hugepages-2Mi"]}),
    "ignored-resource-groups": arguments(NodeResourcesFit={"ignoredResourceGroups": ["nvidia.com"]}),
    "default-spread": default_spread(
        constraint(nodeTaintsPolicy="Honor", minDomains=3),
        constraint(HOSTNAME, "ScheduleAnyway", nodeAffinityPolicy="Ignore", matchLabelKeys=["version"]),
        constraint(RACK, "ScheduleAnyway", maxSkew=2),
    ),
    "no-default-spread": default_spread(),
    "three-balanced-resources": balanced({"name": "cpu"}, {"name": "memory"}, {"name": "ephemeral-storage"}),
    "balanced-gpus": balanced({"name": "cpu"}, {"name": "memory"}, {"name": GPU}),
    "pod-affinity": arguments(
        InterPodAffinity={"hardPodAffinityWeight": 0, "ignorePreferredTermsOfExistingPods": True}
    ),
    "no-preemption": plugins(postFilter=off("DefaultPreemption")),
}

# Profiles that the scheduler refuses at start-up, each with part of kscale's error.
REFUSED = {
    "unknown-plugin": (
        plugins(score=on("NodeResourceFit")),
        "score.enabled[0].name: kube-scheduler 1.34 has no plugin",
    ),
    "removed-plugin": (plugins(multiPoint=on("EBSLimits")), "EBSLimits was removed"),
    "wrong-point": (plugins(score=on("NodePorts")), "plugins.score: NodePorts is not a plugin for score"),
    "enabled-twice": (plugins(filter=on("NodePorts", "NodePorts")), "plugins.filter: NodePorts is listed twice"),
    "no-queue": (plugins(multiPoint=off("*")), "queueSort is left without a plugin"),
    "no-binder": (plugins(bind=off("*")), "bind is left without a plugin"),
    "unknown-point": (plugins(scoring=on("ImageLocality")), "plugins.scoring: no such field"),
    "weight-as-text": (plugins(score=on(ImageLocality="5")), "enabled[0].weight: '5' should be a valid integer"),
    "unknown-argument": (arguments(InterPodAffinity={"weight": 1}), "args.weight: no such field"),
    "wrong-kind": (arguments(InterPodAffinity={"kind": "NodeAffinityArgs"}), "should be InterPodAffinityArgs"),
    "configured-twice": ({"pluginConfig": [{"name": "NodeAffinity", "args": {}}] * 2}, "NodeAffinity is listed twice"),
    "affinity-weight": (arguments(InterPodAffinity={"hardPodAffinityWeight": 101}), "hardPodAffinityWeight: 101"),
    "unknown-strategy": (strategy("Fullest"), "scoringStrategy.type: 'Fullest'"),
    "no-strategy": (arguments(NodeResourcesFit={"scoringStrategy": {}}), "scoringStrategy.type: is missing"),
    "no-shape": (strategy("RequestedToCapacityRatio"), "needs requestedToCapacityRatio.shape"),
    "falling-shape": (strategy("RequestedToCapacityRatio", (50, 1), (50, 2)), "shape: utilization must rise"),
    "high-shape": (strategy("RequestedToCapacityRatio", (0, 11)), "shape[0].score: 11"),
    "resource-weight": (strategy("MostAllocated", resources=[{"name": "cpu", "weight": 101}]), "weight: 101"),
    "ignored-name": (arguments(NodeResourcesFit={"ignoredResources": ["a b"]}), "ignoredResources[0]: 'a b'"),
    "ignored-group": (arguments(NodeResourcesFit={"ignoredResourceGroups": [GPU]}), "the part before the slash"),
    "balanced-weight": (balanced({"name": "cpu", "weight": 2}), "the weight of cpu must be 1"),
    "balanced-twice": (balanced({"name": "cpu"}, {"name": "cpu"}), "resources: cpu is listed twice"),
    "system-constraints": (default_spread(constraint(), defaulting="System"), "needs defaultingType: List"),
    "skew": (default_spread(constraint(maxSkew=0)), "defaultConstraints[0].maxSkew: 0"),
    "spread-selector": (default_spread(constraint(labelSelector={})), "labelSelector: cannot be set"),
    "spread-twice": (default_spread(constraint(), constraint()), "with DoNotSchedule is listed twice"),
    "no-values": (added_affinity(requirement(ZONE, "In")), "matchExpressions[0]: In needs values"),
    "no-number": (added_affinity(requirement(ZONE, "Gt", "x")), "Gt needs one whole number"),
    "no-candidates": (
        arguments(DefaultPreemption={"minCandidateNodesPercentage": 0, "minCandidateNodesAbsolute": 0}),
        "cannot both be 0",
    ),
    "bind-timeout": (arguments(VolumeBinding={"bindTimeoutSeconds": -1}), "bindTimeoutSeconds: -1"),
    "percentage": ({"percentageOfNodesToScore": 101}, "percentageOfNodesToScore: 101"),
}

# Plugins that the scheduler starts without the earlier step that they need, and that then fail the pod.
UNPREPARED = {
    **dict.fromkeys(
        ["NodePorts", "NodeResourcesFit", "VolumeRestrictions", "VolumeBinding", "PodTopologySpread"], "preFilter"
    ),
    **dict.fromkeys(["TaintToleration", "InterPodAffinity"], "preScore"),
}
