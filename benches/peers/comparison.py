"""One job on one cluster, given to kscale and then to each peer. Only one of them runs at a time."""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benches.generator.boilerplate import Json
from benches.peers import cluster_autoscaler, kube_scheduler, ours
from benches.peers.loaded_plane import LoadedPlane
from benches.peers.outcome import Job, Outcome
from tests.live import binaries
from tests.live.api import ApiError


@dataclass(frozen=True)
class Subject:
    name: str
    file: Path
    objects: Callable[[], Iterable[Json]]


@dataclass(frozen=True)
class Comparison:
    catalog: Path
    autoscaler: Path | None
    autoscaler_flags: Sequence[str]
    time_limit: float
    logs: Path | None

    def run(self, subject: Subject, job: Job) -> list[Outcome]:
        """kscale's outcome comes first."""
        if job == "schedule":
            outcomes = [ours.schedule(subject.file)]
            for name in kube_scheduler.SETTINGS if outcomes[0].status == "finished" else ():
                measure = partial(kube_scheduler.run, name=name, time_limit=self.time_limit)
                outcomes.append(self._peer(name, subject, job, measure))
            return outcomes
        outcome, groups = ours.plan(subject.file, job, self.catalog)
        if self.autoscaler is None:
            return [outcome, Outcome(cluster_autoscaler.NAME, "absent", note="give it with --cluster-autoscaler")]
        measure = partial(
            cluster_autoscaler.run, job=job, groups=groups, time_limit=self.time_limit, more_flags=self.autoscaler_flags
        )
        return [outcome, self._peer(cluster_autoscaler.NAME, subject, job, measure)]

    def _peer(self, name: str, subject: Subject, job: Job, measure: Callable[[LoadedPlane], Outcome]) -> Outcome:
        """A peer changes the cluster, so each gets a control plane of its own."""
        try:
            installed = binaries.install()
        except binaries.UnavailableError as error:
            return Outcome(name, "absent", note=str(error))
        with tempfile.TemporaryDirectory(prefix="kscale-peers-") as temporary:
            folder, started = Path(temporary), time.monotonic()
            _say(f"{subject.name}, {job}: loading a control plane for {name}")
            try:
                with LoadedPlane(self._gather_programs(installed, folder / "bin"), folder, subject.objects()) as plane:
                    set_up_seconds = time.monotonic() - started
                    _say(f"  loaded in {set_up_seconds:.0f} s; it now has up to {self.time_limit:.0f} s")
                    outcome = measure(plane)
                return replace(outcome, raw=outcome.raw | {"set_up_seconds": set_up_seconds})
            except (RuntimeError, OSError, ApiError) as error:
                _say(f"  {name} failed: {error}")
                return Outcome(name, "failed", note=str(error).splitlines()[0].rstrip(":"), raw={"error": str(error)})
            finally:
                self._keep_logs(folder, f"{subject.name}-{job}-{name}".replace(",", "").replace(" ", "-"))

    def _gather_programs(self, installed: Path, folder: Path) -> Path:
        folder.mkdir()
        for program in ("etcd", "kube-apiserver", "kube-scheduler"):
            (folder / program).symlink_to((installed / program).resolve())
        if self.autoscaler:
            (folder / cluster_autoscaler.PROGRAM).symlink_to(self.autoscaler.resolve())
        return folder

    def _keep_logs(self, folder: Path, run_name: str) -> None:
        if self.logs:
            (self.logs / run_name).mkdir(parents=True, exist_ok=True)
            for log in folder.glob("*.log"):
                shutil.copy(log, self.logs / run_name)


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
