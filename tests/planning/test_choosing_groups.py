"""Which groups grow, and how far."""

from tests.planning.cases import ACCELERATOR, Case, annotated, big, edit, find, full, replicas, table
from tests.support import builders as b
from tests.support.builders import GPU, ZONE, group, workload

BALANCE = "--balance-similar-node-groups --balancing-ignore-label=pool"
T4 = {ACCELERATOR: "t4"}


def sizes(**small_options):
    return group("small", **small_options) + group("large", cpu="16", memory="64Gi")


def priorities(text):
    name = "cluster-autoscaler-priority-expander"
    return [b.resource("v1", "ConfigMap", name, namespace="kube-system", data={"priorities": text})]


def as_machine_set(objects):
    deployment = find(objects, "MachineDeployment", "g")
    metadata = {"ownerReferences": None, "annotations": deployment["metadata"]["annotations"]}
    return [it for it in edit(objects, "MachineSet", "g-rev1", metadata=metadata) if it is not deployment]


def as_machine_pool(objects):
    ids = [it["spec"]["providerID"] for it in objects if it["kind"] == "Node"]
    find(edit(objects, "MachineDeployment", "g", spec={"providerIDList": ids}), "MachineDeployment", "g").update(
        kind="MachinePool"
    )
    return [it for it in objects if it["kind"] not in ("MachineSet", "Machine")]


def gpu_pods(pending):
    return workload("train", pending=pending, requests={GPU: "1"})


KINDS = {
    "a MachineSet grows": Case(as_machine_set(full("g", "n1")) + big(2), up={"g-rev1": 2}),
    "a MachineSet shrinks": Case(as_machine_set(group("g", nodes=["n1", "n2"], min_size=1)), down=1),
    "a MachinePool grows": Case(as_machine_pool(full("g", "n1")) + big(2), up={"g": 2}),
    "a MachinePool shrinks": Case(as_machine_pool(group("g", nodes=["n1", "n2"], min_size=1)), down=1),
    "a MachinePool on its way": Case(as_machine_pool(full("g", "n1", upcoming=1)) + big(2), up={"g": 1}),
    "v1beta1": Case(full("g", "n1", version="v1beta1") + big(2), up={"g": 2}),
    "paused": Case(annotated(group("g", nodes=["n1"]), {"cluster.x-k8s.io/paused": ""}) + big(2), unschedulable=1),
    "found by label": Case(
        edit(sizes(), "MachineDeployment", "large", metadata={"labels": {"team": "web"}}) + big(1),
        flags="--node-group-auto-discovery=clusterapi:team=web",
        up={"large": 1},
    ),
}

CHEAPEST = {
    "a large node and a small one": Case(sizes() + big(6), up={"large": 1, "small": 1}),
    "the remainder's node is bought once": Case(sizes() + big(7, cpu="2500m"), up={"large": 1, "small": 1}),
    "price beats size": Case(group("a", price=0.2) + group("b", cpu="8", price=0.1) + big(1), up={"b": 1}),
    "ties go to the smaller group": Case(full("a", "n1") + group("b") + big(1), up={"b": 1}),
    "the cheap group first": Case(
        group("a", price=0.1, max_size=2) + group("b", price=0.2) + big(3), up={"a": 2, "b": 1}
    ),
    "plain pods fill a GPU node": Case(group("a") + group("gpu", gpus=1) + gpu_pods(1) + big(1), up={"gpu": 1}),
    "the last cheap node goes to the pod with no choice": Case(
        group("a", price=0.1, max_size=1) + group("b", price=0.2) + big(1) + big(1, "db", nodeSelector={"pool": "a"}),
        up={"a": 1, "b": 1},
    ),
    "free room goes to the pod with no choice": Case(
        group("a", nodes=["n1"], max_size=1) + group("b") + big(1) + big(1, "db", nodeSelector={"pool": "a"}),
        up={"b": 1},
    ),
}

EXPANDERS = {
    "least waste": Case(sizes() + big(2), flags="--expander=least-waste", up={"small": 2}),
    "least nodes": Case(sizes() + big(2), flags="--expander=least-nodes", up={"large": 1}),
    "most pods": Case(sizes() + big(1) + big(1, "db", cpu="6"), flags="--expander=most-pods", up={"large": 1}),
    "a tie goes down the chain": Case(sizes() + big(2), flags="--expander=most-pods,least-waste", up={"small": 2}),
    "priority falls back at the maximum": Case(
        sizes(max_size=1) + big(3) + priorities("10: ['.*']\n50: [small]"),
        flags="--expander=priority",
        up={"small": 1, "large": 1},
    ),
    "priority matches the whole name": Case(
        sizes() + big(1) + priorities("1: ['^MachineDeployment/default/large$']"),
        flags="--expander=priority",
        up={"large": 1},
    ),
    "an unmatched group is the last resort": Case(
        sizes() + big(1, cpu="6") + priorities("1: [small]"), flags="--expander=priority", up={"large": 1}
    ),
    "priority without its ConfigMap": Case(sizes() + big(1), flags="--expander=priority,least-waste", up={"small": 1}),
    "zone spread": Case(
        full("a", "n1", zone="a") + full("b", "n2", zone="b") + big(6, topologySpreadConstraints=[b.spread("web")]),
        flags="--expander=least-waste",
        up={"a": 3, "b": 3},
    ),
}

BALANCING = {
    "from zero": Case(group("a", zone="a") + group("b", zone="b") + big(4), BALANCE, up={"a": 2, "b": 2}),
    "up to a maximum": Case(group("a", max_size=1) + group("b") + big(5), BALANCE, up={"a": 1, "b": 4}),
    "memory that nearly matches": Case(
        group("a") + group("b", memory="16200Mi") + big(4), BALANCE, up={"a": 2, "b": 2}
    ),
    "memory that differs": Case(group("a") + group("b", memory="15Gi") + big(4), BALANCE, up={"b": 4}),
    "only where the pods can run": Case(
        group("a", zone="a") + group("b", zone="b") + big(4, nodeSelector={ZONE: "b"}), BALANCE, up={"b": 4}
    ),
    "machines on their way count": Case(group("a", upcoming=2) + group("b") + big(6), BALANCE, up={"a": 1, "b": 3}),
    "by label": Case(
        group("a", labels={"tier": "x"}) + group("b", memory="32Gi", labels={"tier": "x"}) + big(4),
        flags="--balance-similar-node-groups --balancing-label=tier",
        up={"a": 2, "b": 2},
    ),
    "over the expander's head": Case(
        group("a") + group("b") + big(4) + priorities("1: [/a]"), f"{BALANCE} --expander=priority", up={"a": 2, "b": 2}
    ),
}

LIMITS = {
    "cores": Case(full("g", "n1") + big(4), "--cores-total=0:14", up={"g": 2}, unschedulable=2),
    "memory": Case(full("g", "n1") + big(4), "--memory-total=0:32", up={"g": 1}, unschedulable=3),
    "GPUs": Case(group("g", gpus=2, labels=T4) + gpu_pods(6), "--gpu-total=t4:0:5", up={"g": 2}, unschedulable=2),
    "GPUs of another type": Case(group("g", gpus=2, labels=T4) + gpu_pods(6), "--gpu-total=a100:0:1", up={"g": 3}),
    "unmanaged and upcoming nodes count": Case(
        [*group("g", upcoming=1), b.node("other", cpu="1"), *big(4)], "--max-nodes-total=3", {"g": 1}, unschedulable=2
    ),
    "one node left for all pods": Case(sizes() + big(4), "--max-nodes-total=1", up={"large": 1}),
    "few cores left for all pods": Case(
        group("a", price=0.1) + group("b", cpu="3", price=0.2) + big(4), "--cores-total=0:12", up={"b": 4}
    ),
    "pace is no limit": Case(group("g") + big(4), "--max-nodes-per-scaleup=1", up={"g": 4}),
    "above the maximum": Case(full("g", "n1", "n2", max_size=1) + big(1), unschedulable=1),
    "below the minimum": Case(full("g", "n1", min_size=3)),
    "raised to the minimum": Case(full("g", "n1", min_size=3) + big(1), "--enforce-node-group-min-size", up={"g": 2}),
    "a minimum of cores": Case(group("g", nodes=["n1", "n2", "n3"]), "--cores-total=5:100", down=1),
    "a minimum of GPUs": Case(group("g", nodes=["n1", "n2"], gpus=2, labels=T4), "--gpu-total=t4:1:8", down=1),
    "replicas already lowered": Case(replicas(group("g", nodes=["n1", "n2", "n3"], min_size=2), 2)),
}


@table(KINDS)
def test_kinds(case, check):
    check(case)


@table(CHEAPEST)
def test_cheapest(case, check):
    check(case)


@table(EXPANDERS)
def test_expanders(case, check):
    check(case)


@table(BALANCING)
def test_balancing(case, check):
    check(case)


@table(LIMITS)
def test_limits(case, check):
    check(case)
