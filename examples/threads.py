"""Ask one cluster many questions at once. The engine works without the GIL."""

import sys
from concurrent.futures import ThreadPoolExecutor

import kscale

cluster = kscale.Cluster.load(*sys.argv[1:])


def copies(cores: int) -> int:
    container = {"name": "main", "resources": {"requests": {"cpu": str(cores)}}}
    return kscale.capacity(cluster, {"spec": {"containers": [container]}}).count


sizes = [1, 2, 4, 8]
with ThreadPoolExecutor() as pool:
    for cores, count in zip(sizes, pool.map(copies, sizes), strict=True):
        print(f"{cores} cores: {count} more")
