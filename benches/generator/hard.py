"""Fleets that each take away one thing which makes the ordinary ones easy."""

from collections.abc import Iterator
from dataclasses import replace

from benches.generator.boilerplate import HOST, POOL, REQUIRED, ZONE, Json
from benches.generator.fleet import Fleet, Workload
from benches.generator.pools import POOLS, ZONES, Group, Pool

_MIB = 2**20
_NO_LIMIT = 1_000_000
_SLACK_POOLS = ("general", "compute", "memory", "ci")
_BUSY_POOLS = [pool for pool in POOLS if pool.name not in _SLACK_POOLS]


class GrowingAndShrinking(Fleet):
    """As many pending pods as `burst` for one half of the nodes, as many idle nodes as `shrink` in the other."""

    pending_per_node = 2

    def groups(self, pool: Pool) -> list[Group]:
        return [replace(group, max_nodes=_NO_LIMIT) for group in super().groups(pool)]

    def fullness(self, pool: Pool) -> float:
        if pool.name not in _SLACK_POOLS:
            return self.random.uniform(0.88, 0.99)
        return self.random.uniform(0.1, 0.45) if self.random.random() < 0.6 else self.random.uniform(0.6, 0.9)

    def waiting(self) -> Iterator[Json]:
        return self.pending(self.pending_per_node * self.size, _BUSY_POOLS)

    def pending_workload(self, pool: Pool, replicas: int) -> Workload:
        # Free to go anywhere, these pods would fill the idle nodes and leave nothing to remove.
        load = super().pending_workload(pool, replicas)
        busy = {"key": POOL, "operator": "In", "values": [pool.name for pool in _BUSY_POOLS]}
        node_affinity = {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [busy]}]}}
        load.spec["affinity"] = load.spec.get("affinity", {}) | {"nodeAffinity": node_affinity}
        return load


class Distinct(GrowingAndShrinking):
    pods = 0

    def pod(self, load: Workload, name: str, node: str) -> Json:
        self.pods += 1
        # A running pod only shrinks, so that its node still holds it.
        low, high = (0.9, 1.0) if node else (0.6, 1.2)
        cpu, memory = (int(size * self.random.uniform(low, high)) for size in (load.cpu, load.memory))
        return super().pod(_one_of_a_kind(load, self.pods, cpu, memory, load.gpus), name, node)


class Constrained(GrowingAndShrinking):
    def workload(self, pool: Pool, replicas: int, cpus: list[int], may_keep_state: bool) -> Workload:
        load = super().workload(pool, replicas, cpus, may_keep_state)
        own = {"labelSelector": {"matchLabels": {"app": load.name}}}
        load.spec["affinity"] = {"podAntiAffinity": {REQUIRED: [own | {"topologyKey": HOST}]}}
        spread = {"maxSkew": 1, "topologyKey": ZONE, "nodeTaintsPolicy": "Honor", "whenUnsatisfiable": "DoNotSchedule"}
        load.spec["topologySpreadConstraints"] = [own | spread]
        return load


class ManyGroups(GrowingAndShrinking):
    _NODES_PER_GROUP = 5
    _GENERATIONS = ("5a", "6i", "6a", "7i", "7a")

    def groups(self, pool: Pool) -> list[Group]:
        count = max(len(ZONES), round(self.size * pool.share / self._NODES_PER_GROUP))
        nodes = max(1, round(self.size * pool.share / count))
        return [
            Group(f"{pool.name}-{index:04}", self._variant(pool, index), ZONES[index % len(ZONES)], nodes, _NO_LIMIT)
            for index in range(count)
        ]

    def _variant(self, pool: Pool, index: int) -> Pool:
        """Types vary, and each group reserves its own amount, so that no two groups of a pool are interchangeable."""
        pool = replace(pool, reserved_millicores=pool.reserved_millicores + index % 1000)
        if pool.gpus:
            return pool
        cpu = self.random.choice([8, 16, 32, 32])
        instance_type = f"{pool.instance_type[0]}{self.random.choice(self._GENERATIONS)}.{cpu // 4}xlarge"
        return replace(pool, instance_type=instance_type, cpu=cpu, memory_gib=cpu * pool.memory_gib // pool.cpu)


class Backlog(GrowingAndShrinking):
    pending_per_node = 20


class Arrivals(Fleet):
    """Each pending pod joins a different running workload, so it has its own selectors and real siblings to count."""

    def __init__(self, scenario: str, nodes: int, seed: int) -> None:
        super().__init__(scenario, nodes, seed)
        self._running: list[Workload] = []

    def controller(self, load: Workload, replicas: int) -> Json:
        if load.kind == "ReplicaSet":
            self._running.append(load)
        return super().controller(load, replicas)

    def waiting(self) -> Iterator[Json]:
        for serial, load in enumerate(self.random.sample(self._running, max(1, self.size // 5))):
            small = _one_of_a_kind(load, serial, self.random.randint(50, 150), self.random.randint(48, 80), gpus=0)
            yield self.pod(small, f"{load.name}-new", "")


def _one_of_a_kind(load: Workload, serial: int, cpu: int, memory_mib: int, gpus: int) -> Workload:
    limits = {"memory": str(memory_mib * _MIB - serial)} | ({"nvidia.com/gpu": str(gpus)} if gpus else {})
    resources = {"requests": {"cpu": f"{cpu}m", **limits}, "limits": limits}
    spec = load.spec | {"containers": [container | {"resources": resources} for container in load.spec["containers"]]}
    return replace(load, spec=spec, labels=load.labels | {"example.com/serial": str(serial)})
