"""The score table: a row for each node, a column for each plugin, best first."""

from collections.abc import Mapping, Sequence

from kscale.adapters.render.page import Column, Page, Styled
from kscale.results import Verdict

_NODES_SHOWN = 10
_SHORT_TITLES = {
    "TaintToleration": "TAINT",
    "NodeAffinity": "NODEAFF",
    "NodeResourcesFit": "FIT",
    "PodTopologySpread": "SPREAD",
    "InterPodAffinity": "PODAFF",
    "NodeResourcesBalancedAllocation": "BALANCE",
    "ImageLocality": "IMAGE",
    "NodeRemoval": "REMOVAL",
}


def write_scores(page: Page, verdict: Verdict, *, is_ranked: bool) -> None:
    scores, nodes = verdict.scores, list(verdict.scores)
    page.heading("Scores, best first" + ("; each column only breaks ties" if is_ranked else ""))
    shown = page.first(nodes, _NODES_SHOWN)
    best = scores[nodes[0]]

    def table(titles: Mapping[str, str]) -> tuple[list[Column], list[list[Styled]]]:
        numbers = [*([] if is_ranked else ["TOTAL"]), *titles.values()]
        rows: list[list[Styled]] = [
            [
                (node, "green" if node == verdict.node else ""),
                *([] if is_ranked else [f"{sum(scores[node].values()):,}"]),
                *(f"{scores[node][plugin]:,}" for plugin in titles),
            ]
            for node in shown
        ]
        return [Column("NODE"), *(Column(title, is_number=True) for title in numbers)], rows

    whole = table({plugin: plugin for plugin in best})
    if page.has_room_for(*whole):
        page.table(*whole)
        page.more(nodes, shown, "node")
        return
    # Only the plugins that tell the nodes apart keep a column.
    titles = {plugin: _SHORT_TITLES.get(plugin, plugin) for plugin in best if _varies(plugin, list(scores.values()))}
    page.table(*table(titles))
    page.more(nodes, shown, "node")
    if titles:
        page.line((", ".join(f"{title} = {plugin}" for plugin, title in titles.items()), "dim"), indent=2)
    if even := [f"{plugin} {score:,}" for plugin, score in best.items() if plugin not in titles]:
        page.line((f"The same on every node: {', '.join(even)}", "dim"), indent=2)


def _varies(plugin: str, rows: Sequence[Mapping[str, int]]) -> bool:
    return any(row[plugin] != rows[0][plugin] for row in rows)
