"""The reference gives the answers recorded from the real kube-scheduler."""

import pytest

from tests.reference import preemption
from tests.reference.filters import Verdict, judge
from tests.reference.objects import key
from tests.reference.snapshot import Snapshot
from tests.support.cases import scheduler_cases


def test_the_recording_is_whole():
    assert sum(len(case["probes"]) for case in scheduler_cases().values()) == 2600


@pytest.mark.parametrize("name", scheduler_cases())
def test_reference_reproduces_the_recording(name):
    case = scheduler_cases()[name]
    cluster = Snapshot(case["objects"])
    for probe in case["probes"]:
        pod = probe["pod"]
        assert judge(cluster, pod) == Verdict(sorted(probe["feasible"]), probe.get("message")), key(pod)
        if "victims" in probe:
            expected = {node: sorted(pods) for node, pods in probe["victims"].items()}
            assert preemption.victims(cluster, pod) == expected, key(pod)
