"""Gives each scheduler name its profile."""

import json
from dataclasses import dataclass
from functools import lru_cache

from kscale.cluster import Cluster
from kscale.documents import Documents
from kscale.options import Options
from kscale.profiles.configuration import Configuration


@dataclass(frozen=True)
class Profiles:
    encoded: str
    """The JSON of the engine's `Profiles`."""
    warnings: tuple[str, ...]


def find_profiles(cluster: Cluster, options: Options) -> Profiles:
    return _resolve(cluster._documents())


@lru_cache(maxsize=8)
def _resolve(documents: Documents) -> Profiles:
    warnings: list[str] = []
    by_name = Configuration().for_engine()
    for document in documents.of_kind("KubeSchedulerConfiguration"):
        if configuration := document.read(Configuration, warnings):
            by_name |= configuration.for_engine()
    profiles = [profile | {"name": name, "is_ranked": False} for name, profile in by_name.items()]
    return Profiles(json.dumps(profiles), tuple(warnings))
