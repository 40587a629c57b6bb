"""kscale agrees with the real scheduler on seeded random clusters."""

from itertools import takewhile

import kscale
from tests.reference.objects import key
from tests.support.verdicts import nonzero_scores, sorted_victims


def _verdicts(judged):
    objects, answers = judged
    cluster = kscale.Cluster.from_objects(objects)
    return [(answer, kscale.explain(cluster, answer.pod)) for answer in answers]


def _best_nodes(verdict):
    """For kscale's verdicts and the real scheduler's answers alike."""
    totals = {node: sum(verdict.scores.get(node, {}).values()) for node in verdict.feasible}
    return [node for node, total in totals.items() if total == max(totals.values())]


def _has_no_tie(step):
    return len(_best_nodes(step.answer)) <= 1


def _placements(steps):
    return {key(step.answer.pod): step.answer.chosen for step in steps if step.answer.chosen}


def test_feasible_nodes_and_message(judged):
    for answer, verdict in _verdicts(judged):
        assert sorted(verdict.feasible) == answer.feasible, key(answer.pod)
        assert (verdict.message or None) == answer.message, key(answer.pod)


def test_scores(judged):
    for answer, verdict in _verdicts(judged):
        if len(answer.feasible) > 1:
            assert nonzero_scores(verdict.scores) == nonzero_scores(answer.scores), key(answer.pod)


def test_victims_and_the_node_that_preemption_picks(judged):
    for answer, verdict in _verdicts(judged):
        assert sorted_victims(verdict.victims) == answer.victims, key(answer.pod)
        if answer.chosen:
            assert answer.chosen in {verdict.preemption_node, *verdict.preemption_ties}, key(answer.pod)


def test_each_pod_of_a_sequence_goes_to_a_top_scored_node(bound):
    objects, steps = bound
    cluster = kscale.Cluster.from_objects(objects)
    for step in steps:
        answer, verdict = step.answer, kscale.explain(cluster, step.answer.pod)
        assert sorted(verdict.feasible) == answer.feasible, key(answer.pod)
        assert (verdict.message or None) == answer.message, key(answer.pod)
        if len(answer.feasible) > 1:
            assert nonzero_scores(verdict.scores) == nonzero_scores(answer.scores), key(answer.pod)
        assert answer.chosen in (_best_nodes(verdict) or [None]), key(answer.pod)
        cluster.apply(step.events)


def test_schedule_binds_a_sequence_the_same_way_between_ties(bound):
    """From each point on, the pods up to the next tie are scheduled in one call."""
    objects, steps = bound
    cluster = kscale.Cluster.from_objects(objects)
    for position, step in enumerate(steps):
        run = list(takewhile(_has_no_tie, steps[position:]))
        # `schedule` may try a pod again once later ones are placed; the real scheduler was asked only once.
        run = run[:1] if step.answer.chosen is None else [later for later in run if later.answer.chosen]
        waiting = cluster.fork()
        waiting.apply([{"type": "ADDED", "object": later.answer.pod} for later in run])
        assert dict(kscale.schedule(waiting).placements) == _placements(run), key(step.answer.pod)
        cluster.apply(step.events)
