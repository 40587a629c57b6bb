"""Which node groups of a Kubernetes cluster must grow, which nodes can go, and why the others stay.

    cluster = kscale.Cluster.load("dump.json")
    plan = kscale.plan(cluster, kscale.Options(max_nodes_total=500))

The names in `__all__` are the public interface. Every module below this one is private.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

__version__ = "0.1.0"

__all__ = [
    "Cluster",
    "EngineError",
    "InputError",
    "KscaleError",
    "OptionError",
    "Options",
    "Plan",
    "Schedule",
    "Verdict",
    "explain",
    "plan",
    "schedule",
]

if _TYPE_CHECKING:
    from kscale.cluster import Cluster
    from kscale.errors import EngineError, InputError, KscaleError, OptionError
    from kscale.options import Options
    from kscale.planning import explain, plan, schedule
    from kscale.results import Plan, Schedule, Verdict
else:
    # Imported on first use, so that `kscale --help` does not wait for pydantic.
    _HOMES = {
        "Cluster": "cluster",
        "EngineError": "errors",
        "InputError": "errors",
        "KscaleError": "errors",
        "OptionError": "errors",
        "Options": "options",
        "Plan": "results",
        "Schedule": "results",
        "Verdict": "results",
        "explain": "planning",
        "plan": "planning",
        "schedule": "planning",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'kscale' has no attribute {name!r}")
        globals()[name] = value = getattr(_import_module(f"kscale.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
