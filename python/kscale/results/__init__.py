"""Typed, immutable views of what the engine decided."""

from kscale.results.explanations import Capacity, NodeOutcome, PodOutcome, Verdict
from kscale.results.plan import Plan
from kscale.results.schedule import Schedule
from kscale.results.sections import Summary
from kscale.results.views import NodeView, PodView

__all__ = ["Capacity", "NodeOutcome", "NodeView", "Plan", "PodOutcome", "PodView", "Schedule", "Summary", "Verdict"]
