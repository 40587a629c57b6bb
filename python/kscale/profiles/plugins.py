"""The plugins of kube-scheduler 1.34, and where each can run."""

from difflib import get_close_matches

RELEASE = "1.34"

_FILTER = frozenset({"preFilter", "filter"})
_SCORE = frozenset({"preScore", "score"})

# In the order of the default profile, which enables every one through multiPoint.
DEFAULT_PLUGINS = {
    "SchedulingGates": frozenset({"preEnqueue"}),
    "PrioritySort": frozenset({"queueSort"}),
    "NodeUnschedulable": frozenset({"filter"}),
    "NodeName": frozenset({"filter"}),
    "TaintToleration": _SCORE | {"filter"},
    "NodeAffinity": _FILTER | _SCORE,
    "NodePorts": _FILTER,
    "NodeResourcesFit": _FILTER | _SCORE,
    "VolumeRestrictions": _FILTER,
    "NodeVolumeLimits": _FILTER,
    "VolumeBinding": _FILTER | _SCORE | {"reserve", "preBind"},
    "VolumeZone": _FILTER,
    "PodTopologySpread": _FILTER | _SCORE,
    "InterPodAffinity": _FILTER | _SCORE,
    "DynamicResources": _FILTER | {"preEnqueue", "postFilter", "reserve", "preBind"},
    "DefaultPreemption": frozenset({"preEnqueue", "postFilter"}),
    "NodeResourcesBalancedAllocation": _SCORE,
    "ImageLocality": frozenset({"score"}),
    "DefaultBinder": frozenset({"bind"}),
}
DEFAULT_WEIGHTS = {"TaintToleration": 3, "NodeAffinity": 2, "PodTopologySpread": 2, "InterPodAffinity": 2}

# NodeRemoval is kscale's own.
EXTENSION_POINTS = DEFAULT_PLUGINS | {"NodeRemoval": frozenset({"score"})}

_TOPOLOGICAL = {"PodTopologySpread", "InterPodAffinity"}
# At each of two points: the earlier point, and the plugins that fail a pod unless they ran there too.
PREPARED_BY = {
    "filter": ("preFilter", _TOPOLOGICAL | {"NodePorts", "NodeResourcesFit", "VolumeRestrictions", "VolumeBinding"}),
    "score": ("preScore", _TOPOLOGICAL | {"TaintToleration"}),
}

_LATER_PLUGINS = frozenset(
    {
        "DeferredPodScheduling",
        "GangScheduling",
        "NodeDeclaredFeatures",
        "PodGroupPodsCount",
        "TopologyPlacementGenerator",
    }
)
_LATER_POINTS = frozenset({"placementGenerate", "placementFeasible", "placementScore", "podGroupPostFilter"})
REMOVED_PLUGINS = frozenset({"AzureDiskLimits", "CinderLimits", "EBSLimits", "GCEPDLimits", "SelectorSpread"})


def is_known(name: str) -> bool:
    return name in EXTENSION_POINTS or name in _LATER_PLUGINS


def is_later(name: str, point: str) -> bool:
    """Whether it takes a later release to run this plugin at this point."""
    return name in _LATER_PLUGINS or point in _LATER_POINTS or (name, point) == ("DynamicResources", "score")


def check_known(name: str) -> str:
    if is_known(name):
        return name
    if name in REMOVED_PLUGINS:
        raise ValueError(f"the plugin {name} was removed before Kubernetes {RELEASE}")
    hints = [f" (did you mean {near}?)" for near in get_close_matches(name, EXTENSION_POINTS, n=1)]
    raise ValueError(f"kube-scheduler {RELEASE} has no plugin {name!r}" + "".join(hints))
