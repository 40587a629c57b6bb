"""Run kscale and its peers on the same cluster, and print time, memory, nodes and cost side by side.

    python -m benches.peers --nodes 1000 --cluster-autoscaler ./cluster-autoscaler
    python -m benches.peers -f dump.json --catalog prices.csv --cluster-autoscaler ./cluster-autoscaler

grow      nodes for every pending pod, against Cluster Autoscaler 1.36 or later (the burst fleet)
shrink    every node that can go, against Cluster Autoscaler (the shrink fleet)
schedule  a node for each pending pod, against kube-scheduler (the arrivals fleet)

The peers run against an etcd and a kube-apiserver that are started on 127.0.0.1; no other cluster is contacted. Their
times come from their own histograms, and leave out starting up and reading the cluster, as kscale's do. Cluster
Autoscaler is given no prices: its answer is priced afterwards.
"""

import argparse
import json
import os
import signal
import sys
from dataclasses import asdict
from pathlib import Path
from typing import get_args

from benches import machine
from benches.command import CommandError
from benches.fleets import CATALOG, Fleet
from benches.generator.scenarios import SCENARIOS
from benches.peers import dumps, table
from benches.peers.comparison import Comparison, Subject
from benches.peers.outcome import Job
from tests.live.binaries import RELEASE

_USUAL_FLEETS = {"grow": "burst", "shrink": "shrink", "schedule": "arrivals"}


def main() -> int:
    args = _parse_arguments()
    comparison = Comparison(args.catalog, args.cluster_autoscaler, args.autoscaler_flag, args.time_limit, args.logs)
    figures = {"machine": machine.describe(), "kubernetes": RELEASE, "time_limit": args.time_limit, "jobs": []}
    print(f"{machine.headline(figures['machine'])}; Kubernetes {RELEASE}", flush=True)
    has_failed = False
    for job in args.job or get_args(Job):
        subject = _subject(args, job)
        outcomes = comparison.run(subject, job)
        has_failed |= any(outcome.status == "failed" for outcome in outcomes)
        size = "{nodes:,} nodes, {pods:,} pods, {pendingPods:,} pending".format_map(outcomes[0].raw["summary"])
        print(f"\n{job}: {subject.name} ({size})", *table.lines(job, outcomes), "", sep="\n", flush=True)
        figures["jobs"].append({"job": job, "cluster": subject.name, "outcomes": list(map(asdict, outcomes))})
        # After each job, so that an interrupted run keeps what it has.
        if args.figures:
            args.figures.write_text(json.dumps(figures, indent=2) + "\n")
    return int(has_failed)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benches.peers", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add, source = parser.add_argument, parser.add_mutually_exclusive_group()
    add("--job", action="append", choices=get_args(Job), help="repeatable (default: all three)")
    source.add_argument("-f", "--file", type=Path, help="one file of `kubectl get -o json|yaml`, gzipped or not")
    source.add_argument("--fleet", choices=SCENARIOS, metavar="SCENARIO", help="one generated fleet for every job")
    add("--nodes", type=int, default=1000, help="the size of a generated fleet (default: %(default)s)")
    add("--seed", type=int, default=1, help="the generator's seed (default: %(default)s)")
    add("--catalog", type=Path, default=CATALOG, metavar="FILE", help="prices (default: those of the generated fleets)")
    add("--cluster-autoscaler", type=Path, metavar="PATH", help="its binary, with the clusterapi provider")
    add("--autoscaler-flag", action="append", default=[], metavar="FLAG", help="as in --autoscaler-flag=--v=4")
    add("--time-limit", type=float, default=600, metavar="SECONDS", help="for each peer's run (default: %(default)s)")
    add("--figures", type=Path, metavar="FILE", help="write the raw figures there, as JSON")
    add("--logs", type=Path, metavar="FOLDER", help="keep the logs of the peers and the control plane there")
    args = parser.parse_args()
    if args.file and not args.file.is_file():
        parser.error(f"{args.file} is not a file")
    if args.cluster_autoscaler and not (
        args.cluster_autoscaler.is_file() and os.access(args.cluster_autoscaler, os.X_OK)
    ):
        parser.error(f"{args.cluster_autoscaler} is not a program")
    if args.figures and not args.figures.parent.is_dir():
        parser.error(f"{args.figures.parent} is not a folder")
    return args


def _subject(args: argparse.Namespace, job: Job) -> Subject:
    if args.file:
        return Subject(args.file.name, args.file, lambda: dumps.read(args.file))
    fleet = Fleet(args.fleet or _USUAL_FLEETS[job], args.nodes, args.seed)
    return Subject(str(fleet), fleet.file(), fleet.objects)


if __name__ == "__main__":
    # Unwinding is what stops the servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except CommandError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
