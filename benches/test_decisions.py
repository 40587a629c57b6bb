"""How long a loaded cluster takes to answer."""

from statistics import median

import pytest

import kscale
from benches import churn
from benches.bench import Bench
from benches.report import Figure


@pytest.mark.parametrize("scenario", ["burst", "shrink"])
def test_first_decision(bench: Bench, options: kscale.Options, scenario: str) -> None:
    file = bench.fleet(scenario).file()

    plan, times = bench.time(kscale.plan, lambda: (kscale.Cluster.load(file), options))

    assert plan.scale_up if scenario == "burst" else plan.scale_down
    bench.record(Figure(f"first decision, {scenario}", median(times), "ms", 100, note=_outcome(plan), samples=times))


@pytest.mark.parametrize("scenario", ["burst", "shrink"])
def test_deciding_again(bench: Bench, options: kscale.Options, scenario: str) -> None:
    fleet = bench.fleet(scenario)
    cluster = kscale.Cluster.load(fleet.file())
    before = cluster.summary
    batches = churn.batches(fleet, 1 + bench.rounds)

    def apply_and_decide(events: list[dict[str, object]]) -> kscale.Plan:
        cluster.apply(events)
        return kscale.plan(cluster, options)

    apply_and_decide(next(batches))
    plan, times = bench.time(apply_and_decide, lambda: (next(batches),))

    assert (plan.summary.pods, plan.summary.pending_pods) == (before.pods, before.pending_pods + churn.EACH_KIND)
    name = f"100 pod events and a decision, {scenario}"
    bench.record(Figure(name, median(times), "ms", 20, note=_outcome(plan), samples=times))


def test_filter_and_score(bench: Bench) -> None:
    file = bench.fleet("arrivals").file()

    schedule, times = bench.time(kscale.schedule, lambda: (kscale.Cluster.load(file),))

    # A pod that fits nowhere is never scored. In a small fleet, anti-affinity can rule out a whole pool.
    placed, pending = len(schedule.placements), schedule.summary.pending_pods
    assert placed >= 0.7 * pending > 0
    per_pod = [1000 * time / pending for time in times]
    note = f"{placed:,} of {pending:,} pods placed"
    bench.record(Figure("filter and score, a pod", median(per_pod), "µs", 50, note=note, samples=per_pod))


@pytest.mark.parametrize("scenario", ["distinct", "constrained", "groups", "backlog"])
def test_hard_shape(bench: Bench, options: kscale.Options, scenario: str) -> None:
    file = bench.fleet(scenario).file()

    plan, times = bench.time(kscale.plan, lambda: (kscale.Cluster.load(file), options))

    assert plan.scale_up
    assert plan.scale_down
    assert plan.cost.unpriced_nodes == 0
    bench.record(Figure(f"hard shape, {scenario}", median(times), "ms", 1000, note=_outcome(plan), samples=times))


def _outcome(plan: kscale.Plan) -> str:
    return f"+{len(plan.new_nodes):,} -{len(plan.scale_down):,} nodes, {len(plan.unschedulable):,} pods left"
