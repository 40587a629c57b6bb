"""Where would a pod go while its best node is cordoned?"""

import sys

import kscale

cluster, pod = kscale.Cluster.load(sys.argv[1]), sys.argv[2]
best = kscale.explain(cluster, pod).node
if best is None:
    sys.exit(f"{pod} fits nowhere")

cluster.cordon(best)
verdict = kscale.explain(cluster, pod)
print(f"{best}: {verdict.rejected[best][0]}; next best: {verdict.node}")

cluster.uncordon(best)
print("uncordoned:", kscale.explain(cluster, pod).node)
