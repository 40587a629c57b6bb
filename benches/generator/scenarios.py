"""The scenarios by name."""

from benches.generator import hard
from benches.generator.fleet import Fleet

SCENARIOS: dict[str, type[Fleet]] = {
    **dict.fromkeys(["steady", "burst", "shrink", "cold"], Fleet),
    "arrivals": hard.Arrivals,
    "distinct": hard.Distinct,
    "constrained": hard.Constrained,
    "groups": hard.ManyGroups,
    "backlog": hard.Backlog,
}
