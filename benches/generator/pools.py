"""The kinds of node that a fleet is made of."""

from dataclasses import dataclass

ZONES = ["us-east-1a", "us-east-1b", "us-east-1c"]


@dataclass(frozen=True)
class Pool:
    name: str
    instance_type: str
    cpu: int
    memory_gib: int
    share: float
    gpus: int = 0
    tainted: bool = False
    reserved_millicores: int = 110


POOLS = [
    Pool("small", "m6i.2xlarge", 8, 32, 0.14),
    Pool("general", "m6i.4xlarge", 16, 64, 0.26),
    Pool("large", "m6i.8xlarge", 32, 128, 0.14),
    Pool("compute", "c6i.4xlarge", 16, 32, 0.12),
    Pool("compute-large", "c6i.8xlarge", 32, 64, 0.08),
    Pool("memory", "r6i.4xlarge", 16, 128, 0.08),
    Pool("memory-large", "r6i.8xlarge", 32, 256, 0.05),
    Pool("batch", "m6a.8xlarge", 32, 128, 0.07, tainted=True),
    Pool("ci", "c6a.4xlarge", 16, 32, 0.04, tainted=True),
    Pool("gpu", "g5.12xlarge", 48, 192, 0.02, gpus=4, tainted=True),
]


@dataclass(frozen=True)
class Group:
    name: str
    pool: Pool
    zone: str
    nodes: int
    max_nodes: int
