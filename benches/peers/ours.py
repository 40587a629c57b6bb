"""kscale's side of each job: one run of the command, as each peer gets one run."""

from pathlib import Path

from benches import command
from benches.generator.boilerplate import Json
from benches.peers.outcome import Job, Outcome

# Cluster Autoscaler gets the same, so that both do one half of a plan. A cluster at its limit cannot grow.
JOB_FLAGS = {"grow": "--scale-down-enabled=false", "shrink": "--max-nodes-total=1"}


def plan(file: Path, job: Job, catalog: Path) -> tuple[Outcome, list[Json]]:
    """Also the node groups, whose prices are then put on the peer's answer."""
    run = command.run("plan", "-f", file, "--catalog", catalog, JOB_FLAGS[job], *command.LIMIT_FLAGS)
    answer, cost = run.answer, run.answer["cost"]
    is_priced = all(node["price"] is not None for node in answer["newNodes"] + answer["scaleDown"])
    left = f"; {len(answer['unschedulable']):,} pods left" if job == "grow" else ""
    outcome = Outcome(
        "kscale",
        "finished",
        seconds=run.decide_seconds,
        peak_bytes=run.peak_bytes,
        nodes_change=len(answer["newNodes"]) - len(answer["scaleDown"]),
        hourly_cost_change=cost["after"] - cost["before"] if is_priced else None,
        note=f"after a load of {run.load_seconds:.2f} s{left}",
        raw=_raw(run) | {"cost": cost},
    )
    return outcome, answer["nodeGroups"]


def schedule(file: Path) -> Outcome:
    run = command.run("schedule", "-f", file)
    placed, left = len(run.answer["placements"]), len(run.answer["unschedulable"])
    if not placed + left:
        return Outcome("kscale", "not applicable", note="no pod is waiting for a node", raw=_raw(run))
    return Outcome(
        "kscale",
        "finished",
        seconds=run.decide_seconds / (placed + left),
        peak_bytes=run.peak_bytes,
        pods_placed=placed,
        note=f"after a load of {run.load_seconds:.2f} s; {left:,} pods left",
        raw=_raw(run),
    )


def _raw(run: command.Finished) -> Json:
    return {"load_seconds": run.load_seconds, "decide_seconds": run.decide_seconds, "summary": run.answer["summary"]}
