"""The plain reference agrees with the real scheduler, also where the recording has nothing to say."""

from tests.reference import preemption
from tests.reference.filters import Verdict, judge
from tests.reference.objects import key
from tests.reference.snapshot import Snapshot


def test_filters(judged):
    objects, answers = judged
    cluster = Snapshot(objects)
    for answer in answers:
        assert judge(cluster, answer.pod) == Verdict(answer.feasible, answer.message), key(answer.pod)


def test_preemption(judged):
    objects, answers = judged
    cluster = Snapshot(objects)
    for answer in answers:
        if not answer.feasible:
            assert preemption.victims(cluster, answer.pod) == answer.victims, key(answer.pod)
        if answer.chosen:
            assert answer.chosen in preemption.best_nodes(cluster, answer.pod), key(answer.pod)


def test_filters_as_pods_are_bound(bound):
    objects, steps = bound
    cluster = Snapshot(objects)
    for step in steps:
        answer = step.answer
        assert judge(cluster, answer.pod) == Verdict(answer.feasible, answer.message), key(answer.pod)
        for event in step.events:
            cluster.put(event["object"])
