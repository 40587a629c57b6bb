"""The real kube-scheduler on the pending pods, timed by its own histogram of filtering and scoring."""

from contextlib import closing

from benches.peers.loaded_plane import LoadedPlane
from benches.peers.observing import peak_bytes, polls
from benches.peers.outcome import Outcome
from tests.live.api import Api
from tests.live.control_plane import free_ports

# percentageOfNodesToScore, where 0 leaves the share to the scheduler.
SETTINGS = {"kube-scheduler, all nodes": 100, "kube-scheduler, sampling": 0}
_HISTOGRAM = "scheduler_scheduling_algorithm_duration_seconds"


def run(plane: LoadedPlane, name: str, time_limit: float) -> Outcome:
    (port,) = free_ports(1)
    configuration = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "percentageOfNodesToScore": SETTINGS[name],
        "profiles": plane.scheduler_profiles,
    }
    flags = (f"--secure-port={port}", f"--cert-dir={plane.folder}", "--authorization-always-allow-paths=/metrics")

    def fetch() -> bytes:
        with closing(Api(port, plane.folder / "kube-scheduler.crt", token="")) as api:
            return api.request("GET", "/metrics")

    status, attempts, seconds, refused = "cut off", 0, 0.0, 0
    with plane.run_scheduler(configuration, *flags) as scheduler:
        for metrics in polls(scheduler, fetch, "scheduler_", time_limit):
            previous, attempts = attempts, int(metrics.total(f"{_HISTOGRAM}_count"))
            seconds = metrics.total(f"{_HISTOGRAM}_sum")
            refused = int(metrics.total("scheduler_schedule_attempts_total", result="unschedulable"))
            # The last pod leaves the queue before it is counted.
            if attempts == previous > 0 and not metrics.total("scheduler_pending_pods", queue="active"):
                status = "finished"
                break
        peak = peak_bytes(scheduler)
    return Outcome(
        name,
        status,
        seconds=seconds / attempts if attempts else None,
        peak_bytes=peak,
        pods_placed=attempts - refused,
        note=f"the mean of {attempts:,} attempts",
        raw={"attempts": attempts, "algorithm_seconds": seconds, "configuration": configuration},
    )
