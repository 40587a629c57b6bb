"""`schedule`, `explain` and `capacity`: profiles go to the engine as data, and its answer comes back typed."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from kscale import _core
from kscale.cluster import Cluster
from kscale.engine import engine_errors
from kscale.errors import OptionError
from kscale.objects import encode_object
from kscale.options import Options
from kscale.profiles import Profiles, find_profiles
from kscale.results import Capacity, PodView, Schedule, Verdict
from kscale.results.sections import Timings
from kscale.scheduling.consulting import Answers, consult
from kscale.scheduling.plugins import Plugin, checked
from kscale.syntax import MAX_COUNT

_DEFAULTS = Options()


def schedule(cluster: Cluster, options: Options | None = None, *, plugins: Iterable[Plugin] = ()) -> Schedule:
    """Where every pending pod goes on the nodes that exist, and whom it preempts."""
    started = perf_counter()
    options = options or _DEFAULTS
    asked = _prepare(cluster, None, options, plugins)
    with engine_errors():
        decided = asked.engine.schedule(asked.profiles.encoded, asked.answers, options.seed)
        warnings = (*asked.engine.warnings(), *asked.profiles.warnings)
    timings = Timings(load_seconds=cluster._load_seconds, decide_seconds=perf_counter() - started)
    return Schedule(decided, warnings, timings)


def explain(
    cluster: Cluster, pod: str | Any, options: Options | None = None, *, plugins: Iterable[Plugin] = ()
) -> Verdict:
    """Where a pod fits and how each node scores, or else why none does and whom it could preempt.

    `pod` is `"namespace/name"`, or any Pod, even a new one.
    """
    subject, options = _subject(pod), options or _DEFAULTS
    asked = _prepare(cluster, subject, options, plugins)
    with engine_errors():
        answer = asked.engine.explain(subject, asked.profiles.encoded, asked.answers, options.seed)
    return Verdict._from_json(asked.with_warnings(answer))


def capacity(
    cluster: Cluster,
    pod: str | Any,
    options: Options | None = None,
    *,
    plugins: Iterable[Plugin] = (),
    limit: int = 1_000_000,
) -> Capacity:
    """How many more copies of a pod fit, up to `limit`. `pod` is `"namespace/name"`, or any Pod."""
    if type(limit) is not int or not 0 <= limit <= MAX_COUNT:
        raise OptionError("limit", f"{limit!r} is not a whole number from 0 to {MAX_COUNT}")
    subject = _subject(pod)
    asked = _prepare(cluster, subject, options or _DEFAULTS, plugins)
    with engine_errors():
        answer = asked.engine.capacity(subject, asked.profiles.encoded, asked.answers, limit)
    return Capacity._from_json(asked.with_warnings(answer))


@dataclass(frozen=True)
class _Asked:
    engine: _core.Cluster
    profiles: Profiles
    answers: Answers | None

    def with_warnings(self, answer: str) -> dict[str, Any]:
        fields: dict[str, Any] = json.loads(answer)
        return fields | {"warnings": [*self.profiles.warnings, *fields["warnings"]]}


def _subject(pod: object) -> str | bytes:
    return pod if isinstance(pod, str) else encode_object(pod, "pod")


def _prepare(cluster: Cluster, pod: str | bytes | None, options: Options, plugins: Iterable[Plugin]) -> _Asked:
    """For one pod, or for all that are pending."""
    plugins = checked(plugins)
    with engine_errors():
        profiles = find_profiles(cluster, options)
        if not plugins:
            return _Asked(cluster._engine, profiles, None)
        # Answers go by position, so neither another thread nor a plugin may change the nodes and pods they are about.
        snapshot = cluster.fork()
        views = snapshot._engine.pending_class_views() if pod is None else f"[{snapshot._engine.pod_view(pod)}]"
    pods = [PodView._from_json(view) for view in json.loads(views)]
    return _Asked(snapshot._engine, profiles, consult(plugins, pods, snapshot.nodes(), options.ranked))
