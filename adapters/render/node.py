"""`kscale explain node` as a table."""

from collections.abc import Mapping

from kscale.adapters.render.causes import cause_of
from kscale.adapters.render.page import Column, Page, Styled
from kscale.adapters.render.words import amount, count, percent
from kscale.results import NodeOutcome
from kscale.results.explanations import ResidentPod

_PODS_SHOWN = 30
_FATE_ORDER = ("blocks", "moves", "movable", "ignored")


def write_node(page: Page, outcome: NodeOutcome, placements: Mapping[str, str]) -> None:
    page.line((f"Node {outcome.node}", "bold"))
    facts: list[tuple[Styled, Styled]] = [("Group", outcome.node_group or "none")]
    if kept := outcome.kept:
        cause = cause_of(kept)
        facts += [("Plan", (f"stays: {cause.summary}", "yellow")), ("Why", f"{kept.message} ({kept.reason})")]
        facts += [("Fix", cause.remedy)] if cause.remedy else []
    else:
        facts.append(("Plan", ("can go", "green")))
    if outcome.utilization is not None:
        limit = "" if outcome.threshold is None else f"; a node may go at {percent(outcome.threshold)} or less"
        facts.append(("Requested", percent(outcome.utilization) + limit))
    if arrivals := [pod for pod, node in placements.items() if node == outcome.node]:
        facts.append(("Receives", f"{count(len(arrivals), 'pod')} in this plan: {page.names(arrivals)}"))
    page.facts(facts)
    _write_resources(page, outcome.requested, outcome.allocatable)
    if outcome.pods:
        _write_pods(page, outcome.pods)


def _write_resources(page: Page, requested: Mapping[str, str], allocatable: Mapping[str, str]) -> None:
    rows = [
        [resource, amount(resource, requested.get(resource, "0")), amount(resource, allocatable.get(resource, "0"))]
        for resource in {**allocatable, **requested}
    ]
    if rows:
        page.heading("Resources now")
        page.table([Column("NAME"), Column("REQUESTED", is_number=True), Column("ALLOCATABLE", is_number=True)], rows)


def _write_pods(page: Page, pods: tuple[ResidentPod, ...]) -> None:
    page.heading("Pods now")
    shown = page.first(sorted(pods, key=lambda pod: _FATE_ORDER.index(pod.fate)), _PODS_SHOWN)
    sizes = [Column(title, is_number=True) for title in ("CPU", "MEMORY")]
    rows: list[list[Styled]] = [
        [pod.pod, *(amount(name, pod.requests.get(name, "0")) for name in ("cpu", "memory")), _fate(pod)]
        for pod in shown
    ]
    page.table([Column("NAME"), *sizes, Column("IN A DRAIN")], rows)
    page.more(pods, shown, "pod")


def _fate(pod: ResidentPod) -> Styled:
    # The row names the pod already.
    detail = f": {pod.message.removeprefix(f'Pod {pod.pod} ')}" if pod.message else ""
    match pod.fate:
        case "blocks":
            return f"blocks{detail}", "yellow"
        case "moves":
            return f"moves to {pod.destination}"
        case "movable":
            return "may be evicted"
        case "ignored":
            return f"needs no place{detail}", "dim"
