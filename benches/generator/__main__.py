"""Write a large, realistic Cluster API cluster as one `kubectl get -o json` List.

    python -m benches.generator burst --nodes 5000 --seed 1 > fleet.json

steady       busy nodes, nothing pending
burst        the same, plus two pending pods per node
shrink       30% of the nodes are under half full, and the others have room
cold         no nodes or groups, a default node template, and four pending pods for each of --nodes
arrivals     steady, plus one small pending pod per five nodes, no two alike

The hard shapes have both the pending pods of burst and the idle nodes of shrink, and no group maximum:

distinct     no two pods have the same labels or requests
constrained  every pod but the DaemonSets' requires anti-affinity by host and spread by zone
groups       a group per five nodes, of 46 instance types
backlog      twenty pending pods per node
"""

import argparse
import json
import sys

from benches.generator.scenarios import SCENARIOS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenario", choices=SCENARIOS)
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    sys.stdout.write('{"apiVersion":"v1","items":[\n')
    for i, item in enumerate(SCENARIOS[args.scenario](args.scenario, args.nodes, args.seed).objects()):
        sys.stdout.write((",\n" if i else "") + json.dumps(item, separators=(",", ":")))
    sys.stdout.write('\n],"kind":"List","metadata":{"resourceVersion":""}}\n')


if __name__ == "__main__":
    main()
