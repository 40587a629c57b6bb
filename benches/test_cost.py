"""Whether the fast answers are also cheap ones, on fleets a fifth of the size. Only the first seed has targets."""

import kscale
from benches.bench import TARGET_SEED, Bench
from benches.report import Figure

_SEEDS = range(1, 6)


def test_cost_of_growing(bench: Bench, options: kscale.Options) -> None:
    figures = []
    for seed in _SEEDS:
        label, plan = _plan(bench, options, "burst", seed)
        # Leaving pods out would be cheaper.
        assert not plan.unschedulable
        added, target = plan.cost.after - plan.cost.before, 220 if seed == TARGET_SEED else None
        note = f"+{len(plan.new_nodes):,} -{len(plan.scale_down):,} nodes, every pod placed"
        figures.append(Figure(f"cost added, {label}", added, "$/h", at_most=target, note=note))
    bench.record(*figures)


def test_cost_saved_by_shrinking(bench: Bench, options: kscale.Options) -> None:
    figures = []
    for seed in _SEEDS:
        label, plan = _plan(bench, options, "shrink", seed)
        saved, target = plan.cost.before - plan.cost.after, 245 if seed == TARGET_SEED else None
        note = f"-{len(plan.scale_down):,} nodes"
        figures.append(Figure(f"cost saved, {label}", saved, "$/h", at_least=target, note=note))
    bench.record(*figures)


def _plan(bench: Bench, options: kscale.Options, scenario: str, seed: int) -> tuple[str, kscale.Plan]:
    fleet = bench.fleet(scenario, scale=1 / 5, seed=seed)
    plan = kscale.plan(kscale.Cluster.load(fleet.file()), options)
    assert plan.cost.unpriced_nodes == 0
    return f"{scenario}, {fleet.nodes:,} nodes, seed {seed}", plan
