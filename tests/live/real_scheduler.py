"""Asking the real kube-scheduler about pods, one at a time.

The pods are created behind a scheduling gate, which is lifted from each in its turn. To judge a pod without changing
the cluster, the scheduler runs as a user who may neither bind nor evict: it decides, says so, and then fails to act.
"""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from tests.live import extender, loading, volume_controller
from tests.live.control_plane import ADMIN, ControlPlane, Program
from tests.reference.objects import Object, condition, field, key, node_name
from tests.support.random_scheduling import Scenario

ONLOOKER = "onlooker"
ONLOOKER_RIGHTS = [
    {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]},
    {"apiGroups": ["*"], "resources": ["pods/status", "events"], "verbs": ["create", "patch"]},
]
_SCORE = re.compile(r'"Plugin scored node for pod" pod="(.+?)" plugin="(.+?)" node="(.+?)" score=(-?\d+)')
# What the plugins that run after a failure append, the last of them when the pod was refused outright.
_AFTER_THE_FILTERS = re.compile(r"(?<=\.) (no new claims to deallocate|preemption: |not found).*")


@dataclass(frozen=True)
class Answer:
    """The first five fields are those of a recorded probe."""

    pod: Object
    feasible: list[str]
    scores: dict[str, dict[str, int]]
    message: str | None
    victims: dict[str, list[str]]
    # Where the pod was bound, or the node that preemption picked.
    chosen: str | None


@dataclass(frozen=True)
class Step:
    answer: Answer
    # What binding the pod did to it and to claims and volumes.
    events: list[Object]


def judge_each(plane: ControlPlane, scenario: Scenario) -> tuple[list[Object], list[Answer]]:
    """The objects as they were stored, and the answer for each pod alone."""
    with _session(plane, scenario, ONLOOKER) as session:
        return session.objects, [session.judge(pod) for pod in session.pods]


def bind_in_turn(plane: ControlPlane, scenario: Scenario) -> tuple[list[Object], list[Step]]:
    """The objects as they were stored at the start, and what became of each pod."""
    with _session(plane, scenario, ADMIN) as session:
        return session.objects, [session.bind(pod) for pod in session.pods]


@contextmanager
def _session(plane: ControlPlane, scenario: Scenario, user: str) -> Iterator["_Session"]:
    (configuration,) = [obj for obj in scenario.objects if obj["kind"] == "KubeSchedulerConfiguration"]
    gated = [_gated(pod) for pod in scenario.pods]
    loading.replace_all(plane.api, [obj for obj in [*scenario.objects, *gated] if obj is not configuration])
    with extender.serve() as listener:
        settings = {**configuration, "extenders": [listener.settings()]}
        with plane.run_scheduler(settings, "--vmodule=schedule_one=10", user=user) as scheduler:
            yield _Session(plane, scheduler, listener, configuration, scenario.pods)


def _gated(pod: Object) -> Object:
    spec = {**pod["spec"], "schedulingGates": [{"name": "example.com/turn"}]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": pod["metadata"], "spec": spec}


def _outcome(pod: Object) -> Object | None:
    scheduled = condition(pod, "PodScheduled")
    return None if scheduled.get("reason") == "SchedulingGated" else scheduled


class _Session:
    def __init__(
        self,
        plane: ControlPlane,
        scheduler: Program,
        listener: extender.Extender,
        configuration: Object,
        pods: list[Object],
    ) -> None:
        self._api, self._scheduler, self._listener = plane.api, scheduler, listener
        stored = loading.read(self._api)
        stored_pods = {key(obj): obj for obj in stored if obj["kind"] == "Pod"}
        self._pod_keys = {pod["metadata"]["uid"]: key(pod) for pod in stored_pods.values()}
        self.objects = [configuration, *(obj for obj in stored if not field(obj, "spec", "schedulingGates"))]
        self.pods = [self._as_if_never_gated(stored_pods[key(pod)], pod) for pod in pods]
        # Picking a node cancels the weaker nominations on it, which would change the cluster for the next pod.
        self._has_nominees = any(field(pod, "status", "nominatedNodeName") for pod in stored_pods.values())

    def judge(self, pod: Object) -> Answer:
        released = self._release(pod, may_nominate=not self._has_nominees)
        with closing(self._api.watch(released)) as versions:
            answer = self._answer(pod, next(filter(_outcome, versions)))
        self._api.delete(pod)
        return answer

    def bind(self, pod: Object) -> Step:
        def is_settled() -> bool:
            volume_controller.complete_bindings(self._api)
            return bool(_outcome(self._api.get(pod)))

        before = self._storage()
        self._release(pod, may_nominate=False)
        self._scheduler.wait_until(is_settled)
        settled = self._api.get(pod)
        events = [
            {"type": "MODIFIED" if uid in before else "ADDED", "object": obj}
            for uid, obj in self._storage().items()
            if obj != before.get(uid)
        ]
        if node_name(settled):
            events.append({"type": "ADDED", "object": settled})
        else:
            self._api.delete(pod)
        return Step(self._answer(pod, settled), events)

    @staticmethod
    def _as_if_never_gated(stored: Object, original: Object) -> Object:
        # The API server's own time has whole seconds, too coarse to keep the pods in order.
        metadata = {**stored["metadata"], "creationTimestamp": original["metadata"]["creationTimestamp"]}
        spec = {name: value for name, value in stored["spec"].items() if name != "schedulingGates"}
        return {**stored, "metadata": metadata, "spec": spec, "status": {"phase": "Pending"}}

    def _release(self, pod: Object, *, may_nominate: bool) -> Object:
        self._listener.attempt = extender.Attempt(pod["metadata"]["uid"], may_nominate)
        return self._api.patch(pod, {"spec": {"schedulingGates": None}})

    def _storage(self) -> dict[str, Object]:
        kinds = ("PersistentVolume", "PersistentVolumeClaim")
        return {obj["metadata"]["uid"]: obj for kind in kinds for obj in self._api.list("v1", kind)}

    def _answer(self, pod: Object, settled: Object) -> Answer:
        attempt = self._listener.attempt
        scores: dict[str, dict[str, int]] = {}
        for scored_pod, plugin, node, score in _SCORE.findall(self._scheduler.log.read_text()):
            if scored_pod == key(pod):
                scores.setdefault(node, {})[plugin] = int(score)
        return Answer(
            pod=pod,
            feasible=attempt.feasible,
            scores=scores,
            message=None if attempt.feasible else _AFTER_THE_FILTERS.sub("", _outcome(settled)["message"]),
            victims={node: sorted(self._pod_keys[uid] for uid in uids) for node, uids in attempt.victim_uids.items()},
            chosen=node_name(settled) or field(settled, "status", "nominatedNodeName"),
        )
