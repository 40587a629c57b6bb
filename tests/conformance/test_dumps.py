"""Dumps of real clusters load whole, alone and with the manifests of real applications.

They are other people's files, kept outside the repository in `shared/data` beside it.
"""

from pathlib import Path
from typing import NamedTuple

import pytest

DATA = Path(__file__).parents[3] / "shared" / "data"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"the third-party dumps are not in {DATA}")


class Dump(NamedTuple):
    nodes: int
    # Running and Pending.
    pods: int
    # Those labelled kubernetes.io/os=linux, which the applications' DaemonSets ask for.
    linux_nodes: int


class App(NamedTuple):
    replicas: int
    daemon_sets: int = 0


DUMPS = {
    "harvester-rke2": Dump(nodes=1, pods=55, linux_nodes=1),
    "k3s-1.31": Dump(nodes=1, pods=5, linux_nodes=1),
    "kubeadm-aws-1.8": Dump(nodes=3, pods=18, linux_nodes=0),
    "kurl-3-nodes": Dump(nodes=3, pods=57, linux_nodes=3),
    "minikube-1.35": Dump(nodes=1, pods=19, linux_nodes=1),
}
APPS = {
    "argo-cd-ha-namespace-install.yaml": App(replicas=14),
    "calico.yaml": App(replicas=1, daemon_sets=1),
    "kube-prometheus": App(replicas=6, daemon_sets=1),
    "metrics-server.yaml": App(replicas=1),
    "online-boutique.yaml": App(replicas=12),
    "zookeeper-statefulset.yaml": App(replicas=3),
}
# How many of a dump's pods the application may replace, because it runs there already. The minikube dump has
# the pod but not its owners, so either reading of it is fair.
REPLACED = {
    ("k3s-1.31", "metrics-server.yaml"): [1],
    ("kubeadm-aws-1.8", "calico.yaml"): [4],
    ("minikube-1.35", "metrics-server.yaml"): [0, 1],
}


def test_every_dump_and_application_is_listed():
    assert {folder.name for folder in (DATA / "dumps").iterdir() if folder.is_dir()} == DUMPS.keys()
    assert {entry.name for entry in (DATA / "manifests" / "apps").iterdir()} == APPS.keys()


@pytest.mark.parametrize("folder", DUMPS)
def test_dump_alone(folder, run_plan):
    plan = run_plan("-f", DATA / "dumps" / folder)

    assert (plan["summary"]["nodes"], plan["summary"]["pods"]) == (DUMPS[folder].nodes, DUMPS[folder].pods)
    assert len(plan["kept"]) + len(plan["scaleDown"]) == DUMPS[folder].nodes


@pytest.mark.parametrize("app", APPS)
@pytest.mark.parametrize("folder", DUMPS)
def test_dump_with_an_application(folder, app, run_plan):
    plan = run_plan("-f", DATA / "dumps" / folder, "-f", DATA / "manifests" / "apps" / app)

    added = APPS[app].replicas + APPS[app].daemon_sets * DUMPS[folder].linux_nodes
    assert plan["summary"]["nodes"] == DUMPS[folder].nodes
    assert DUMPS[folder].pods + added - plan["summary"]["pods"] in REPLACED.get((folder, app), [0])
