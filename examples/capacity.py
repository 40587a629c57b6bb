"""How many more pods of this size fit, and what stops the next one?"""

import sys

import kscale

container = {"name": "main", "resources": {"requests": {"cpu": "500m", "memory": "1Gi"}}}
pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "worker"}, "spec": {"containers": [container]}}

room = kscale.capacity(kscale.Cluster.load(*sys.argv[1:]), pod)
print(f"{room.count} more fit: {dict(room.nodes)}")
print(room.message)
