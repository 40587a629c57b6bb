"""The rest of Cluster Autoscaler's flags: those that cannot change a plan, and those that kscale must refuse."""

from collections.abc import Callable

import click

from kscale.adapters.cli.pflag import Boolean, Flag
from kscale.syntax import parse_count, parse_duration

# A plan is the whole destination, so waiting periods count as over and limits on pace do not apply.
PACE_DURATIONS = """
    scan-interval new-pod-scale-up-delay scale-down-unneeded-time scale-down-unready-time scale-down-delay-after-add
    scale-down-delay-after-delete scale-down-delay-after-failure unremovable-node-recheck-timeout
    scale-down-simulation-timeout initial-node-group-backoff-duration max-node-group-backoff-duration
    node-group-backoff-reset-timeout max-nodegroup-binpacking-duration max-binpacking-time max-pod-eviction-time
    node-delete-delay-after-taint node-deletion-batcher-interval node-deletion-candidate-ttl
    node-deletion-delay-timeout max-bulk-soft-taint-time salvo-scale-up-budget
"""
PACE_COUNTS = """
    max-nodes-per-scaleup max-scale-down-parallelism max-drain-parallelism max-empty-bulk-delete
    max-graceful-termination-sec max-bulk-soft-taint-count scale-down-candidates-pool-min-count
"""
PACE_BOOLEANS = """
    frequent-loops-enabled scale-down-delay-type-local parallel-scale-up salvo-scale-up fastpath-binpacking-enabled
    dynamic-node-delete-delay-after-taint-enabled
"""

# How a controller connects, logs and acts.
OPERATION_VALUES = """
    cloud-provider cloud-config kubeconfig context kubernetes kube-client-qps kube-client-burst kube-api-content-type
    user-agent cluster-name address status-config-map-name max-inactivity max-failing-time max-startup-time estimator
    drain-priority-config node-info-cache-expire-time cluster-snapshot-parallelism predicate-parallelism
    scale-down-candidates-pool-ratio scale-down-non-empty-candidates-count gce-concurrent-refreshes
    gce-mig-instances-min-refresh-wait-time grpc-expander-cert grpc-expander-url pod-injection-limit
    check-capacity-processor-instance check-capacity-provisioning-request-batch-timebox
    check-capacity-provisioning-request-max-batch-size provisioning-request-initial-backoff-time
    provisioning-request-max-backoff-cache-size provisioning-request-max-backoff-time bypassed-scheduler-names
    v vmodule stderrthreshold logging-format log-flush-frequency feature-gates leader-elect-lease-duration
    leader-elect-renew-deadline leader-elect-retry-period leader-elect-resource-lock leader-elect-resource-name
    leader-elect-resource-namespace
"""
OPERATION_BOOLEANS = """
    clusterapi-cloud-config-authoritative leader-elect write-status-configmap emit-per-nodegroup-metrics
    record-duplicated-events cordon-node-before-terminating daemonset-eviction-for-empty-nodes
    daemonset-eviction-for-occupied-nodes async-node-groups aws-use-static-instance-list
    bulk-mig-instances-listing-enabled capacity-buffer-controller-enabled capacity-buffer-pod-dry-run-enabled
    check-capacity-batch-processing debugging-snapshot-enabled enable-csi-node-aware-scheduling
    enable-dynamic-resource-allocation force-delete-failed-nodes force-delete-unregistered-nodes force-ds
    max-node-skip-eval-time-tracker-enabled node-removal-latency-tracking-enabled profiling regional
    scaleup-simulation-for-skipped-node-groups-enabled scale-from-unschedulable logtostderr alsologtostderr
"""

UNSUPPORTED_VALUES = "allowed-scheduler-names"
UNSUPPORTED_BOOLEANS = """
    capacity-buffer-pod-injection-enabled capacity-quotas-enabled enable-proactive-scaleup
    enable-provisioning-requests
"""


def other_flags() -> list[Flag]:
    return [
        *_hidden(Flag, PACE_DURATIONS, type=parse_duration),
        *_hidden(Flag, PACE_COUNTS, type=parse_count),
        *_hidden(Flag, OPERATION_VALUES),
        *_hidden(Boolean, PACE_BOOLEANS + OPERATION_BOOLEANS),
        *_hidden(Flag, UNSUPPORTED_VALUES, callback=_refuse),
        *_hidden(Boolean, UNSUPPORTED_BOOLEANS, callback=_refuse),
    ]


def _hidden(declare: Callable[..., Flag], names: str, **settings: object) -> list[Flag]:
    return [declare(f"--{name}", heading="", hidden=True, expose_value=False, **settings) for name in names.split()]


def _refuse(context: click.Context, flag: click.Parameter, value: object) -> None:
    if value:
        raise click.UsageError(f"{flag.opts[0]} would change the plan, and kscale does not support it", context)
