"""`kscale schedule` as a table."""

from collections.abc import Sequence

from kscale.adapters.render.grouping import largest_first
from kscale.adapters.render.page import Column, Page, Styled
from kscale.adapters.render.unknown_scheduler import write_remedy
from kscale.adapters.render.words import count
from kscale.results import Schedule
from kscale.results.schedule import Preempted, Unplaced

_PODS_SHOWN = 20
_WORKLOADS_SHOWN = 15
_MESSAGES_SHOWN = 5


def write_schedule(page: Page, schedule: Schedule) -> None:
    _write_summary(page, schedule)
    if schedule.placements:
        page.heading("Where pending pods go")
        _write_placements(page, schedule)
    if schedule.preempted:
        page.heading("Pods that are preempted")
        _write_preempted(page, schedule.preempted)
    if schedule.unschedulable:
        page.heading("Pods that no node can take")
        _write_unschedulable(page, schedule.unschedulable)


def _write_summary(page: Page, schedule: Schedule) -> None:
    summary, victims = schedule.summary, schedule.preempted
    page.line((f"Schedule for {count(summary.nodes, 'node')}, {count(summary.pods, 'pod')}", "bold"))
    placed, stuck = len(schedule.placements), len(schedule.unschedulable)
    outcomes = {"placed": placed, "unschedulable": stuck, "gated or terminating": summary.pending_pods - placed - stuck}
    parts = ", ".join(f"{pods:,} {name}" for name, pods in outcomes.items() if pods > 0)
    preempted = f"{count(len(victims), 'pod')} on {count(len({victim.node for victim in victims}), 'node')}"
    rows: list[tuple[Styled, Styled]] = [
        ("Pending", (f"{count(summary.pending_pods, 'pod')}: {parts}", "red" if stuck else "") if parts else "no pods"),
        ("Preempted", (preempted, "yellow") if victims else "no pods"),
    ]
    if schedule.warnings:
        rows.append(("Warnings", (f"{len(schedule.warnings):,}, on standard error", "yellow")))
    page.facts(rows)


def _write_placements(page: Page, schedule: Schedule) -> None:
    placements = list(schedule.placements.items())
    if len(page.first(placements, _PODS_SHOWN)) == len(placements):
        page.table([Column("POD"), Column("NODE")], placements)
        return
    workloads = sorted(schedule.workloads, key=lambda workload: -workload.pods)
    shown = page.first(workloads, _WORKLOADS_SHOWN)
    rows = [[workload.workload, f"{workload.pods:,}", f"{workload.nodes:,}"] for workload in shown]
    page.table([Column("WORKLOAD"), Column("PODS", is_number=True), Column("NODES", is_number=True)], rows)
    hidden = f"and {count(len(workloads) - len(shown), 'more workload')} " if len(shown) < len(workloads) else ""
    page.line((f"{hidden}(--all lists every pod)", "dim"), indent=2)


def _write_preempted(page: Page, victims: Sequence[Preempted]) -> None:
    shown = page.first(victims, _PODS_SHOWN)
    rows = [[victim.pod, victim.node, victim.by] for victim in shown]
    page.table([Column("POD"), Column("NODE"), Column("MAKES ROOM FOR")], rows)
    page.more(victims, shown, "pod")


def _write_unschedulable(page: Page, pods: Sequence[Unplaced]) -> None:
    alike = largest_first(pods, lambda pod: (pod.workload, pod.message))
    shown = page.first(alike, _MESSAGES_SHOWN)
    for (workload, message), members in shown:
        page.line((workload, "red"), f" ({count(len(members), 'pod')})", indent=2)
        page.line(message, indent=4)
        write_remedy(page, message, indent=4)
    page.more(alike, shown, "workload")
