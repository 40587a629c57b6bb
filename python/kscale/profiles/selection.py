"""Gives each scheduler name its profile."""

import json
from dataclasses import dataclass
from functools import lru_cache

from kscale.cluster import Cluster
from kscale.documents import Documents
from kscale.errors import OptionError
from kscale.options import Options
from kscale.profiles.built_in import BUILT_IN
from kscale.profiles.caveats import caveats
from kscale.profiles.configuration import KIND, Configuration, EngineProfile
from kscale.profiles.file import read_file
from kscale.syntax import DEFAULT_SCHEDULER

_ASSUMED_DEFAULT = (
    f"{KIND}: there is no profile {DEFAULT_SCHEDULER}, so its pods get the default one; --profile=NAME picks another."
)


@dataclass(frozen=True)
class Profiles:
    encoded: str
    """The JSON of the engine's `Profiles`."""
    warnings: tuple[str, ...]


def find_profiles(cluster: Cluster, options: Options) -> Profiles:
    path = options.scheduler_config_file
    return _resolve(read_file(path) if path else cluster._documents(), options.profile, options.ranked)


@lru_cache(maxsize=8)
def _resolve(documents: Documents, assignments: tuple[tuple[str, str], ...], is_ranked: bool) -> Profiles:
    warnings: list[str] = []
    configured: dict[str, EngineProfile] = {}
    for document in documents.of_kind(KIND):
        if configuration := document.read(Configuration, warnings):
            configured |= configuration.for_engine()
            warnings += caveats(configuration)
    # A configuration without it is that of a second scheduler, which runs beside the default one.
    known = {DEFAULT_SCHEDULER: BUILT_IN["spread"], **BUILT_IN, **configured}
    assigned = {scheduler: _named(profile, known) for scheduler, profile in assignments}
    if configured and DEFAULT_SCHEDULER not in configured | assigned:
        warnings.append(_ASSUMED_DEFAULT)
    profiles = [profile | {"name": name, "is_ranked": False} for name, profile in (known | assigned).items()]
    if is_ranked:
        profiles = [_ranked(profile) for profile in profiles]
    return Profiles(json.dumps(profiles, ensure_ascii=False), tuple(dict.fromkeys(warnings)))


def _named(name: str, known: dict[str, EngineProfile]) -> EngineProfile:
    if name not in known:
        raise OptionError("profile", f"there is no profile {name!r}, only {', '.join(map(repr, sorted(known)))}")
    return known[name]


def _ranked(profile: EngineProfile) -> EngineProfile:
    for plugin, weight in profile["scores"]:
        if weight < 0:
            raise OptionError("ranked", f"{plugin} has a negative weight in {profile['name']}, and so no rank")
    return profile | {"is_ranked": True, "scores": sorted(profile["scores"], key=lambda score: -score[1])}
