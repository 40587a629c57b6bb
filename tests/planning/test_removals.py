"""Which nodes go."""

from tests.planning.cases import OPTION, Case, big, deleting, edit, full, idle_and_busy, table, tainted, unready
from tests.support import builders as b
from tests.support.builders import GPU, SAFE_TO_EVICT, ZONE, budget, group, workload

GOES = ["idle"]
EVICTABLE = {SAFE_TO_EVICT: "true"}
SCRATCH = [{"name": "scratch", "emptyDir": {}}]
ROLLOUT = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": "web", "uid": "1"}}


def web(**options):
    return idle_and_busy() + workload("web", on=["idle"], **options)


def lone(**options):
    return [*idle_and_busy(), b.pod("web-0", node="idle", **options)]


def gpu_node(used):
    pods = workload("train", on=["idle"], requests={GPU: str(used)})
    return group("g", nodes=["idle", "busy"], gpus=4) + pods + workload("base", on=["busy"], requests={GPU: "3"})


def with_volume(**where):
    return [b.claim("data", volume="pv"), b.volume("pv", claim="data", **where)]


def two_zones():
    return group("a", nodes=["idle"], zone="a") + group("b", nodes=["busy"], zone="b", min_size=1)


UTILIZATION = {
    "at the threshold": Case(web(memory="8Gi"), down=GOES),
    "just above it": Case(web(memory="8193Mi")),
    "a lower threshold": Case(web(cpu="1"), "--scale-down-utilization-threshold=0.2"),
    "the group's threshold": Case(
        idle_and_busy(annotations={OPTION + "scaledownutilizationthreshold": "0.2"})
        + workload("web", on=["idle"], cpu="1")
    ),
    "a threshold of zero": Case(idle_and_busy(), "--scale-down-utilization-threshold=0", down=GOES),
    "daemons count": Case(web(kind="DaemonSet", cpu="3")),
    "daemons ignored": Case(web(kind="DaemonSet", cpu="3"), "--ignore-daemonsets-utilization", down=GOES),
    "ignored daemons shrink the node": Case(
        web(cpu="1200m") + workload("agent", kind="DaemonSet", on=["idle"], cpu="2"), "--ignore-daemonsets-utilization"
    ),
    "mirror pods ignored": Case(
        lone(cpu="3", annotations={"kubernetes.io/config.mirror": "x"}), "--ignore-mirror-pods-utilization", down=GOES
    ),
    "few GPUs in use": Case(gpu_node(1), down=GOES),
    "a lower GPU threshold": Case(gpu_node(1), "--scale-down-gpu-utilization-threshold=0.2"),
    "disabled": Case(idle_and_busy(), "--scale-down-enabled=false"),
}

BLOCKERS = {
    "a bare pod that is safe to evict": Case(lone(annotations=EVICTABLE), down=GOES),
    "a custom controller": Case(lone(owner=ROLLOUT)),
    "a custom controller by flag": Case(
        lone(owner=ROLLOUT), "--skip-nodes-with-custom-controller-pods=false", down=GOES
    ),
    "a missing controller": Case(idle_and_busy() + workload("web", on=["idle"])[1:]),
    "too few replicas": Case(web(), "--min-replica-count=2"),
    "a Job": Case(web(kind="Job"), down=GOES),
    "until completion": Case(web(kind="Job", annotations={SAFE_TO_EVICT: "on-completion"})),
    "a finished bare pod": Case(edit(lone(), "Pod", "web-0", status={"phase": "Failed"}), down=GOES),
    "a pod stuck terminating": Case(deleting(lone(cpu="3"), "Pod", "web-0", b.CREATED), down=GOES),
    "a daemon by annotation": Case(
        lone(cpu="2", annotations={"cluster-autoscaler.kubernetes.io/daemonset-pod": "true"}), down=GOES
    ),
    "a pinned daemon": Case(web(kind="DaemonSet", annotations={SAFE_TO_EVICT: "false"})),
    "a system pod with a budget": Case(
        [*web(namespace="kube-system"), budget("web", allowed=1, namespace="kube-system")], down=GOES
    ),
    "a system pod by flag": Case(web(namespace="kube-system"), "--skip-nodes-with-system-pods=false", down=GOES),
    "an old system pod": Case(web(namespace="kube-system"), "--blocking-system-pod-distruption-timeout=1h", down=GOES),
    "a directory in memory": Case(web(volumes=[{"name": "tmp", "emptyDir": {"medium": "Memory"}}]), down=GOES),
    "local storage by flag": Case(web(volumes=SCRATCH), "--skip-nodes-with-local-storage=false", down=GOES),
    "local storage partly listed": Case(
        web(
            volumes=[*SCRATCH, {"name": "logs", "hostPath": {"path": "/var/log"}}],
            annotations={b.SAFE_TO_EVICT_LOCAL_VOLUMES: "scratch"},
        )
    ),
}

BUDGETS = {
    "of another namespace": Case([*web(), budget("web", allowed=0, namespace="other")], down=GOES),
    "an empty selector selects all": Case([*web(), budget("all", allowed=0, selector={})]),
    "no selector selects none": Case([*web(), budget("none", allowed=0, selector=None)], down=GOES),
    "of a daemon": Case([*web(kind="DaemonSet"), budget("web", allowed=0)], down=GOES),
    "of an expendable pod": Case([*web(priority=-100), budget("web", allowed=0)]),
    "an unready pod of a healthy workload": Case([*web(ready=False), budget("web", allowed=0)], down=GOES),
    "an unready pod of a broken workload": Case(
        edit([*web(ready=False), budget("web", allowed=0)], "PodDisruptionBudget", "web", status={"currentHealthy": 0})
    ),
    "a pod that has not started": Case(
        edit([*web(), budget("web", allowed=0)], "Pod", "web-0", status={"phase": "Pending"}), down=GOES
    ),
}

PLACES = {
    "a tainted node": Case(tainted(web(), "busy", "team")),
    "a cordoned node": Case(edit(web(), "Node", "busy", spec={"unschedulable": True})),
    "an unmanaged node": Case([*group("g", nodes=GOES), b.node("other"), *workload("web", on=GOES)], down=GOES),
    "an anti-affinity of the other pod": Case(
        web() + workload("db", on=["busy"], affinity=b.pod_affinity("web", anti=True))
    ),
    "a port in use": Case(web(host_port=80) + workload("db", on=["busy"], host_port=80)),
    "pods that move together": Case(web(affinity=b.pod_affinity("db")) + workload("db", on=GOES), down=GOES),
    "room that a pending pod needs": Case(web(cpu="1") + big(1, "db", cpu="1", nodeSelector={b.HOSTNAME: "busy"})),
    "an expendable pod's room": Case(web() + workload("spare", on=["busy"], cpu="1500m", priority=-100), down=GOES),
    "an expendable pod's room without preemption": Case(
        web(preemptionPolicy="Never") + workload("spare", on=["busy"], cpu="1500m", priority=-100)
    ),
    "empty before used": Case(group("g", nodes=["idle", "used"], min_size=1) + workload("web", on=["used"]), down=GOES),
    "a pending pod goes to the used node": Case(
        group("g", nodes=["idle", "used"]) + workload("web", on=["used"], pending=1), down=GOES
    ),
    "the only place of a choosy pod": Case(
        [
            *group("g", nodes=GOES, cpu="10", labels={"disk": "ssd"}),
            b.node("a", cpu="2", labels={"disk": "ssd"}),
            b.node("b", cpu="2"),
            *workload("web", on=GOES, cpu="2"),
            *workload("db", on=GOES, cpu="1", nodeSelector={"disk": "ssd"}),
        ],
        down=GOES,
    ),
    "four nodes into one": Case(group("g", nodes=list("abcd")) + workload("web", on=list("abcd"), cpu="1"), down=3),
    "one group shrinks as another grows": Case(
        group("a", nodes=GOES, cpu="1") + full("b", "n1") + big(1), up={"b": 1}, down=GOES
    ),
    "a pod that fits nowhere holds nothing": Case(idle_and_busy() + big(1, cpu="9"), down=GOES, unschedulable=1),
    "a volume's zone": Case(two_zones() + workload("db", on=GOES, claims=["data"]) + with_volume(zone="a")),
    "an unused zonal volume": Case(two_zones() + with_volume(zone="a"), down=GOES),
    "a local volume on an unready node": Case(unready(idle_and_busy(), "idle") + with_volume(node="idle")),
    "an unclaimed local volume": Case([*idle_and_busy(), b.volume("pv", node="idle")], down=GOES),
    "a released local volume": Case(
        edit(idle_and_busy() + with_volume(node="idle")[1:], "PersistentVolume", "pv", status={"phase": "Released"}),
        down=GOES,
    ),
    "an attach limit": Case([*web(claims=["data"]), *with_volume(), b.csi_node("busy", attach_limit=0)]),
    "a claim for one pod": Case(
        [*web(claims=["data"]), b.claim("data", volume="pv", access="ReadWriteOncePod"), b.volume("pv", claim="data")],
        down=GOES,
    ),
    "the last node of a spread zone": Case(
        two_zones() + workload("web", on=["idle", "busy"], topologySpreadConstraints=[b.spread("web", ZONE)])
    ),
    "a spread that honours taints": Case(
        two_zones()
        + workload("web", on=["idle", "busy"], topologySpreadConstraints=[b.spread("web", nodeTaintsPolicy="Honor")]),
        down=GOES,
    ),
    "a pod that tolerates the drain": Case(
        group("g", nodes=GOES) + workload("web", on=GOES, tolerations=[{"operator": "Exists"}])
    ),
}


@table(UTILIZATION)
def test_utilization(case, check):
    check(case)


@table(BLOCKERS)
def test_blockers(case, check):
    check(case)


@table(BUDGETS)
def test_budgets(case, check):
    check(case)


@table(PLACES)
def test_places(case, check):
    check(case)
