"""The nodes that stay, grouped by cause."""

from collections.abc import Sequence

from kscale.adapters.render.causes import Cause, cause_of
from kscale.adapters.render.grouping import largest_first
from kscale.adapters.render.page import Page, Styled
from kscale.adapters.render.words import count, total_hourly
from kscale.results.sections import Kept

_CULPRITS_SHOWN = 4
_OBJECT_NOUNS = {"NotEnoughPdb": "budget", "LocalStorageRequested": "volume", "UnknownClaim": "claim"}


def write_kept(page: Page, kept: Sequence[Kept]) -> None:
    if not kept:
        return
    page.heading(f"Why {count(len(kept), 'node')} {'stays' if len(kept) == 1 else 'stay'}")
    causes = largest_first(kept, cause_of)
    if plain := [(cause, nodes) for cause, nodes in causes if not cause.remedy]:
        page.facts([(count(len(nodes), "node"), _plain_summary(page, cause, nodes)) for cause, nodes in plain])
    for index, (cause, nodes) in enumerate(entry for entry in causes if entry[0].remedy):
        if plain or index:
            page.blank()
        _write_held(page, cause, nodes)


def _plain_summary(page: Page, cause: Cause, nodes: Sequence[Kept]) -> str:
    return f"{cause.summary}: {page.names([node.node for node in nodes])}" if page.show_all else cause.summary


def _write_held(page: Page, cause: Cause, nodes: Sequence[Kept]) -> None:
    price = total_hourly(node.price for node in nodes)
    page.line((f"{count(len(nodes), 'node')}: {cause.summary}", "yellow"), f" ({price})" if price else "", indent=2)
    culprits = largest_first(nodes, lambda node: _culprit(node, cause))
    shown = page.first(culprits, _CULPRITS_SHOWN)
    rows: list[tuple[Styled, Styled]] = []
    for culprit, held in shown:
        names = page.names([node.node for node in held], limit=1 if culprit else 3)
        if culprit:
            rows.append((culprit, f"holds {names}"))
        else:
            page.line(names, indent=4)
    if rows:
        page.facts(rows, indent=4)
    page.more(culprits, shown, "group" if cause.is_about_group else "workload", indent=4)
    page.facts([(("Fix:", "cyan"), str(cause.remedy))], indent=4)


def _culprit(kept: Kept, cause: Cause) -> str | None:
    if blocker := kept.blocker:
        noun = _OBJECT_NOUNS.get(blocker.reason)
        # The namespace is the workload's own.
        name = blocker.object and blocker.object.rpartition("/")[2]
        return f"{blocker.workload} ({noun} {name})" if noun and name else blocker.workload
    return kept.node_group if cause.is_about_group else None
